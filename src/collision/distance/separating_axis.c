#include "collision/distance/separating_axis.h"

#include "collision/coulomb/share.h"
#include "shapes/support.h"

/* Edges more nearly parallel than this give no axis: the faces' axes cover them. */
static const double LEAST_SINE = 1e-6;
static const double ALONE_COSINE = 0.9995;

static bool measure_faces(tn_box_axes *table, const tn_pair *pair) {
    const tn_pose *first = pair->shape[0].pose, *second = pair->shape[1].pose;
    const tn_vec3 offset = tn_sub(second->pos, first->pos);
    tn_vec3_store(table->offset, tn_apply_transposed(&first->rot, offset));
    tn_vec3_store(table->offset + 3, tn_apply_transposed(&second->rot, offset));
    for (int i = 0; i < 3; i++) {
        const tn_vec3 row = tn_apply_transposed(&second->rot, first->rot.axis[i]);
        tn_vec3_store(table->cosine[i], row);
        table->gap[i] =
            fabs(table->offset[i]) - pair->shape[0].half[i] - tn_core_extent(&pair->shape[1], row);
        if (!(table->gap[i] <= pair->margin)) return false;
    }
    for (int j = 0; j < 3; j++) {
        const tn_vec3 column = {table->cosine[0][j], table->cosine[1][j], table->cosine[2][j]};
        table->gap[3 + j] =
            fabs(table->offset[3 + j]) - pair->shape[1].half[j] - tn_core_extent(&pair->shape[0], column);
        if (!(table->gap[3 + j] <= pair->margin)) return false;
    }
    return true;
}

/* In the first box's frame, a_i x b_j has -cosine[i2][j] along axis i1 and cosine[i1][j] along i2. */
static void measure_edges(tn_box_axes *table, const tn_pair *pair) {
    const double *first = pair->shape[0].half, *second = pair->shape[1].half;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            const int i1 = (i + 1) % 3, i2 = (i + 2) % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
            const int index = TN_FIRST_ACROSS + 3 * i + j;
            const double u = -table->cosine[i2][j], v = table->cosine[i1][j], sine = sqrt(u * u + v * v);
            const double extents = first[i1] * fabs(u) + first[i2] * fabs(v) +
                                   second[j1] * fabs(table->cosine[i][j2]) +
                                   second[j2] * fabs(table->cosine[i][j1]);
            table->offset[index] = u * table->offset[i1] + v * table->offset[i2];
            table->gap[index] = sine > LEAST_SINE
                                    ? (fabs(table->offset[index]) - extents) / sine - TN_FACE_ADVANTAGE
                                    : -INFINITY;
        }
    }
}

tn_view tn_box_axis_view(const tn_box_axes *table, int index) {
    const int sign = tn_sign_of(table->offset[index]);
    if (index < 3) return (tn_view){TN_VIEW_FACES, {[0] = tn_box_face(index, sign)}};
    if (index < TN_FIRST_ACROSS) return (tn_view){TN_VIEW_FACES, {[1] = tn_box_face(index - 3, -sign)}};
    const tn_feature first = tn_box_edge(tn_box_corner(0), (index - TN_FIRST_ACROSS) / 3);
    const tn_feature second = tn_box_edge(tn_box_corner(0), (index - TN_FIRST_ACROSS) % 3);
    return (tn_view){TN_VIEW_EDGES, {first, sign < 0 ? tn_reversed(second) : second}};
}

/* Of that view, and not of unit length. */
static tn_vec3 vector_of_axis(const tn_box_axes *table, const tn_pair *pair, int index) {
    const tn_vec3 *first = pair->shape[0].pose->rot.axis, *second = pair->shape[1].pose->rot.axis;
    const int across = index - TN_FIRST_ACROSS;
    return tn_scale(tn_sign_of(table->offset[index]), index < 3 ? first[index]
                                                      : across < 0
                                                          ? second[index - 3]
                                                          : tn_cross(first[across / 3], second[across % 3]));
}

tn_vec3 tn_box_axis_direction(const tn_box_axes *table, const tn_pair *pair, int index) {
    return tn_unit(vector_of_axis(table, pair, index));
}

bool tn_box_axes_measure(tn_box_axes *table, const tn_pair *pair) {
    if (!measure_faces(table, pair)) return false;
    measure_edges(table, pair);
    return true;
}

tn_point_source tn_edges_along(const tn_shape shapes[2], const tn_view *view, tn_vec3 direction) {
    tn_feature edges[2];
    for (int side = 0; side < 2; side++)
        edges[side] = tn_box_edge(tn_support_feature(&shapes[side], tn_scale(tn_outward(side), direction)),
                                  view->feature[side].axis);
    const tn_vec3 across = tn_cross(tn_direction(&shapes[0], edges[0]), tn_direction(&shapes[1], edges[1]));
    return tn_lines_source(edges[0], edges[1], tn_dot(across, direction));
}

bool tn_separating_axis_find(tn_separating_axis *axis, const tn_pair *pair) {
    tn_box_axes table;
    if (!tn_box_axes_measure(&table, pair)) return false;
    int best = 0;
    for (int index = 1; index < TN_BOX_AXIS_COUNT; index++)
        if (table.gap[index] > table.gap[best]) best = index;
    if (table.gap[best] > pair->margin) return false;

    axis->gap = table.gap[best];
    axis->view = tn_box_axis_view(&table, best);
    axis->direction = tn_box_axis_direction(&table, pair, best);
    axis->tie_cosine = tn_is_marginal(table.offset[best]) ? -1 : 2;
    /* Wider than the blend's width, which is hypot(gap / 2, TN_LEAST_WIDTH). */
    const double rival_width = pair->speculative ? fabs(axis->gap) / 2 + TN_LEAST_WIDTH : TN_KINK_WIDTH;
    axis->stands_alone = fabs(table.offset[best]) > rival_width;
    for (int index = 0; index < TN_BOX_AXIS_COUNT; index++) {
        if (index == best || !(axis->gap - table.gap[index] < rival_width)) continue;
        const tn_vec3 direction = vector_of_axis(&table, pair, index);
        const double cosine = tn_min(1, tn_dot(axis->direction, direction) / tn_norm(direction));
        axis->stands_alone &= cosine > ALONE_COSINE;
        if (tn_is_marginal(table.gap[index] - axis->gap)) axis->tie_cosine = tn_min(axis->tie_cosine, cosine);
    }
    return true;
}
