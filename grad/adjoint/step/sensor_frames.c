#include "adjoint/step/sensor_frames.h"

tn_pose_bar *tn_sensed_pose_bar(const tn_sensing_bar *bar, tn_object object) {
    switch (object.type) {
    case TN_OBJECT_BODY: return &bar->kinematics->bodies[object.index];
    case TN_OBJECT_INERTIAL: return &bar->kinematics->inertials[object.index];
    case TN_OBJECT_GEOM: return &bar->kinematics->geoms[object.index];
    case TN_OBJECT_SITE: return &bar->kinematics->sites[object.index];
    case TN_OBJECT_CAMERA: return &bar->cameras[object.index];
    default: return &bar->kinematics->bodies[0];
    }
}

void tn_cameras_vjp(const tn_sensing_bar *bar) {
    const tn_kinematics *kinematics = bar->at->kinematics;
    for (int c = 0; c < kinematics->model->camera_count; c++) {
        const tn_sensed_frame frame = tn_sensed_frame_of(kinematics, (tn_object){TN_OBJECT_CAMERA, c});
        tn_pose_bar *body_bar = &bar->kinematics->bodies[frame.body];
        tn_fixed_point_vjp(body_bar, bar->cameras[c].pos, &kinematics->bodies[frame.body], frame.pose.pos);
        tn_bar_accumulate(&body_bar->turn, bar->cameras[c].turn);
    }
}

tn_vec3_bar tn_sensed_velocity_vjp(const tn_sensing_bar *bar, tn_vec3_bar velocity_bar, int body,
                                   tn_vec3 point) {
    return tn_velocity_at_vjp(&bar->bodies[body].twist, velocity_bar, &bar->at->motion.twists[body],
                              tn_sensing_arm(bar->at, body, point));
}

/* Returns point_bar. */
static tn_vec3_bar acceleration_vjp(const tn_sensing_bar *bar, tn_vec3_bar acceleration_bar, int body,
                                    tn_vec3 point) {
    if (!tn_senses_acceleration(bar->at, body)) return (tn_vec3_bar){0};
    const tn_motion *motion = &bar->at->motion;
    const tn_vec3 arm = tn_sensing_arm(bar->at, body, point);
    tn_vec3_bar velocity_bar = {0};
    tn_cross_vjp(&bar->bodies[body].twist.angular, &velocity_bar, acceleration_bar,
                 motion->twists[body].angular, tn_velocity_at(&motion->twists[body], arm));
    return tn_bar_add(tn_velocity_at_vjp(&bar->bodies[body].acceleration, acceleration_bar,
                                         &motion->accelerations[body], arm),
                      tn_sensed_velocity_vjp(bar, velocity_bar, body, point));
}

void tn_sense_frame_vjp(const tn_sensing_bar *bar, tn_vec3_bar vector_bar, const tn_sensor *sensor) {
    const tn_sensed_frame own = tn_sensed_frame_of(bar->at->kinematics, sensor->object);
    const int reference_body = tn_sensed_frame_of(bar->at->kinematics, sensor->reference).body;
    const tn_vec3 point = own.pose.pos;
    tn_pose_bar *own_bar = tn_sensed_pose_bar(bar, sensor->object);
    switch (sensor->type) {
    case TN_SENSOR_FRAME_POS:
        tn_bar_accumulate(&own_bar->pos, vector_bar);
        tn_bar_deduct(&tn_sensed_pose_bar(bar, sensor->reference)->pos, vector_bar);
        break;
    case TN_SENSOR_VELOCIMETER:
    case TN_SENSOR_FRAME_LINVEL:
        tn_bar_accumulate(&own_bar->pos, tn_sensed_velocity_vjp(bar, vector_bar, own.body, point));
        tn_bar_accumulate(&own_bar->pos,
                          tn_sensed_velocity_vjp(bar, tn_bar_scale(-1, vector_bar), reference_body, point));
        break;
    case TN_SENSOR_GYRO:
    case TN_SENSOR_FRAME_ANGVEL:
        tn_bar_accumulate(&bar->bodies[own.body].twist.angular, vector_bar);
        tn_bar_deduct(&bar->bodies[reference_body].twist.angular, vector_bar);
        break;
    case TN_SENSOR_ACCELEROMETER:
    case TN_SENSOR_FRAME_LINACC:
        tn_bar_accumulate(&own_bar->pos, acceleration_vjp(bar, vector_bar, own.body, point));
        break;
    case TN_SENSOR_FRAME_ANGACC:
        if (tn_senses_acceleration(bar->at, own.body))
            tn_bar_accumulate(&bar->bodies[own.body].acceleration.angular, vector_bar);
        break;
    default: tn_fixed_direction_vjp(own_bar, vector_bar, tn_sense_frame(bar->at, sensor));
    }
}

/* A turn d of the object relative to the reference, in the reference's axes, adds (0, d / 2) q. */
void tn_sense_orientation_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor,
                              int component) {
    double picked[4] = {0};
    picked[component] = 0.5;
    const tn_quat q = tn_sense_orientation(bar->at, sensor);
    const tn_vec3 slope = tn_quat_product(tn_quat_load(picked), tn_quat_conjugate(q)).v;
    const tn_pose reference = tn_sensed_frame_of(bar->at->kinematics, sensor->reference).pose;
    const tn_vec3_bar turn_bar = tn_bar_along(value_bar, tn_apply(&reference.rot, slope));
    tn_bar_accumulate(&tn_sensed_pose_bar(bar, sensor->object)->turn, turn_bar);
    tn_bar_deduct(&tn_sensed_pose_bar(bar, sensor->reference)->turn, turn_bar);
}
