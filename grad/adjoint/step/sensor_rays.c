#include "adjoint/step/sensor_rays.h"

#include "adjoint/shapes/terrain.h"
#include "model/geom_shape.h"

/* The hit x stays on the surface F = 0, whose gradient is g, so it moves by a dt along the ray d with
 * (g . d) dt + dF = 0. On a quadric F = (|(x - centre) / radii|^2 - 1) / 2. Returns the adjoint of x at a
 * fixed t, in the geom's frame. */
static tn_vec3_bar surface_vjp(const tn_model_bar *model_bar, tn_bar distance_bar, tn_vec3_bar gradient_bar,
                               const tn_sighting *seen) {
    const double *size = model_bar->model->geoms[seen->geom].size;
    const tn_quadric quadric = seen->hit.quadric;
    const tn_vec3 g = seen->hit.gradient, radii = tn_quadric_radii(quadric, size),
                  direction = tn_apply_transposed(&seen->pose.rot, seen->direction),
                  curvature = {1 / (radii.x * radii.x), 1 / (radii.y * radii.y), 1 / (radii.z * radii.z)};
    tn_vec3_bar point_bar = tn_bar_times(curvature, gradient_bar);
    const tn_bar level_bar = -(distance_bar + tn_bar_dot(direction, point_bar)) / tn_dot(g, direction);
    tn_bar_accumulate(&point_bar, tn_bar_along(level_bar, g));
    tn_bar *size_bar = tn_field_bar(model_bar, size);
    size_bar[1] -= (double)quadric.end * point_bar.z;
    for (int k = 0; k < 3; k++) {
        if (quadric.radii[k] == TN_NO_SIZE) continue;
        const double radius = tn_component(radii, k), slope = tn_component(g, k);
        const tn_bar slope_bar = tn_bar_dot(tn_mat3_identity().axis[k], gradient_bar);
        size_bar[quadric.radii[k]] -= slope * (2 / radius * slope_bar + slope * radius * level_bar);
    }
    return point_bar;
}

/* From the adjoints of the surface's place at the hit and of its unit normal, in the field's frame. */
static void terrain_vjp(const tn_model_bar *model_bar, tn_vec3_bar rise_bar, tn_vec3_bar normal_bar,
                        const tn_sighting *seen, tn_vec3 point) {
    const int field = model_bar->model->geoms[seen->geom].height_field;
    const tn_terrain terrain = tn_terrain_of(model_bar->model, field);
    const tn_terrain_bar bar = tn_terrain_bar_of(model_bar, field, 0);
    const tn_vec3 local = tn_to_local(&seen->pose, point), normal = tn_unit(seen->hit.gradient);
    if (normal.z > 0) {
        tn_terrain_rise_vjp(&bar, rise_bar, &terrain, local);
        tn_facet_vjp(&bar, normal_bar, &terrain, tn_terrain_facet_at(&terrain, local));
    } else {
        bar.size[normal.z < 0    ? TN_BASE_DEPTH
                 : normal.x != 0 ? TN_HALF_X
                                 : TN_HALF_Y] += tn_bar_dot(normal, rise_bar);
    }
}

/* Returns the adjoint of the world point at the hit's distance along the ray. */
static tn_vec3_bar hit_vjp(const tn_sensing_bar *bar, tn_bar distance_bar, tn_vec3_bar normal_bar,
                           const tn_sighting *seen, tn_vec3 point) {
    const tn_mat3 *rot = &seen->pose.rot;
    const tn_vec3 normal = tn_unit(seen->hit.gradient);
    tn_pose_bar *pose_bar = &bar->kinematics->geoms[seen->geom];
    tn_fixed_direction_vjp(pose_bar, normal_bar, tn_apply(rot, normal));
    const tn_vec3_bar gradient_bar =
        tn_unit_vjp(tn_bar_apply_transposed(rot, normal_bar), normal, tn_norm(seen->hit.gradient));
    const tn_model_bar *model_bar = bar->kinematics->model_bar;
    const tn_vec3_bar local_bar = surface_vjp(model_bar, distance_bar, gradient_bar, seen),
                      point_bar = tn_bar_apply(rot, local_bar);
    if (model_bar->model->geoms[seen->geom].type == TN_HEIGHT_FIELD)
        terrain_vjp(model_bar, tn_bar_scale(-1, local_bar), tn_bar_apply_transposed(rot, normal_bar), seen,
                    point);
    tn_fixed_point_vjp(pose_bar, tn_bar_scale(-1, point_bar), &seen->pose, point);
    return point_bar;
}

void tn_sense_range_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor, int component) {
    const tn_datum datum = tn_datum_of(sensor, component);
    const tn_sighting seen = tn_sight(bar->at->kinematics, sensor->object, datum.slot);
    const tn_vec3_bar vector_bar = tn_bar_along(value_bar, tn_mat3_identity().axis[datum.axis]), none = {0};
    tn_pose_bar *source_bar = tn_sensed_pose_bar(bar, sensor->object);
    if (datum.field == TN_RAY_ORIGIN) tn_fixed_point_vjp(source_bar, vector_bar, &seen.source, seen.origin);
    if (datum.field == TN_RAY_ORIGIN || seen.geom < 0) return;
    if (seen.hit.on_kink) tn_flag_kink(bar->kinematics->model_bar, value_bar);
    const tn_vec3 point = tn_add_scaled(seen.origin, seen.hit.distance, seen.direction);
    tn_vec3_bar point_bar;
    switch (datum.field) {
    case TN_RAY_DIRECTION: tn_fixed_direction_vjp(source_bar, vector_bar, seen.direction); return;
    case TN_RAY_DISTANCE: point_bar = hit_vjp(bar, value_bar, none, &seen, point); break;
    case TN_RAY_DEPTH: point_bar = hit_vjp(bar, seen.depth_rate * value_bar, none, &seen, point); break;
    case TN_RAY_NORMAL: point_bar = hit_vjp(bar, (tn_bar){0}, vector_bar, &seen, point); break;
    default:
        point_bar =
            tn_bar_add(vector_bar, hit_vjp(bar, tn_bar_dot(seen.direction, vector_bar), none, &seen, point));
    }
    tn_fixed_point_vjp(source_bar, point_bar, &seen.source, point);
}

void tn_sense_projection_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor,
                             int component) {
    const tn_image_point image = tn_image_point_of(bar->at, sensor, component);
    const tn_pose camera = tn_sensed_frame_of(bar->at->kinematics, sensor->reference).pose;
    const tn_vec3 slope =
        tn_add_scaled(camera.rot.axis[component], -tn_component(image.point, component) / image.point.z,
                      camera.rot.axis[2]);
    const tn_vec3_bar point_bar = tn_bar_along(image.scale / image.point.z * value_bar, slope);
    tn_bar_accumulate(&tn_sensed_pose_bar(bar, sensor->object)->pos, point_bar);
    tn_fixed_point_vjp(tn_sensed_pose_bar(bar, sensor->reference), tn_bar_scale(-1, point_bar), &camera,
                       tn_to_world(&camera, image.point));
}
