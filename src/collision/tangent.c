#include "collision/tangent.h"

/* An upright capsule gives no direction: the world's x axis stands in, or y on a wall that faces x. What is
 * left of a nearly upright one is mostly rounding error, hence the second projection. */
static tn_vec3 upright_tangent(tn_vec3 across, tn_vec3 normal) {
    const tn_vec3 seeds[2] = {across, tn_part_across((tn_vec3){1, 0, 0}, normal)};
    for (int i = 0; i < 2; i++) {
        if (tn_norm(seeds[i]) < TN_LEAST_LENGTH) continue;
        across = tn_part_across(tn_unit(seeds[i]), normal);
        if (tn_norm(across) > 0.5) return across;
    }
    return tn_part_across((tn_vec3){0, 1, 0}, normal);
}

bool tn_tangents_choose(tn_contact_point *points, int count, const tn_pose *second_pose) {
    bool on_kink = false;
    tn_vec3 normal = {0, 0, 0}, tangent = normal;
    for (tn_contact_point *point = points; point < points + count; point++) {
        /* Points on one face have one normal. */
        if (point == points || !tn_vec3_is_zero(tn_sub(point->normal, normal))) {
            normal = point->normal;
            tn_vec3 across = tn_part_across(tn_tangent_seed(point, second_pose), normal);
            if (!point->source.tangent_follows_axis) {
                on_kink |= fabs(fabs(normal.y) - TN_MOST_NORMAL_Y) < TN_KINK_WIDTH;
            } else if (tn_norm(across) < TN_KINK_WIDTH) {
                on_kink = true;
                across = upright_tangent(across, normal);
            }
            tangent = tn_unit(across);
        }
        point->tangent = tangent;
    }
    return on_kink;
}
