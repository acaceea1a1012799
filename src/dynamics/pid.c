#include "dynamics/pid.h"

/* As in MuJoCo, a DC motor's position is never periodic. */
static tn_aim aim_from(const tn_model *model, const tn_actuator *actuator, tn_real target, tn_real start) {
    return actuator->gain_type == TN_GAIN_PID ? tn_nearest_copy(model, actuator, target, start)
                                              : (tn_aim){.target = target};
}

static void slew(tn_pid *pid, const tn_forces *forces, const tn_actuator *actuator) {
    const tn_model *model = forces->kinematics->model;
    const tn_real before = forces->act[tn_state_entry(actuator, TN_STATE_SLEW)];
    tn_real *setpoint = &pid->setpoints[tn_first_setpoint(actuator)];
    pid->lag_aim = aim_from(model, actuator, *setpoint, before);
    pid->lag = pid->lag_aim.target - before;
    const tn_real step = tn_bounded(pid->lag, actuator->pid.slew_rate * model->timestep);
    pid->slew_rate = step / model->timestep;
    *setpoint = before + step;
}

static void integrate(tn_pid *pid, const tn_forces *forces, const tn_actuator *actuator) {
    const tn_real integral = forces->act[tn_state_entry(actuator, TN_STATE_INTEGRAL)],
                  most = actuator->pid.most_integral;
    pid->winds = tn_not((most > 0) & (tn_abs(integral) >= most) & (integral * pid->error > 0));
    pid->integral = tn_integrates_early(actuator)
                        ? tn_next_activation(forces->kinematics->model, actuator, integral,
                                             tn_select(pid->winds, pid->error, 0))
                        : integral;
}

/* The gains kp and kv are those of the derived bias. */
tn_pid tn_pid_of(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_real length = forces->transmissions[index].length, *bias = actuator->bias;
    tn_pid pid = {0};
    for (int kind = 0, k = 0; kind < TN_SETPOINT_COUNT; kind++)
        if (tn_has_member(actuator->setpoints, kind))
            pid.setpoints[kind] = tn_device_control_of(forces, actuator, k++).command;
    if (tn_has_member(actuator->states, TN_STATE_SLEW)) slew(&pid, forces, actuator);
    pid.aim = aim_from(model, actuator, pid.setpoints[TN_SET_POSITION], length);
    pid.error = pid.aim.target - length;
    if (tn_has_member(actuator->states, TN_STATE_INTEGRAL)) integrate(&pid, forces, actuator);
    pid.force = bias[0] - bias[1] * pid.error -
                bias[2] * (pid.setpoints[TN_SET_VELOCITY] - forces->efforts[index].velocity) +
                actuator->pid.ki * pid.integral + pid.setpoints[TN_SET_FORCE];
    return pid;
}

void tn_set_pid_rates(const tn_forces *forces, const tn_actuator *actuator, const tn_pid *pid) {
    if (tn_has_member(actuator->states, TN_STATE_SLEW))
        forces->act_rates[tn_state_entry(actuator, TN_STATE_SLEW)] = pid->slew_rate;
    if (tn_has_member(actuator->states, TN_STATE_INTEGRAL))
        forces->act_rates[tn_state_entry(actuator, TN_STATE_INTEGRAL)] = tn_select(pid->winds, pid->error, 0);
}

tn_real tn_pid_margin(const tn_forces *forces, const tn_actuator *actuator, const tn_pid *pid) {
    const tn_model *model = forces->kinematics->model;
    tn_real margin = tn_splat(1);
    if (tn_has_member(actuator->states, TN_STATE_SLEW))
        margin = tn_bound_margin(pid->lag, actuator->pid.slew_rate * model->timestep);
    if (!tn_has_member(actuator->states, TN_STATE_INTEGRAL)) return margin;
    const tn_real integral = forces->act[tn_state_entry(actuator, TN_STATE_INTEGRAL)],
                  most = actuator->pid.most_integral;
    /* A DC motor also clamps its integral. In a step of one stage, that hides the stop of its growth. */
    if (actuator->gain_type == TN_GAIN_DC_MOTOR) {
        margin = tn_min(tn_bound_margin(integral + model->timestep * pid->error, most), margin);
        if (model->integrator != TN_RK4 || tn_law_of(model)->conserving) return margin;
    }
    margin = tn_min(tn_bound_margin(integral, most), margin);
    return tn_min(tn_select(tn_exceeds(integral, most), tn_abs(pid->error), 1), margin);
}

static void evaluate(const tn_forces *forces, int index) {
    const tn_actuator *actuator = &forces->kinematics->model->actuators[index];
    const tn_pid pid = tn_pid_of(forces, index);
    tn_set_pid_rates(forces, actuator, &pid);
    forces->efforts[index].gain = (tn_actuator_term){pid.force, {actuator->bias[1], actuator->bias[2]}};
}

static void advance(const tn_forces *forces, int index, const tn_real *rates, tn_real *next_act) {
    const tn_model *model = forces->kinematics->model;
    const tn_actuator *actuator = &model->actuators[index];
    for (int i = actuator->act; i < actuator->act + actuator->act_count; i++)
        next_act[i] = tn_next_activation(model, actuator, forces->act[i], rates[i]);
}

static tn_real margin(const tn_forces *forces, int index) {
    const tn_pid pid = tn_pid_of(forces, index);
    return tn_pid_margin(forces, &forces->kinematics->model->actuators[index], &pid);
}

const tn_device tn_pid_device = {evaluate, advance, margin};
