/* The adjoint of one sensor's numbers. */
#ifndef TN_ADJOINT_STEP_SENSOR_H
#define TN_ADJOINT_STEP_SENSOR_H

#include "adjoint/dynamics/forces.h"
#include "adjoint/dynamics/inverse.h"
#include "adjoint/solver/solve.h"
#include "step/sensor.h"

typedef struct tn_sensed_contact_bar tn_sensed_contact_bar; /* adjoint/step/sensed_contacts.h */

/* Each part is there if its namesake in `at` is. */
typedef struct {
    const tn_sensing *at;
    const tn_model_bar *model_bar;
    tn_bar *state; /* A tangent. */
    const tn_kinematics_bar *kinematics;
    tn_pose_bar *cameras; /* With the kinematics. */
    const tn_forces_bar *forces;
    tn_body_motion_bar *bodies; /* Of at->motion. */
    tn_bar *qacc;               /* Likewise, with a solve. */
    tn_load_bar loads;
    tn_sensed_contact_bar *contacts;
} tn_sensing_bar;

void tn_sense_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor, int component);
/* For the number qpos[index]. */
void tn_qpos_entry_vjp(const tn_sensing_bar *bar, tn_bar value_bar, int index);

#endif
