/* The adjoints of the points of two boxes that no closed form of collision/witness.h gives. */
#ifndef TN_ADJOINT_COLLISION_MUJOCO_BOX_BOX_H
#define TN_ADJOINT_COLLISION_MUJOCO_BOX_BOX_H

#include "adjoint/collision/pair.h"

void tn_clipped_box_vjp(tn_pair_bar *pair, const tn_contact_point_bar *point_bar,
                        const tn_contact_point *point);
/* Returns the adjoint of the normal, which is the manifold's unit view. */
tn_vec3_bar tn_edge_ends_vjp(tn_pair_bar *pair, const tn_contact_point_bar *point_bar,
                             const tn_contact_point *point);

#endif
