/* The adjoints of a hull's features by its vertices, which only the prisms of a height field need. */
#include "adjoint/shapes/shape.h"

static int corner_of(const tn_shape *shape, tn_feature face, int corner) {
    return tn_hull_corners(shape->hull, tn_hull_faces(shape->hull)[face.from].corners)[corner].vertex;
}

void tn_hull_anchor_vjp(tn_vec3_bar *vertices_bar, tn_vec3_bar anchor_bar, const tn_shape *shape,
                        tn_feature feature) {
    const tn_vec3_bar local_bar = tn_bar_apply_transposed(&shape->pose->rot, anchor_bar);
    if (feature.form == TN_HULL_EDGE) {
        tn_bar_accumulate(&vertices_bar[feature.from], tn_bar_scale(0.5, local_bar));
        tn_bar_accumulate(&vertices_bar[feature.to], tn_bar_scale(0.5, local_bar));
    } else {
        tn_bar_accumulate(
            &vertices_bar[feature.form == TN_HULL_FACE ? corner_of(shape, feature, 0) : feature.from],
            local_bar);
    }
}

/* A face stays flat, so any three of its corners give its normal. */
void tn_hull_direction_vjp(tn_vec3_bar *vertices_bar, tn_vec3_bar direction_bar, const tn_shape *shape,
                           tn_feature feature) {
    const tn_hull_vertex *vertices = tn_hull_vertices(shape->hull);
    const tn_vec3_bar local_bar = tn_bar_apply_transposed(&shape->pose->rot, direction_bar);
    if (feature.form == TN_HULL_EDGE) {
        const tn_vec3 chord = tn_sub(vertices[feature.to].pos, vertices[feature.from].pos);
        const tn_vec3_bar chord_bar = tn_unit_vjp(local_bar, tn_unit(chord), feature.sign * tn_norm(chord));
        tn_bar_accumulate(&vertices_bar[feature.to], chord_bar);
        tn_bar_deduct(&vertices_bar[feature.from], chord_bar);
    }
    if (feature.form != TN_HULL_FACE) return;
    tn_vec3 corners[3];
    tn_vec3_bar corners_bar[3];
    for (int k = 0; k < 3; k++) corners[k] = vertices[corner_of(shape, feature, k)].pos;
    tn_triangle_normal_vjp(corners_bar, local_bar, corners);
    for (int k = 0; k < 3; k++)
        tn_bar_accumulate(&vertices_bar[corner_of(shape, feature, k)], corners_bar[k]);
}
