#include "step/sensor_frames.h"

#include "model/geom_shape.h"
#include "shapes/ray.h"

tn_sensed_frame tn_sensed_frame_of(const tn_kinematics *kinematics, tn_object object) {
    const tn_model *model = kinematics->model;
    const int i = object.index;
    switch (object.type) {
    case TN_OBJECT_BODY: return (tn_sensed_frame){i, kinematics->bodies[i], tn_quat_identity()};
    case TN_OBJECT_INERTIAL:
        return (tn_sensed_frame){i, kinematics->inertials[i],
                                 i ? model->bodies[i].inertial.unit_quat : tn_quat_identity()};
    case TN_OBJECT_GEOM:
        return (tn_sensed_frame){model->geoms[i].body, tn_geom_pose(kinematics, i),
                                 model->geoms[i].frame.unit_quat};
    case TN_OBJECT_SITE:
        return (tn_sensed_frame){model->sites[i].body, tn_site_pose(kinematics, i),
                                 model->sites[i].frame.unit_quat};
    case TN_OBJECT_CAMERA: {
        const tn_camera *camera = &model->cameras[i];
        return (tn_sensed_frame){camera->body, tn_pose_on(kinematics, camera->body, &camera->frame),
                                 camera->frame.unit_quat};
    }
    default: return (tn_sensed_frame){0, kinematics->bodies[0], tn_quat_identity()};
    }
}

tn_placed_shape tn_placed_shape_of(const tn_kinematics *kinematics, tn_object object) {
    const tn_model *model = kinematics->model;
    const tn_pose pose = tn_sensed_frame_of(kinematics, object).pose;
    if (object.type == TN_OBJECT_GEOM) return (tn_placed_shape){object, model->geoms[object.index], pose};
    const tn_site *site = &model->sites[object.index];
    tn_placed_shape shape = {
        object,
        {.type = site->type, .mesh = -1, .size = {site->size[0], site->size[1], site->size[2]}},
        pose};
    if (site->mesh >= 0) {
        const tn_site_mesh *mesh = (const tn_site_mesh *)(model->hull_words + site->mesh);
        shape.geom.mesh = mesh->hull;
        shape.pose.pos = tn_to_world(&pose, mesh->pose.pos);
        for (int k = 0; k < 3; k++) shape.pose.rot.axis[k] = tn_apply(&pose.rot, mesh->pose.rot.axis[k]);
    }
    tn_geom_derive(model, &shape.geom);
    return shape;
}

bool tn_site_meets_ray(const tn_sensing *at, int site, tn_vec3 start, tn_vec3 direction) {
    const tn_placed_shape zone = tn_placed_shape_of(at->kinematics, (tn_object){TN_OBJECT_SITE, site});
    tn_ray ray = {.start = tn_to_local(&zone.pose, start),
                  .direction = tn_apply_transposed(&zone.pose.rot, direction),
                  .last = INFINITY};
    ray = zone.geom.mesh >= 0 ? tn_ray_within_hull(ray, tn_hull_of(at->model, &zone.geom))
                              : tn_shape_descriptors[zone.geom.type]->clip_ray(zone.geom.size, ray);
    return !tn_ray_is_empty(&ray);
}

/* A point accelerates at A(point) + w x V(point), for its body's spatial acceleration A and twist V. */
static tn_vec3 acceleration_of(const tn_sensing *at, int body, tn_vec3 point) {
    if (!tn_senses_acceleration(at, body)) return (tn_vec3){0};
    return tn_add(tn_velocity_at(&at->motion.accelerations[body], tn_sensing_arm(at, body, point)),
                  tn_cross(at->motion.twists[body].angular, tn_sensed_velocity(at, body, point)));
}

tn_vec3 tn_sense_frame(const tn_sensing *at, const tn_sensor *sensor) {
    const tn_sensed_frame own = tn_sensed_frame_of(at->kinematics, sensor->object);
    const tn_sensed_frame reference = tn_sensed_frame_of(at->kinematics, sensor->reference);
    const tn_vec3 point = own.pose.pos;
    switch (sensor->type) {
    case TN_SENSOR_FRAME_POS: return tn_sub(point, reference.pose.pos);
    case TN_SENSOR_VELOCIMETER:
    case TN_SENSOR_FRAME_LINVEL:
        return tn_sub(tn_sensed_velocity(at, own.body, point), tn_sensed_velocity(at, reference.body, point));
    case TN_SENSOR_GYRO:
    case TN_SENSOR_FRAME_ANGVEL:
        return tn_sub(at->motion.twists[own.body].angular, at->motion.twists[reference.body].angular);
    case TN_SENSOR_ACCELEROMETER:
    case TN_SENSOR_FRAME_LINACC: return acceleration_of(at, own.body, point);
    case TN_SENSOR_FRAME_ANGACC:
        return tn_senses_acceleration(at, own.body) ? at->motion.accelerations[own.body].angular
                                                    : (tn_vec3){0};
    default: return own.pose.rot.axis[sensor->type - TN_SENSOR_FRAME_X_AXIS];
    }
}

tn_quat tn_sense_orientation(const tn_sensing *at, const tn_sensor *sensor) {
    const tn_sensed_frame own = tn_sensed_frame_of(at->kinematics, sensor->object);
    const tn_sensed_frame reference = tn_sensed_frame_of(at->kinematics, sensor->reference);
    return tn_quat_product(tn_quat_conjugate(tn_sensed_orientation(at->kinematics, &reference)),
                           tn_sensed_orientation(at->kinematics, &own));
}
