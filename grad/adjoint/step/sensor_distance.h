/* The adjoint of a signed distance, with the nearest features held fixed. */
#ifndef TN_ADJOINT_STEP_SENSOR_DISTANCE_H
#define TN_ADJOINT_STEP_SENSOR_DISTANCE_H

#include "adjoint/step/sensor.h"
#include "step/sensor_distance.h"

typedef struct {
    tn_bar distance;
    tn_vec3_bar ends[2], normal;
} tn_clearance_bar;

/* Add to the poses and sizes of the two shapes. The caller flags a kink. */
void tn_clearance_vjp(const tn_kinematics_bar *bar, const tn_clearance_bar *clearance_bar,
                      const tn_clearance *clearance);
void tn_sense_clearance_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor,
                            int component);

#endif
