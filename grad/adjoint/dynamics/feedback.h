/* The adjoint of an actuator's damping and stiffness. Each adds to the adjoint of its effort. */
#ifndef TN_ADJOINT_DYNAMICS_FEEDBACK_H
#define TN_ADJOINT_DYNAMICS_FEEDBACK_H

#include "adjoint/dynamics/forces.h"
#include "dynamics/feedback.h"

void tn_actuator_damping_vjp(const tn_forces_bar *bar, int index, tn_bar damping_bar);
void tn_actuator_stiffness_vjp(const tn_forces_bar *bar, int index, tn_bar stiffness_bar);

#endif
