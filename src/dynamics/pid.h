/* The controller of <pid> and of <dcmotor>:
 *
 *     force = kp (position - length) + kv (velocity - length') + ki integral + feedforward
 *
 * A setpoint without a control is 0. The first setpoint may follow its control at a bounded rate, and the
 * integral of the position's error stops growing at its bound. */
#ifndef TN_DYNAMICS_PID_H
#define TN_DYNAMICS_PID_H

#include "dynamics/device.h"

typedef struct {
    tn_real setpoints[TN_SETPOINT_COUNT];
    tn_real lag; /* Of the slewed setpoint behind its control. */
    tn_real slew_rate;
    tn_aim lag_aim,
        aim;          /* Where the position is periodic, these take whole turns off the lag and the error. */
    tn_real error;    /* Of the position. */
    tn_mask winds;    /* The integral grows by the error. */
    tn_real integral; /* That the force uses. */
    tn_real force;
} tn_pid;

tn_pid tn_pid_of(const tn_forces *forces, int index);
/* Set the rates of its two states. */
void tn_set_pid_rates(const tn_forces *forces, const tn_actuator *actuator, const tn_pid *pid);
tn_real tn_pid_margin(const tn_forces *forces, const tn_actuator *actuator, const tn_pid *pid);

static inline tn_setpoint tn_first_setpoint(const tn_actuator *actuator) {
    return (tn_setpoint)__builtin_ctz(actuator->setpoints);
}
/* A DC motor's actearly is about its current alone. */
static inline bool tn_integrates_early(const tn_actuator *actuator) {
    return actuator->act_early && actuator->gain_type == TN_GAIN_PID;
}

#endif
