/* The adjoints of devices. At the very bound of anything, a value is differentiated on the inside. */
#ifndef TN_ADJOINT_DYNAMICS_DEVICE_H
#define TN_ADJOINT_DYNAMICS_DEVICE_H

#include "adjoint/dynamics/activation.h"
#include "adjoint/dynamics/forces.h"
#include "dynamics/device.h"

/* What a step's new activations owe. `act` goes from after the step to before it; the others are added to. */
typedef struct {
    const tn_model_bar *model_bar;
    tn_bar *act, *rates;
    tn_effort_bar *efforts;
} tn_advance_bar;

typedef struct {
    /* Takes the effort's gain, the losses and the rates of its activations. */
    void (*evaluate)(const tn_forces_bar *bar, int index);
    void (*advance)(const tn_advance_bar *bar, const tn_forces *forces, int index, const tn_real *rates);
} tn_device_adjoint;

extern const tn_device_adjoint tn_pid_adjoint, tn_dc_motor_adjoint, tn_orientation_adjoint;

static inline const tn_device_adjoint *tn_device_adjoint_of(const tn_actuator *actuator) {
    if (actuator->gain_type == TN_GAIN_PID) return &tn_pid_adjoint;
    return actuator->gain_type == TN_GAIN_DC_MOTOR ? &tn_dc_motor_adjoint : &tn_orientation_adjoint;
}

static inline void tn_device_control_vjp(const tn_forces_bar *bar, const tn_actuator *actuator, int k,
                                         tn_bar command_bar) {
    const tn_device_control control = tn_device_control_of(bar->forces, actuator, k);
    bar->ctrl[actuator->first_ctrl + k] +=
        control.range ? tn_limited_vjp(bar->model_bar, command_bar, control.given, true, control.range)
                      : command_bar;
}

/* Returns value_bar. */
static inline tn_bar tn_bounded_vjp(tn_bar *bound_bar, tn_bar result_bar, tn_real value, tn_real bound) {
    const tn_mask held = tn_exceeds(value, bound);
    *bound_bar += tn_bar_where(held, tn_bar_select(value > 0, result_bar, -result_bar));
    return tn_bar_where(tn_not(held), result_bar);
}

/* For a device whose every activation takes tn_next_activation. */
static inline void tn_next_activations_vjp(const tn_advance_bar *bar, const tn_forces *forces, int index,
                                           const tn_real *rates) {
    const tn_actuator *actuator = &bar->model_bar->model->actuators[index];
    for (int i = actuator->act; i < actuator->act + actuator->act_count; i++)
        bar->act[i] = tn_next_activation_vjp(bar->model_bar, &bar->rates[i], bar->act[i], actuator,
                                             forces->act[i], rates[i]);
}

#endif
