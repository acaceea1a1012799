/* The adjoint of a capsule's points against a box. */
#ifndef TN_ADJOINT_COLLISION_MUJOCO_CAPSULE_BOX_H
#define TN_ADJOINT_COLLISION_MUJOCO_CAPSULE_BOX_H

#include "adjoint/collision/pair.h"

void tn_axis_sphere_vjp(tn_pair_bar *pair, const tn_contact_point_bar *point_bar,
                        const tn_contact_point *point);

#endif
