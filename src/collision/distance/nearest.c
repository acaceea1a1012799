#include "collision/distance/nearest.h"

tn_nearest tn_nearest_on_segment(const tn_pair *pair, int side, tn_feature vertex) {
    const tn_shape *capsule = &pair->shape[!side];
    const tn_vec3 offset = tn_sub(tn_anchor(&pair->shape[side], vertex), capsule->pose->pos);
    const double along = tn_dot(capsule->pose->rot.axis[2], offset);
    tn_nearest nearest = {.outside = fabs(along) - capsule->half[2]};
    nearest.source = nearest.outside > 0
                         ? tn_vertex_source(TN_POINT_POINT, side, vertex, tn_axis_point(tn_sign_of(along)))
                         : tn_vertex_source(TN_POINT_LINE, side, vertex, tn_z_feature());
    nearest.source.on_kink = tn_is_marginal(nearest.outside);
    return nearest;
}

/* Ties go to the first axis and to the low face, as in MuJoCo. */
static tn_nearest nearest_face(int side, tn_feature vertex, const double local[3], const double excess[3]) {
    int axis = 0;
    for (int k = 1; k < 3; k++)
        if (excess[k] > excess[axis]) axis = k;
    const tn_feature face = tn_box_face(axis, local[axis] > 0 ? 1 : -1);
    tn_nearest nearest = {tn_vertex_source(TN_POINT_PLANE, side, vertex, face), excess[axis]};
    const double runner_up = tn_max(excess[(axis + 1) % 3], excess[(axis + 2) % 3]);
    nearest.source.on_kink =
        tn_is_marginal(local[axis]) || tn_is_marginal(tn_min(excess[axis], 0) - runner_up);
    return nearest;
}

tn_nearest tn_nearest_on_box(const tn_pair *pair, int side, tn_feature vertex) {
    const tn_shape *box = &pair->shape[!side];
    double local[3], excess[3], squared = 0;
    tn_vec3_store(local, tn_to_local(box->pose, tn_anchor(&pair->shape[side], vertex)));
    tn_feature corner = {0};
    int within = 0, free_axis = 0; /* How many of the three slabs hold the vertex, and one of them. */
    bool on_kink = false;
    for (int k = 0; k < 3; k++) {
        excess[k] = fabs(local[k]) - box->half[k];
        corner.side[k] = (int8_t)tn_sign_of(local[k]);
        on_kink |= tn_is_marginal(excess[k]);
        if (excess[k] > 0) {
            squared += excess[k] * excess[k];
        } else {
            within++;
            free_axis = k;
        }
    }
    if (within >= 2) return nearest_face(side, vertex, local, excess);
    tn_nearest nearest = {.outside = sqrt(squared)};
    nearest.source = within == 1
                         ? tn_vertex_source(TN_POINT_LINE, side, vertex, tn_box_edge(corner, free_axis))
                         : tn_vertex_source(TN_POINT_POINT, side, vertex, corner);
    nearest.source.on_kink = on_kink;
    return nearest;
}
