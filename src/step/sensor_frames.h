/* Sensors that measure a frame: its pose, velocity or acceleration, in the world's axes or another frame's.
 */
#ifndef TN_STEP_SENSOR_FRAMES_H
#define TN_STEP_SENSOR_FRAMES_H

#include "step/sensor.h"

/* A frame that is fixed in a body. */
typedef struct {
    int body;
    tn_pose pose;
    tn_quat in_body;
} tn_sensed_frame;

/* No object stands for the world's frame. */
tn_sensed_frame tn_sensed_frame_of(const tn_kinematics *kinematics, tn_object object);

static inline tn_quat tn_sensed_orientation(const tn_kinematics *kinematics, const tn_sensed_frame *frame) {
    return tn_quat_product(kinematics->orientations[frame->body], frame->in_body);
}

/* The frame in whose axes a sensor answers. */
static inline tn_object tn_sensor_axes(const tn_sensor *sensor) {
    const bool on_board = sensor->type == TN_SENSOR_GYRO || sensor->type == TN_SENSOR_VELOCIMETER ||
                          sensor->type == TN_SENSOR_ACCELEROMETER || sensor->type == TN_SENSOR_FORCE ||
                          sensor->type == TN_SENSOR_TORQUE || sensor->type == TN_SENSOR_MAGNETOMETER;
    return on_board ? sensor->object : sensor->reference;
}

/* Of a body's point, in the world's axes. */
static inline tn_vec3 tn_sensed_velocity(const tn_sensing *at, int body, tn_vec3 point) {
    return tn_velocity_at(&at->motion.twists[body], tn_sensing_arm(at, body, point));
}

/* A geom or a site, as a geom in the world. */
typedef struct {
    tn_object object;
    tn_geom geom;
    tn_pose pose;
} tn_placed_shape;

tn_placed_shape tn_placed_shape_of(const tn_kinematics *kinematics, tn_object object);

/* Whether a ray from a point meets the shape of a site. */
bool tn_site_meets_ray(const tn_sensing *at, int site, tn_vec3 start, tn_vec3 direction);
static inline bool tn_site_holds(const tn_sensing *at, int site, tn_vec3 point) {
    return tn_site_meets_ray(at, site, point, tn_vec3_zero());
}

/* What a frame sensor, a gyro, a velocimeter or an accelerometer measures, in the world's axes. */
tn_vec3 tn_sense_frame(const tn_sensing *at, const tn_sensor *sensor);
/* The orientation of the sensor's object in its reference. */
tn_quat tn_sense_orientation(const tn_sensing *at, const tn_sensor *sensor);

#endif
