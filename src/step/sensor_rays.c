#include "step/sensor_rays.h"

#include "collision/pair.h"
#include "model/geom_shape.h"
#include "shapes/terrain_ray.h"
#include "shapes/triangle_tree.h"

/* As in MuJoCo, a site in the camera's plane counts as this many metres from it. */
static const double LEAST_DEPTH = 1e-15;

/* A plane stops only rays from above, and only where it is drawn. */
static void cast_on_plane(tn_ray_hit *hit, const tn_ray *ray, const double half[2]) {
    if (!(ray->direction.z < 0 && ray->start.z >= 0)) return;
    const double distance = -ray->start.z / ray->direction.z;
    const tn_vec3 point = tn_add_scaled(ray->start, distance, ray->direction);
    double room = INFINITY;
    for (int k = 0; k < 2; k++)
        if (half[k] > 0) room = tn_min(room, half[k] - fabs(tn_component(point, k)));
    if (room >= 0 && distance < hit->distance)
        *hit = tn_flat_hit(distance, (tn_vec3){0, 0, 1}, tn_is_marginal(room));
}

/* A ray that starts inside meets the surface on its way out. */
static void cast_on_solid(tn_ray_hit *hit, const tn_ray *ray, const tn_geom *geom) {
    const tn_ray inside = tn_shape_descriptors[geom->type]->clip_ray(geom->size, *ray);
    if (tn_ray_is_empty(&inside) || inside.last < 0) return;
    const tn_ray_hit own = tn_ray_end(&inside, geom->size, inside.first < 0);
    if (own.distance < hit->distance) *hit = own;
}

static void cast(tn_ray_hit *hit, const tn_ray *ray, const tn_model *model, const tn_ray_target *target) {
    const tn_geom *geom = &model->geoms[target->geom];
    switch (geom->type) {
    case TN_PLANE: cast_on_plane(hit, ray, target->half); break;
    case TN_HEIGHT_FIELD: {
        const tn_terrain terrain = tn_terrain_of(model, geom->height_field);
        tn_terrain_cast(hit, ray, &terrain, geom->core_half.z);
        break;
    }
    case TN_MESH:
        tn_triangle_tree_cast(hit, ray, (const tn_triangle_tree *)(model->hull_words + target->triangles));
        break;
    default: cast_on_solid(hit, ray, geom);
    }
}

/* The ray through the middle of a pixel, in the camera's frame. Pixels run along each row, from the top. */
static void aim(tn_sighting *sighting, const tn_camera *camera, int pixel) {
    const int cell[2] = {pixel % camera->resolution[0], pixel / camera->resolution[0]};
    double across[2];
    for (int k = 0; k < 2; k++)
        across[k] = camera->orthographic ? ((cell[k] + 0.5) / camera->resolution[k] - 0.5) * camera->extent
                                         : (cell[k] + 0.5 - camera->centre[k]) / camera->focal[k];
    sighting->direction =
        camera->orthographic ? (tn_vec3){0, 0, -1} : tn_unit((tn_vec3){across[0], -across[1], -1});
    if (camera->orthographic) sighting->origin = (tn_vec3){across[0], -across[1], 0};
    sighting->depth_rate = -sighting->direction.z;
}

static tn_sighting aimed(const tn_kinematics *kinematics, const tn_sensed_frame *frame, tn_object source,
                         int pixel) {
    tn_sighting sighting = {.source = frame->pose, .direction = {0, 0, 1}, .depth_rate = 1, .geom = -1};
    if (source.type == TN_OBJECT_CAMERA) aim(&sighting, &kinematics->model->cameras[source.index], pixel);
    sighting.origin = tn_to_world(&frame->pose, sighting.origin);
    sighting.direction = tn_apply(&frame->pose.rot, sighting.direction);
    return sighting;
}

tn_sighting tn_sight(const tn_kinematics *kinematics, tn_object source, int pixel) {
    const tn_model *model = kinematics->model;
    const tn_sensed_frame frame = tn_sensed_frame_of(kinematics, source);
    tn_sighting sighting = aimed(kinematics, &frame, source, pixel);
    sighting.hit.distance = INFINITY;
    for (int t = 0; t < model->ray_target_count; t++) {
        const tn_ray_target *target = &model->ray_targets[t];
        if (model->geoms[target->geom].body == frame.body) continue;
        const tn_pose pose = tn_geom_pose(kinematics, target->geom);
        const tn_ray ray = {.start = tn_to_local(&pose, sighting.origin),
                            .direction = tn_apply_transposed(&pose.rot, sighting.direction),
                            .first = -INFINITY,
                            .last = INFINITY};
        const double before = sighting.hit.distance;
        tn_ray_hit hit = {.distance = before + TN_KINK_WIDTH};
        cast(&hit, &ray, model, target);
        if (hit.distance < before) sighting.geom = target->geom, sighting.pose = pose, sighting.hit = hit;
        sighting.hit.on_kink |=
            hit.distance < before + TN_KINK_WIDTH && hit.distance > before - TN_KINK_WIDTH;
    }
    return sighting;
}

double tn_sense_range(const tn_sensing *at, const tn_sensor *sensor, int component) {
    const tn_datum datum = tn_datum_of(sensor, component);
    const tn_sighting seen = tn_sight(at->kinematics, sensor->object, datum.slot);
    if (datum.field == TN_RAY_ORIGIN) return tn_component(seen.origin, datum.axis);
    if (seen.geom < 0) return datum.field == TN_RAY_DISTANCE || datum.field == TN_RAY_DEPTH ? -1 : 0;
    switch (datum.field) {
    case TN_RAY_DISTANCE: return seen.hit.distance;
    case TN_RAY_DEPTH: return seen.depth_rate * seen.hit.distance;
    case TN_RAY_DIRECTION: return tn_component(seen.direction, datum.axis);
    case TN_RAY_POINT:
        return tn_component(tn_add_scaled(seen.origin, seen.hit.distance, seen.direction), datum.axis);
    default: return tn_component(tn_apply(&seen.pose.rot, tn_unit(seen.hit.gradient)), datum.axis);
    }
}

tn_image_point tn_image_point_of(const tn_sensing *at, const tn_sensor *sensor, int component) {
    const tn_pose camera = tn_sensed_frame_of(at->kinematics, sensor->reference).pose;
    tn_vec3 point = tn_to_local(&camera, tn_site_pose(at->kinematics, sensor->object.index).pos);
    point.z = copysign(tn_max(fabs(point.z), LEAST_DEPTH), point.z);
    const double focal = at->model->cameras[sensor->reference.index].focal[component];
    return (tn_image_point){point, component == 0 ? -focal : focal};
}

double tn_sense_projection(const tn_sensing *at, const tn_sensor *sensor, int component) {
    const tn_image_point image = tn_image_point_of(at, sensor, component);
    return at->model->cameras[sensor->reference.index].resolution[component] / 2.0 +
           image.scale * tn_component(image.point, component) / image.point.z;
}
