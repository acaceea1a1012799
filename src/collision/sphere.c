/* A sphere against each other solid: one point, at the feature nearest its centre. */
#include "collision/nearest.h"

void tn_search_sphere_sphere(tn_pair *pair) {
    const tn_point_source source = tn_vertex_source(TN_POINT_POINT, 0, tn_axis_point(0), tn_axis_point(0));
    tn_pair_add(pair, &source);
}

void tn_search_sphere_capsule(tn_pair *pair) {
    const tn_nearest nearest = tn_nearest_on_segment(pair, 0, tn_axis_point(0));
    tn_pair_add(pair, &nearest.source);
}

void tn_search_sphere_box(tn_pair *pair) {
    const tn_nearest nearest = tn_nearest_on_box(pair, 0, tn_axis_point(0));
    tn_pair_add(pair, &nearest.source);
}
