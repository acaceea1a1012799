/* The adjoint of the sensors that measure a frame. */
#ifndef TN_ADJOINT_STEP_SENSOR_FRAMES_H
#define TN_ADJOINT_STEP_SENSOR_FRAMES_H

#include "adjoint/step/sensor.h"
#include "step/sensor_frames.h"

tn_pose_bar *tn_sensed_pose_bar(const tn_sensing_bar *bar, tn_object object);
/* Take bar->cameras to their bodies. */
void tn_cameras_vjp(const tn_sensing_bar *bar);
/* Returns point_bar. */
tn_vec3_bar tn_sensed_velocity_vjp(const tn_sensing_bar *bar, tn_vec3_bar velocity_bar, int body,
                                   tn_vec3 point);
void tn_sense_frame_vjp(const tn_sensing_bar *bar, tn_vec3_bar vector_bar, const tn_sensor *sensor);
/* For one of the quaternion's four numbers. */
void tn_sense_orientation_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor,
                              int component);

#endif
