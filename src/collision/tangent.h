/* The first friction axis of a contact, chosen as MuJoCo does, since pyramidal cones feel it. */
#ifndef TN_COLLISION_TANGENT_H
#define TN_COLLISION_TANGENT_H

#include "collision/collision.h"
#include "collision/witness.h"

/* The tangent is the part of this direction that lies across the normal. */
tn_vec3 tn_tangent_seed(const tn_contact_point *point, const tn_pose *second_pose);
/* Set the tangent from the normal, and note a kink where its seed is about to change. */
void tn_tangent_choose(tn_contact_point *point, const tn_pose *second_pose);

/* a - n (n . a) */
static inline tn_vec3 tn_part_across(tn_vec3 a, tn_vec3 normal) {
    return tn_add_scaled(a, -tn_dot(normal, a), normal);
}

#endif
