#include "adjoint/dynamics/pid.h"

/* Returns error_bar. */
static tn_bar integrate_vjp(const tn_forces_bar *bar, const tn_actuator *actuator, const tn_pid *pid,
                            tn_bar integral_bar) {
    const int i = tn_state_entry(actuator, TN_STATE_INTEGRAL);
    tn_bar rate_bar = bar->act_rates[i];
    bar->act[i] += tn_integrates_early(actuator)
                       ? tn_next_activation_vjp(bar->model_bar, &rate_bar, integral_bar, actuator,
                                                bar->forces->act[i], bar->forces->act_rates[i])
                       : integral_bar;
    return tn_bar_where(pid->winds, rate_bar);
}

/* Returns command_bar. */
static tn_bar slew_vjp(const tn_forces_bar *bar, const tn_actuator *actuator, const tn_pid *pid,
                       tn_bar setpoint_bar) {
    const int i = tn_state_entry(actuator, TN_STATE_SLEW);
    const tn_real *h = &bar->model_bar->model->timestep, *most = &actuator->pid.slew_rate;
    const tn_bar through_rate = bar->act_rates[i] / *h;
    tn_bar bound_bar = {0};
    const tn_bar lag_bar = tn_bounded_vjp(&bound_bar, setpoint_bar + through_rate, pid->lag, *most * *h);
    *tn_field_bar(bar->model_bar, most) += *h * bound_bar;
    *tn_field_bar(bar->model_bar, h) += *most * bound_bar - pid->slew_rate * through_rate;
    bar->act[i] += setpoint_bar - lag_bar;
    tn_nearest_aim_vjp(bar->model_bar, lag_bar, &pid->lag_aim);
    return lag_bar;
}

void tn_pid_vjp(const tn_forces_bar *bar, int index, const tn_pid *pid, tn_bar force_bar,
                tn_bar voltage_bar) {
    const tn_actuator *actuator = &bar->model_bar->model->actuators[index];
    tn_bar *bias_bar = tn_field_bar(bar->model_bar, actuator->bias);
    bias_bar[0] += force_bar;
    bias_bar[1] -= pid->error * force_bar;
    bias_bar[2] -= (pid->setpoints[TN_SET_VELOCITY] - bar->forces->efforts[index].velocity) * force_bar;
    *tn_field_bar(bar->model_bar, &actuator->pid.ki) += pid->integral * force_bar;
    tn_bar error_bar = -actuator->bias[1] * force_bar;
    if (tn_has_member(actuator->states, TN_STATE_INTEGRAL))
        error_bar += integrate_vjp(bar, actuator, pid, actuator->pid.ki * force_bar);
    tn_nearest_aim_vjp(bar->model_bar, error_bar, &pid->aim);
    tn_bar setpoints_bar[TN_SETPOINT_COUNT] = {error_bar, -actuator->bias[2] * force_bar, force_bar,
                                               voltage_bar};
    bar->transmissions[index].length -= error_bar;
    bar->efforts[index].velocity -= setpoints_bar[TN_SET_VELOCITY];
    if (tn_has_member(actuator->states, TN_STATE_SLEW)) {
        tn_bar *first_bar = &setpoints_bar[tn_first_setpoint(actuator)];
        *first_bar = slew_vjp(bar, actuator, pid, *first_bar);
    }
    for (int kind = 0, k = 0; kind < TN_SETPOINT_COUNT; kind++)
        if (tn_has_member(actuator->setpoints, kind))
            tn_device_control_vjp(bar, actuator, k++, setpoints_bar[kind]);
}

static void evaluate_vjp(const tn_forces_bar *bar, int index) {
    const tn_actuator_term_bar *gain_bar = &bar->efforts[index].gain;
    const tn_pid pid = tn_pid_of(bar->forces, index);
    tn_bar *bias_bar = tn_field_bar(bar->model_bar, bar->model_bar->model->actuators[index].bias);
    for (int k = 0; k < 2; k++) bias_bar[1 + k] += gain_bar->partials[k];
    tn_pid_vjp(bar, index, &pid, gain_bar->value, (tn_bar){0});
}

const tn_device_adjoint tn_pid_adjoint = {evaluate_vjp, tn_next_activations_vjp};
