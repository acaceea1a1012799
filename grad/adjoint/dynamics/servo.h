/* The adjoint of the actuators' derived bias. */
#ifndef TN_ADJOINT_DYNAMICS_SERVO_H
#define TN_ADJOINT_DYNAMICS_SERVO_H

#include "adjoint/dynamics/tendon.h"
#include "dynamics/servo.h"

/* Adds to the reference pose's diagonal_bar[nv] and transmissions. */
void tn_derive_servos_vjp(const tn_model_bar *model_bar, tn_bar *diagonal_bar,
                          const tn_tendon_path_bar *transmissions_bar, const tn_reference_pose *reference);

#endif
