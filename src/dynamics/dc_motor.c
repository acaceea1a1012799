#include "dynamics/dc_motor.h"

#include "math/sincos.h"

static void set_steady_current(tn_winding *w, const tn_actuator *actuator, const tn_pid *pid,
                               tn_real velocity) {
    const tn_dc_motor *motor = &actuator->motor;
    const tn_real constant = motor->constant;
    if (actuator->servo == TN_SERVO_POSITION) {
        w->drive = motor->resistance / constant * pid->force + constant * velocity;
        w->regulates = tn_not(tn_exceeds(w->drive, motor->most_voltage));
    }
    w->steady =
        (tn_bounded(w->drive, motor->most_voltage) + pid->setpoints[TN_SET_VOLTAGE] - constant * velocity) /
        w->resistance;
    w->partials[0] = tn_select(w->regulates, motor->resistance * actuator->bias[1], 0) / w->resistance;
    w->partials[1] =
        tn_select(w->regulates, motor->resistance * actuator->bias[2], -constant * constant) / w->resistance;
}

tn_winding tn_winding_of(const tn_forces *forces, int index, const tn_pid *pid) {
    const tn_model *model = forces->kinematics->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_dc_motor *motor = &actuator->motor;
    tn_winding w = {.resistance = motor->resistance, .response = tn_splat(1)};
    if (tn_has_member(actuator->states, TN_STATE_HEAT)) {
        w.warming = forces->act[tn_state_entry(actuator, TN_STATE_HEAT)] + motor->thermal.ambient -
                    motor->thermal.reference;
        w.resistance =
            tn_max(motor->resistance * (1 + motor->thermal.coefficient * w.warming), TN_LEAST_MOTOR_VALUE);
    }
    set_steady_current(&w, actuator, pid, forces->efforts[index].velocity);
    w.present = w.current = w.steady;
    if (!tn_has_member(actuator->states, TN_STATE_CURRENT)) return w;
    w.present = forces->act[tn_state_entry(actuator, TN_STATE_CURRENT)];
    w.rate = (w.steady - w.present) / motor->electrical_time;
    w.span = tn_decay_span(1 / motor->electrical_time, model->timestep);
    w.current = w.present + tn_bounded(w.rate, motor->most_current_rate) * w.span;
    w.response = tn_select(tn_exceeds(w.rate, motor->most_current_rate), 0, w.span / motor->electrical_time);
    return w;
}

tn_bristle tn_bristle_of(const tn_forces *forces, int index) {
    const tn_actuator *actuator = &forces->kinematics->model->actuators[index];
    const tn_dc_motor *motor = &actuator->motor;
    const tn_real velocity = forces->efforts[index].velocity;
    tn_bristle b = {.ratio = velocity / tn_max(motor->lugre.stribeck, TN_LEAST_MOTOR_VALUE),
                    .deflection = forces->act[tn_state_entry(actuator, TN_STATE_BRISTLE)]};
    b.grip = tn_each(exp, -b.ratio * b.ratio);
    b.level = tn_max(motor->lugre.coulomb + (motor->lugre.stiction - motor->lugre.coulomb) * b.grip,
                     TN_LEAST_MOTOR_VALUE);
    b.decay = motor->lugre.stiffness * tn_abs(velocity) / b.level;
    b.rate = velocity - b.decay * b.deflection;
    return b;
}

/* As in MuJoCo, the partial by the velocity leaves out the bristle's decay. */
static void set_losses(const tn_forces *forces, int index) {
    const tn_actuator *actuator = &forces->kinematics->model->actuators[index];
    const tn_dc_motor *motor = &actuator->motor;
    const tn_sincos cog =
        tn_sincos_of(motor->cogging.poles * forces->transmissions[index].length + motor->cogging.phase);
    tn_actuator_term *loss = &forces->losses[index];
    *loss = (tn_actuator_term){motor->cogging.amplitude * cog.sin,
                               {motor->cogging.amplitude * motor->cogging.poles * cog.cos, tn_splat(0)}};
    if (!tn_has_member(actuator->states, TN_STATE_BRISTLE)) return;
    const tn_bristle bristle = tn_bristle_of(forces, index);
    forces->act_rates[tn_state_entry(actuator, TN_STATE_BRISTLE)] = bristle.rate;
    loss->value -= motor->lugre.stiffness * bristle.deflection + motor->lugre.damping * bristle.rate;
    loss->partials[1] = -motor->lugre.damping;
}

static void evaluate(const tn_forces *forces, int index) {
    const tn_actuator *actuator = &forces->kinematics->model->actuators[index];
    const tn_dc_motor *motor = &actuator->motor;
    const tn_pid pid = tn_pid_of(forces, index);
    const tn_winding w = tn_winding_of(forces, index, &pid);
    tn_set_pid_rates(forces, actuator, &pid);
    if (tn_has_member(actuator->states, TN_STATE_HEAT)) {
        const int i = tn_state_entry(actuator, TN_STATE_HEAT);
        forces->act_rates[i] =
            (w.resistance * w.present * w.present - forces->act[i] / motor->thermal.resistance) /
            motor->thermal.capacitance;
    }
    if (tn_has_member(actuator->states, TN_STATE_CURRENT))
        forces->act_rates[tn_state_entry(actuator, TN_STATE_CURRENT)] =
            tn_bounded(w.rate, motor->most_current_rate);
    forces->efforts[index].gain = (tn_actuator_term){
        motor->constant * w.current, {w.response * w.partials[0], w.response * w.partials[1]}};
    set_losses(forces, index);
}

/* Under every integrator, the bristle moves exactly as it would at the step's starting velocity. As in
 * MuJoCo, it does so even while the actuator's group is disabled. */
static void advance(const tn_forces *forces, int index, const tn_real *rates, tn_real *next_act) {
    const tn_model *model = forces->kinematics->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_real h = model->timestep, *act = forces->act;
    for (int i = actuator->act; i < actuator->act + actuator->act_count; i++)
        next_act[i] = act[i] + h * rates[i];
    if (tn_has_member(actuator->states, TN_STATE_INTEGRAL)) {
        const int i = tn_state_entry(actuator, TN_STATE_INTEGRAL);
        next_act[i] = tn_bounded(next_act[i], actuator->pid.most_integral);
    }
    if (tn_has_member(actuator->states, TN_STATE_BRISTLE)) {
        const tn_bristle bristle = tn_bristle_of(forces, index);
        next_act[tn_state_entry(actuator, TN_STATE_BRISTLE)] =
            bristle.deflection + bristle.rate * tn_decay_span(bristle.decay, h);
    }
    if (tn_has_member(actuator->states, TN_STATE_CURRENT)) {
        const int i = tn_state_entry(actuator, TN_STATE_CURRENT);
        next_act[i] = act[i] + rates[i] * tn_decay_span(1 / actuator->motor.electrical_time, h);
    }
}

static tn_real margin(const tn_forces *forces, int index) {
    const tn_actuator *actuator = &forces->kinematics->model->actuators[index];
    const tn_pid pid = tn_pid_of(forces, index);
    const tn_winding w = tn_winding_of(forces, index, &pid);
    const tn_real least = tn_min(tn_min(tn_bound_margin(w.drive, actuator->motor.most_voltage),
                                        tn_bound_margin(w.rate, actuator->motor.most_current_rate)),
                                 tn_pid_margin(forces, actuator, &pid));
    if (!tn_has_member(actuator->states, TN_STATE_BRISTLE)) return least;
    return tn_min(tn_abs(forces->efforts[index].velocity), least);
}

const tn_device tn_dc_motor_device = {evaluate, advance, margin};
