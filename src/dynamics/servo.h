/* The bias of actuators, which for a servo follows from its gain and perhaps from the inertia that it moves.
 */
#ifndef TN_DYNAMICS_SERVO_H
#define TN_DYNAMICS_SERVO_H

#include "dynamics/constants.h"

/* A dof whose squared moment is smaller adds nothing to the felt inertia. */
#define TN_LEAST_SQUARED_MOMENT 1e-15

/* MuJoCo's estimate: the sum of M_ii / moment_i^2 at the reference pose. */
double tn_felt_inertia(const tn_reference_pose *reference, int actuator);
void tn_derive_servos(tn_model *model, const tn_reference_pose *reference);

#endif
