/* The adjoint of a point's share. Every fade has a continuous slope, so there are no kinks to choose at. */
#ifndef TN_ADJOINT_COLLISION_SHARE_H
#define TN_ADJOINT_COLLISION_SHARE_H

#include "adjoint/collision/witness.h"
#include "collision/share.h"

void tn_share_vjp(tn_shape_bar shapes_bar[2], tn_witness_bar *witness_bar, tn_bar share_bar,
                  const tn_shape shapes[2], const tn_point_source *source, const tn_witness *witness);
void tn_presence_vjp(tn_shape_bar shapes_bar[2], tn_vec3_bar *normal_bar, tn_bar presence_bar,
                     const tn_shape shapes[2], const tn_point_source *source, tn_vec3 normal);
void tn_excess_share_vjp(tn_bar *excess_bar, tn_bar *presence_bar, tn_bar share_bar, double excess,
                         double presence);

#endif
