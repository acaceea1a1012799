/* The adjoint of a contact's first friction axis. */
#ifndef TN_ADJOINT_COLLISION_TANGENT_H
#define TN_ADJOINT_COLLISION_TANGENT_H

#include "adjoint/math/vec3.h"
#include "collision/tangent.h"

void tn_tangent_choose_vjp(tn_vec3_bar *normal_bar, tn_pose_bar *second_pose_bar, tn_vec3_bar tangent_bar,
                           const tn_contact_point *point, const tn_pose *second_pose);

#endif
