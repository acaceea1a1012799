/* The adjoint of a point's share. Every fade has a continuous slope, so there are no kinks to choose at. */
#ifndef TN_ADJOINT_COLLISION_SHARE_H
#define TN_ADJOINT_COLLISION_SHARE_H

#include "adjoint/collision/witness.h"
#include "collision/share.h"

void tn_share_vjp(tn_shape_bar shapes_bar[2], tn_witness_bar *witness_bar, tn_bar share_bar,
                  const tn_shape shapes[2], const tn_point_source *source, const tn_witness *witness);

#endif
