/* From a kept point, through its weight and its footprint, to the stand-in and the samples that it is made
 * of. */
#include "adjoint/collision/terrain/weight.h"
#include "collision/coulomb/sweep.h"
#include "collision/terrain/footprint.h"

/* The adjoint of the solid's travel at a point, less the field's. Returns that of the point. */
static tn_vec3_bar move_vjp(tn_manifold_bar *whole, tn_vec3_bar move_bar, tn_vec3 point) {
    tn_vec3_bar point_bar = {0};
    for (int side = 0; side < 2; side++) {
        tn_travel_bar *travel_bar = &whole->travel_bar[side];
        const tn_vec3_bar own_bar = tn_bar_scale(-tn_outward(side), move_bar);
        tn_vec3_bar arm_bar = {0};
        tn_cross_vjp(&travel_bar->turn, &arm_bar, own_bar, whole->travel[side].turn,
                     tn_travel_arm(&whole->travel[side], 0, point));
        tn_bar_accumulate(&travel_bar->shift, own_bar);
        tn_bar_deduct(&travel_bar->pivot, arm_bar);
        tn_bar_accumulate(&point_bar, arm_bar);
    }
    return point_bar;
}

/* place = core + t move - max(h, 0) n, with h = gap + r - t closing; see collision/terrain/footprint.h. */
static void landing_vjp(tn_part_bar *bar, tn_contact_point_bar *point_bar, tn_vec3_bar place_bar,
                        const tn_travel *const *travel, const tn_contact_point *point) {
    const tn_shape *solid = &bar->pair->shapes[1];
    const tn_landing landing = tn_landing_of(solid, travel, point);
    const tn_vec3 normal = point->normal;
    const tn_bar height_bar = (landing.height > 0 ? -1.0 : 0.0) * tn_bar_dot(normal, place_bar);
    tn_vec3_bar core_bar = place_bar;
    tn_bar_deduct(&point_bar->normal, tn_bar_scale(tn_max(landing.height, 0), place_bar));
    if (landing.time > 0) {
        const double closing = -tn_dot(normal, landing.move);
        const tn_bar gap_bar = (landing.time < 1 ? landing.time / point->gap : 0) *
                               (tn_bar_dot(landing.move, place_bar) - closing * height_bar),
                     closing_bar = -landing.time * (height_bar + (closing > 0 ? 1.0 : 0.0) * gap_bar);
        point_bar->distance += gap_bar;
        tn_bar_deduct(&point_bar->normal, tn_bar_along(closing_bar, landing.move));
        const tn_vec3_bar rider_bar = move_vjp(
            bar->whole, tn_bar_sub(tn_bar_scale(landing.time, place_bar), tn_bar_along(closing_bar, normal)),
            landing.rider);
        tn_bar_accumulate(tn_has_curves(solid) ? &bar->pair->bars[1].pose->pos : &core_bar, rider_bar);
    }
    const tn_bar lift_bar = tn_bar_dot(normal, core_bar);
    tn_bar_accumulate(&point_bar->pos, core_bar);
    tn_bar_accumulate(&point_bar->normal, tn_bar_scale(point->gap / 2 + solid->radius, core_bar));
    point_bar->distance += height_bar + lift_bar / 2;
    bar->pair->bars[1].radius += height_bar + lift_bar;
}

static void tilt_vjp(tn_part_bar *bar, tn_contact_point_bar *point_bar, tn_bar log_bar,
                     const tn_contact_point *point) {
    const tn_feature feature = point->source.feature[1];
    const tn_vec3 axis = bar->pair->shapes[1].pose->rot.axis[2];
    const double cosine = tn_dot(axis, point->normal),
                 slope = tn_by_tilt(feature, 1) - tn_by_tilt(feature, 0);
    const tn_bar cosine_bar =
        2 * cosine * slope * tn_factor_vjp(log_bar, tn_by_tilt(feature, cosine * cosine));
    tn_bar_accumulate(&point_bar->normal, tn_bar_along(cosine_bar, axis));
    tn_fixed_direction_vjp(bar->pair->bars[1].pose, tn_bar_along(cosine_bar, point->normal), axis);
}

