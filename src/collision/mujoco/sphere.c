/* A sphere against each other solid: one point, at the feature nearest its centre. */
#include "collision/distance/deepest.h"
#include "collision/distance/nearest.h"

/* `way` joins the nearest points of the cores. */
static bool is_beyond_margin(const tn_pair *pair, tn_vec3 way) {
    const double limit = pair->shape[0].radius + pair->shape[1].radius + pair->margin + TN_KINK_WIDTH;
    return tn_dot(way, way) > limit * limit;
}

void tn_search_sphere_sphere(tn_pair *pair) {
    if (is_beyond_margin(pair, tn_sub(pair->shape[1].pose->pos, pair->shape[0].pose->pos))) return;
    const tn_point_source source = tn_vertex_source(TN_POINT_POINT, 0, tn_axis_point(0), tn_axis_point(0));
    tn_pair_add(pair, &source);
}

void tn_search_sphere_capsule(tn_pair *pair) {
    const tn_shape *capsule = &pair->shape[1];
    const tn_vec3 offset = tn_sub(pair->shape[0].pose->pos, capsule->pose->pos),
                  axis = capsule->pose->rot.axis[2];
    if (is_beyond_margin(
            pair, tn_add_scaled(offset, -tn_clamp(tn_dot(axis, offset), -capsule->half[2], capsule->half[2]),
                                axis)))
        return;
    const tn_nearest nearest = tn_nearest_on_segment(pair, 0, tn_axis_point(0));
    tn_pair_add(pair, &nearest.source);
}

void tn_search_sphere_cylinder(tn_pair *pair) {
    tn_deepest deepest;
    if (tn_deepest_find(&deepest, pair)) tn_pair_append(pair, &deepest.source, &deepest.witness, 1);
}

void tn_search_sphere_box(tn_pair *pair) {
    const tn_nearest nearest = tn_nearest_on_box(pair, 0, tn_axis_point(0));
    if (nearest.outside - pair->shape[0].radius <= pair->margin + TN_KINK_WIDTH)
        tn_pair_add(pair, &nearest.source);
}
