#include "adjoint/collision/curved.h"

#include "adjoint/math/dense.h"

/* In the shape's frame, bulge = D u(D m), with u the support of the core before it is stretched by D. Its
 * derivative by m is symmetric, and gives that by D too. Returns m_bar. */
static tn_vec3_bar skin_vjp(tn_shape_bar *shape_bar, tn_vec3_bar bar, const tn_shape *shape, tn_vec3 m,
                            tn_vec3 bulge) {
    tn_mat3 change;
    for (int k = 0; k < 3; k++)
        change.axis[k] = shape->descriptor->support_change(shape, m, tn_mat3_identity().axis[k]);
    const tn_vec3_bar m_bar = tn_bar_apply(&change, bar);
    const tn_vec3 per_half = {1 / shape->half[0], 1 / shape->half[1], 1 / shape->half[2]};
    tn_bar_accumulate_array(shape_bar->half, tn_bar_times(per_half, tn_bar_add(tn_bar_times(bulge, bar),
                                                                               tn_bar_times(m, m_bar))));
    return m_bar;
}

/* The bulge turns about z with m's azimuth, whose differential is (z x m) . dm / |z x m|^2. Returns m_bar. */
static tn_vec3_bar rim_vjp(tn_shape_bar *shape_bar, tn_vec3_bar bar, const tn_shape *shape, tn_vec3 m,
                           tn_vec3 bulge) {
    shape_bar->half[0] += tn_bar_dot(bulge, bar) / shape->half[0];
    const double squared = m.x * m.x + m.y * m.y;
    if (squared < TN_KINK_WIDTH * TN_KINK_WIDTH) return (tn_vec3_bar){0};
    return tn_bar_along((bulge.x * bar.y - bulge.y * bar.x) / squared, (tn_vec3){-m.y, m.x, 0});
}

/* Turning the shape and the direction together turns the bulge with them. */
tn_vec3_bar tn_bulge_vjp(tn_shape_bar *shape_bar, tn_vec3_bar bulge_bar, const tn_shape *shape,
                         tn_feature curve, tn_vec3 direction, tn_vec3 bulge) {
    const tn_mat3 *rot = &shape->pose->rot;
    const tn_vec3 m = tn_apply_transposed(rot, direction), local = tn_apply_transposed(rot, bulge);
    const tn_vec3_bar local_bar = tn_bar_apply_transposed(rot, bulge_bar);
    const tn_vec3_bar direction_bar =
        tn_bar_apply(rot, curve.form == TN_SKIN ? skin_vjp(shape_bar, local_bar, shape, m, local)
                                                : rim_vjp(shape_bar, local_bar, shape, m, local));
    tn_fixed_direction_vjp(shape_bar->pose, bulge_bar, bulge);
    tn_fixed_direction_vjp(shape_bar->pose, direction_bar, tn_scale(-1, direction));
    return direction_bar;
}

/* Turn the adjoint of the unknowns into the multipliers J^-T x_bar of their equations. */
static void solve_transposed(tn_bar bar[TN_CURVED_SIZE], const tn_witness *witness, const tn_shape shapes[2],
                             const tn_point_source *source) {
    double jacobian[TN_CURVED_SIZE][TN_CURVED_SIZE], matrix[TN_CURVED_SIZE * TN_CURVED_SIZE];
    int pivots[TN_CURVED_SIZE];
    tn_curved_jacobian(jacobian, witness, shapes, source);
    for (int i = 0; i < TN_CURVED_SIZE * TN_CURVED_SIZE; i++)
        matrix[i] = jacobian[i % TN_CURVED_SIZE][i / TN_CURVED_SIZE];
    /* It is singular only where a family of points ties; the unknowns are then held fixed. */
    if (tn_lu_factor(matrix, pivots, TN_CURVED_SIZE))
        tn_lu_solve_bar(matrix, pivots, TN_CURVED_SIZE, bar);
    else
        for (int i = 0; i < TN_CURVED_SIZE; i++) bar[i] = (tn_bar){0};
}

/* F(x, shapes) = 0 gives dx = -J^-1 dF. So with multipliers y, the points at fixed x take -y' dF/dp on top of
 * their own adjoints, and the tangents take -y' dF/dt. */
void tn_curved_solve_vjp(tn_shape_bar shapes_bar[2], tn_witness_bar *witness_bar, const tn_witness *witness,
                         const tn_shape shapes[2], const tn_point_source *source) {
    const tn_vec3 normal = witness->normal;
    tn_bar bar[TN_CURVED_SIZE] = {0};
    tn_bar_accumulate_array(bar, witness_bar->normal);
    for (int side = 0; side < 2; side++) {
        const tn_vec3_bar point_bar = witness_bar->point[side];
        bar[TN_CURVED_ALONG + side] =
            tn_bar_dot(tn_curved_velocity(witness, shapes, source, side), point_bar);
        for (int k = 0; source->feature[side].form == TN_SKIN && k < 3; k++)
            bar[k] +=
                tn_outward(side) *
                tn_bar_dot(tn_bulge_change(&shapes[side], normal, tn_mat3_identity().axis[k]), point_bar);
    }
    solve_transposed(bar, witness, shapes, source);
    for (int side = 0; side < 2; side++) {
        const tn_feature feature = source->feature[side];
        const tn_vec3_bar point_bar =
            tn_bar_add(witness_bar->point[side], tn_bar_scale(tn_outward(side), tn_bar_load(bar)));
        const tn_vec3 offset = tn_sub(witness->point[side], witness->anchor[side]);
        tn_bar_accumulate(&witness_bar->anchor[side], point_bar);
        tn_bar_deduct(&witness_bar->direction[side], tn_bar_along(bar[TN_CURVED_ALONG + side], normal));
        if (feature.form == TN_SKIN) {
            tn_bulge_vjp(&shapes_bar[side], point_bar, &shapes[side], feature,
                         tn_scale(tn_outward(side), normal), offset);
            continue;
        }
        if (feature.form != TN_RIM) {
            tn_bar_accumulate(&witness_bar->direction[side],
                              tn_bar_scale(tn_dot(offset, witness->direction[side]), point_bar));
            continue;
        }
        tn_fixed_direction_vjp(shapes_bar[side].pose, point_bar, offset);
        shapes_bar[side].half[0] += tn_bar_dot(offset, point_bar) / shapes[side].half[0];
    }
}
