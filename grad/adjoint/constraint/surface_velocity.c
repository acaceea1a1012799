#include "adjoint/constraint/surface_velocity.h"

/* From the adjoints of the surfaces' relative velocity at a point, and of their relative spin. */
static void surfaces_vjp(const tn_kinematics_bar *bar, tn_point_rows_bar *point_bar, tn_vec3_bar velocity_bar,
                         tn_vec3_bar spin_bar, const tn_point_rows *point) {
    for (int side = 0; side < 2; side++) {
        const int geom = point->manifold->geom[side];
        const tn_real *given = bar->kinematics->model->geoms[geom].surface_velocity;
        const tn_real sign = tn_splat(side ? 1.0 : -1.0);
        const tn_pose pose = tn_geom_pose(bar->kinematics, geom);
        tn_vec3_bar parts_bar[2] = {tn_bar_scale(sign, velocity_bar), tn_bar_scale(sign, spin_bar)},
                    arm_bar = {0};
        tn_cross_vjp(&parts_bar[1], &arm_bar, parts_bar[0], tn_apply(&pose.rot, tn_vec3_load(given + 3)),
                     tn_sub(point->pos, pose.pos));
        tn_bar_accumulate(&point_bar->pos, arm_bar);
        tn_bar_deduct(&bar->geoms[geom].pos, arm_bar);
        for (int k = 0; k < 2; k++, given += 3) {
            tn_fixed_direction_vjp(&bar->geoms[geom], parts_bar[k], tn_apply(&pose.rot, tn_vec3_load(given)));
            tn_bar_accumulate_array(tn_field_bar(bar->model_bar, given),
                                    tn_bar_apply_transposed(&pose.rot, parts_bar[k]));
        }
    }
}

/* y = n (n . x). Returns x_bar. */
static tn_vec3_bar along_normal_vjp(tn_vec3_bar *normal_bar, tn_vec3_bar y_bar, tn_vec3 normal, tn_vec3 x) {
    const tn_bar length_bar = tn_bar_dot(normal, y_bar);
    tn_bar_accumulate(normal_bar,
                      tn_bar_add(tn_bar_scale(tn_dot(normal, x), y_bar), tn_bar_along(length_bar, x)));
    return tn_bar_along(length_bar, normal);
}

void tn_carried_rows_vjp(const tn_kinematics_bar *bar, tn_manifold_rows_bar *own,
                         tn_point_rows_bar *point_bar, tn_row_bar *rows_bar, const tn_row *rows,
                         const tn_point_rows *point) {
    const tn_manifold_rows *manifold = point->manifold;
    tn_carried_point carried;
    tn_carry_point(&carried, point);
    tn_spatial_bar slip_bar = {0};
    for (int i = 0; i < tn_rows_per_point(manifold->interface.condim, manifold->pyramidal); i++) {
        tn_spatial_bar_accumulate_along(&slip_bar, -rows_bar[i].target, &rows[i].wrench);
        tn_spatial_bar_accumulate_along(&rows_bar[i].wrench, -rows_bar[i].target, &carried.slip);
    }
    const tn_spatial_bar earlier_bar = own->twist;
    own->twist = (tn_spatial_bar){0};
    tn_law_adjoint_of(own->model_bar->model)->point_rows(own, point_bar, rows_bar, rows, &carried.point);
    tn_spatial_bar_accumulate(&slip_bar, 1, &own->twist);
    tn_spatial_bar_accumulate(&own->twist, 1, &earlier_bar);

    const tn_vec3 arm = tn_sub(point->pos, manifold->origin);
    tn_cross_vjp(&point_bar->pos, &slip_bar.angular, slip_bar.linear, arm, carried.slip.angular);
    const tn_vec3_bar spin_bar = along_normal_vjp(&point_bar->normal, slip_bar.angular, point->normal,
                                                  manifold->surface_twist->angular);
    const tn_vec3_bar removed_bar =
        along_normal_vjp(&point_bar->normal, tn_bar_scale(tn_splat(-1), slip_bar.linear), point->normal,
                         tn_velocity_at(manifold->surface_twist, arm));
    surfaces_vjp(bar, point_bar, tn_bar_add(slip_bar.linear, removed_bar), spin_bar, point);
}
