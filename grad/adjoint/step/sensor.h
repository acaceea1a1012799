/* The adjoint of one sensor's numbers. */
#ifndef TN_ADJOINT_STEP_SENSOR_H
#define TN_ADJOINT_STEP_SENSOR_H

#include "adjoint/dynamics/forces.h"
#include "adjoint/dynamics/inverse.h"
#include "adjoint/solver/solve.h"
#include "step/sensor.h"

/* Each part is there if its namesake in `at` is. */
typedef struct {
    const tn_sensing *at;
    tn_bar *state; /* A tangent. */
    const tn_kinematics_bar *kinematics;
    const tn_forces_bar *forces;
    tn_body_motion_bar *bodies; /* Of at->motion. */
    tn_load_bar loads;
} tn_sensing_bar;

void tn_sense_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor, int component);
/* For the number qpos[index]. */
void tn_qpos_entry_vjp(const tn_sensing_bar *bar, tn_bar value_bar, int index);

#endif
