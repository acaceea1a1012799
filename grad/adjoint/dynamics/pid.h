/* The adjoint of the controller. */
#ifndef TN_ADJOINT_DYNAMICS_PID_H
#define TN_ADJOINT_DYNAMICS_PID_H

#include "adjoint/dynamics/device.h"
#include "dynamics/pid.h"

/* Takes its force, its voltage setpoint and the rates of its states. */
void tn_pid_vjp(const tn_forces_bar *bar, int index, const tn_pid *pid, tn_bar force_bar, tn_bar voltage_bar);

#endif
