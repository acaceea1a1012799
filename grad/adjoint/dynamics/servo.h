/* The adjoint of what follows from the actuators' parameters. */
#ifndef TN_ADJOINT_DYNAMICS_SERVO_H
#define TN_ADJOINT_DYNAMICS_SERVO_H

#include "adjoint/dynamics/tendon.h"
#include "dynamics/servo.h"

/* Takes the gain and the bias to the parameters, the inverse weight and the unit acceleration. */
void tn_derive_actuator_vjp(const tn_model_bar *model_bar, const tn_actuator *actuator);
/* Takes those last two to the transmission. Unless it returns false, they also owe forces_bar' M response,
 * and it has written those two arrays of length nv. */
bool tn_actuator_weight_vjp(const tn_model_bar *model_bar, const tn_tendon_path_bar *path_bar,
                            tn_bar *forces_bar, double *response, const tn_reference_pose *reference,
                            int index);

#endif
