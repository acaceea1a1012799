#include "constraint/surface_velocity.h"

const tn_spatial *tn_surface_twist(const tn_manifold_rows *manifold, const tn_kinematics *kinematics,
                                   tn_arena *arena) {
    tn_spatial *sum = tn_arena_zeros(arena, tn_spatial, 1);
    for (int side = 0; sum && side < 2; side++) {
        const tn_real *given = kinematics->model->geoms[manifold->geom[side]].surface_velocity;
        const tn_pose pose = tn_geom_pose(kinematics, manifold->geom[side]);
        const tn_spatial own = tn_spatial_of(tn_apply(&pose.rot, tn_vec3_load(given)),
                                             tn_apply(&pose.rot, tn_vec3_load(given + 3)));
        const tn_spatial moved =
            tn_spatial_of(tn_velocity_at(&own, tn_sub(manifold->origin, pose.pos)), tn_angular_of(&own));
        tn_spatial_accumulate(sum, side ? 1 : -1, &moved);
    }
    return sum;
}

void tn_carry_point(tn_carried_point *carried, const tn_point_rows *point) {
    const tn_spatial *twist = point->manifold->surface_twist;
    const tn_vec3 normal = point->normal, arm = tn_sub(point->pos, point->manifold->origin),
                  velocity = tn_velocity_at(twist, arm),
                  spin = tn_scale(tn_dot(normal, twist->angular), normal);
    carried->slip = tn_spatial_of(
        tn_add(tn_add_scaled(velocity, -tn_dot(normal, velocity), normal), tn_cross(arm, spin)), spin);
    carried->manifold = *point->manifold;
    carried->manifold.point_count = 1;
    tn_spatial_accumulate(&carried->manifold.twist, 1, &carried->slip);
    carried->point = *point;
    carried->point.manifold = &carried->manifold;
}

void tn_add_surface_velocity(tn_row *rows, const tn_model *model, const tn_manifold_rows *manifold,
                             const tn_point_rows *points) {
    const int count = tn_rows_per_point(manifold->interface.condim, manifold->pyramidal);
    for (const tn_point_rows *point = points; point < points + manifold->point_count; point++) {
        tn_carried_point carried;
        tn_carry_point(&carried, point);
        tn_law_of(model)->contact_rows(rows, model, &carried.manifold, &carried.point);
        for (tn_row *row = rows + point->first_row; row < rows + point->first_row + count; row++)
            row->target -= tn_spatial_dot(&row->wrench, &carried.slip);
    }
}