/* Returns the adjoint of the point, with that of its gap in place of its distance. */
static tn_contact_point_bar weight_vjp(tn_part_bar *bar, tn_bar log_bar, const tn_contact_point *point) {
    const tn_travel *const both[2] = {&bar->whole->travel[0], &bar->whole->travel[1]},
                           *const *travel = bar->whole->manifold->sweep.used ? both : NULL;
    const tn_shape *shapes = bar->pair->shapes;
    const tn_pose *field = shapes[0].pose;
    const tn_sweep_record *sweep = &bar->part.manifold.sweep;
    const tn_footprint at = tn_footprint_of(shapes, travel, bar->part.kind, sweep, point);
    tn_footprint_bar at_bar = {0};
    tn_part_weight_vjp(bar, &at_bar, log_bar, &at);

    const tn_vec3_bar place_bar = tn_bar_apply(&field->rot, at_bar.place);
    tn_contact_point_bar point_bar = {.normal = tn_bar_apply(&field->rot, at_bar.normal),
                                      .distance = (at.sunk > 0 ? -1.0 : 0.0) * at_bar.sunk};
    tn_fixed_point_vjp(bar->pair->bars[0].pose, tn_bar_scale(-1, place_bar), field,
                       tn_to_world(field, at.place));
    tn_fixed_direction_vjp(bar->pair->bars[0].pose, tn_bar_scale(-1, point_bar.normal), point->normal);
    bar->pair->bars[1].radius += point_bar.distance;
    if (at.is_sphere)
        bar->pair->bars[1].radius += at_bar.size;
    else
        tn_shape_size_vjp(&bar->pair->bars[1], at_bar.size, &shapes[1]);
    if (bar->part.kind != TN_PART_RIDGE) {
        landing_vjp(bar, &point_bar, place_bar, travel, point);
        if (tn_has_rims(&shapes[1])) tilt_vjp(bar, &point_bar, log_bar, point);
        return point_bar;
    }
    point_bar.pos = place_bar;
    if (sweep->used && sweep->holder == 1) tn_bar_accumulate(&bar->own.lever_bar, place_bar);
    if (point->gap >= 0) return point_bar;
    tn_bar_deduct(&point_bar.normal, tn_bar_scale(point->gap / 2, place_bar));
    point_bar.distance -= tn_bar_dot(point->normal, place_bar) / 2;
    return point_bar;
}

/* The share is the stand-in's times the weight. */
static void kept_point_vjp(tn_part_bar *bar, tn_shape_bar *shape_bar, const tn_shape *shape, int index) {
    const tn_contact_point *kept = &bar->whole->points[index], *point = &bar->points[tn_part_point(kept)];
    tn_contact_point_bar *point_bar = tn_point_bar(&bar->own, tn_part_point(kept));
    *point_bar = bar->whole->points_bar[index];
    if (kept->share == point->share) return;
    const tn_contact_point_bar weighed = weight_vjp(bar, kept->share * point_bar->share, point);
    point_bar->share *= kept->share / point->share;
    if (bar->part.kind != TN_PART_RIDGE) { /* Its distance may have been raised above its gap. */
        tn_shape_bar bars[2] = {*shape_bar, bar->pair->bars[1]};
        tn_point_on_face_vjp(bars, &weighed, (tn_shape[]){*shape, bar->pair->shapes[1]}, point);
        bar->pair->bars[1] = bars[1];
        return;
    }
    tn_bar_accumulate(&point_bar->pos, weighed.pos);
    tn_bar_accumulate(&point_bar->normal, weighed.normal);
    point_bar->distance += weighed.distance;
}

/* A stand-in's z axis takes turn x z, since a turn about that axis changes nothing. */
static void stand_in_vjp(const tn_part_bar *bar, const tn_shape_bar *shape_bar, const tn_pose *pose) {
    const tn_mat3 *rot = &bar->pair->shapes[0].pose->rot;
    const tn_vec3_bar pos_bar = tn_bar_apply_transposed(rot, shape_bar->pose->pos),
                      z_bar = tn_bar_apply_transposed(
                          rot, tn_bar_cross(tn_scale(-1, pose->rot.axis[2]), shape_bar->pose->turn));
    if (bar->part.kind == TN_PART_FACET) {
        tn_terrain_point_vjp(bar, pos_bar, bar->part.node);
        tn_facet_normal_vjp(bar, z_bar, (tn_facet){bar->part.node, bar->part.index});
    } else if (bar->part.kind == TN_PART_RIDGE) {
        const tn_ridge ridge = tn_ridge_of(&bar->terrain, bar->part.node, bar->part.index);
        tn_ridge_vjp(bar, pos_bar, z_bar, shape_bar->half[2] / 2, &ridge);
    } else {
        tn_terrain_size_vjp(bar, tn_bar_dot(tn_side_normal(bar->part.index), pos_bar),
                            tn_side_size(bar->part.index));
    }
}

void tn_surface_part_vjp(tn_part_bar *bar) {
    tn_pose pose;
    const tn_shape shape = tn_stand_in(&pose, &bar->terrain, bar->pair->shapes[0].pose, &bar->part);
    tn_pose_bar pose_bar = {0};
    tn_shape_bar shape_bar = {.pose = &pose_bar};
    for (int i = 0; i < bar->whole->manifold->point_count; i++)
        if (tn_part_holds(bar, i)) kept_point_vjp(bar, &shape_bar, &shape, i);
    tn_part_points_vjp(bar, &shape_bar, &shape);
    stand_in_vjp(bar, &shape_bar, &pose);
}
