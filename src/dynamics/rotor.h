/* The damping and armature of joints and tendons: their own, and their actuators' as reflected through the
 * gear. As in MuJoCo, the factor is the square of the gear's first entry, on every dof of the joint. */
#ifndef TN_DYNAMICS_ROTOR_H
#define TN_DYNAMICS_ROTOR_H

#include "model/model.h"

void tn_derive_rotors(tn_model *model);

/* The totals of a joint or a tendon, which lie as those of a tn_rotor do. */
enum { TN_ROTOR_NUMBERS = sizeof(tn_rotor) / sizeof(double) };
static inline double *tn_total_rotor(const tn_model *model, const tn_actuator *actuator) {
    return actuator->transmission == TN_DRIVE_TENDON ? &model->tendons[actuator->tendon].damping
                                                     : &model->joints[actuator->joint].damping;
}

#endif
