#include "collision/tangent.h"

/* The seed is the world's y axis, or its z axis once the normal has this much of y. */
static const double MOST_NORMAL_Y = 0.5;

tn_vec3 tn_tangent_seed(const tn_contact_point *point, const tn_pose *second_pose) {
    if (point->source.tangent_follows_axis) return second_pose->rot.axis[2];
    return fabs(point->normal.y) < MOST_NORMAL_Y ? (tn_vec3){0, 1, 0} : (tn_vec3){0, 0, 1};
}

/* An upright capsule gives no direction: the world's x axis stands in, or y on a wall that faces x. What is
 * left of a nearly upright one is mostly rounding error, hence the second projection. */
static tn_vec3 upright_tangent(tn_vec3 across, tn_vec3 normal) {
    if (tn_norm(across) >= TN_LEAST_LENGTH) {
        across = tn_part_across(tn_unit(across), normal);
        if (tn_norm(across) > 0.5) return across;
    }
    return tn_part_across(fabs(normal.x) < 0.5 ? (tn_vec3){1, 0, 0} : (tn_vec3){0, 1, 0}, normal);
}

void tn_tangent_choose(tn_contact_point *point, const tn_pose *second_pose) {
    tn_vec3 across = tn_part_across(tn_tangent_seed(point, second_pose), point->normal);
    if (!point->source.tangent_follows_axis) {
        point->source.on_kink |= fabs(fabs(point->normal.y) - MOST_NORMAL_Y) < TN_KINK_WIDTH;
    } else if (tn_norm(across) < TN_KINK_WIDTH) {
        point->source.on_kink = true;
        across = upright_tangent(across, point->normal);
    }
    point->tangent = tn_unit(across);
}
