/* The adjoint of a DC motor. At rest, its bristle is differentiated towards positive velocities. */
#include "dynamics/dc_motor.h"

#include "adjoint/dynamics/pid.h"
#include "math/sincos.h"

#define FIELD_BAR(field) (*tn_field_bar(model_bar, &(field)))

/* With e = exp(-decay h):  d span = e dh + (h e - span) / decay d decay. Returns decay_bar. */
static tn_bar decay_span_vjp(const tn_model_bar *model_bar, tn_bar span_bar, tn_real decay, tn_real span) {
    const tn_real h = model_bar->model->timestep, x = decay * h, left = 1 - decay * span;
    /* The closed form cancels for small x. */
    const tn_real series = -h * h * (0.5 - x * (1.0 / 3 - x * (1.0 / 8 - x / 30)));
    FIELD_BAR(model_bar->model->timestep) += left * span_bar;
    return tn_select(x > 1e-3, (h * left - span) / decay, series) * span_bar;
}

static void electrical_span_vjp(const tn_model_bar *model_bar, const tn_dc_motor *motor, tn_bar span_bar,
                                tn_real span) {
    const tn_real decay = 1 / motor->electrical_time;
    const tn_bar decay_bar = decay_span_vjp(model_bar, span_bar, decay, span);
    FIELD_BAR(motor->electrical_time) -= decay * decay * decay_bar;
}

/* Adds to the deflection's adjoint, and returns velocity_bar. */
static tn_bar bristle_vjp(const tn_model_bar *model_bar, tn_bar *deflection_bar, const tn_dc_motor *motor,
                          const tn_bristle *b, tn_real velocity, tn_bar rate_bar, tn_bar decay_bar) {
    *deflection_bar -= b->decay * rate_bar;
    decay_bar -= b->deflection * rate_bar;
    const tn_bar level_bar = tn_bar_where(b->level > TN_LEAST_MOTOR_VALUE, -b->decay / b->level * decay_bar);
    const tn_real stribeck = tn_max(motor->lugre.stribeck, TN_LEAST_MOTOR_VALUE);
    const tn_bar speed_bar =
        -2 * b->ratio * b->grip * (motor->lugre.stiction - motor->lugre.coulomb) / stribeck * level_bar;
    FIELD_BAR(motor->lugre.stiffness) += tn_abs(velocity) / b->level * decay_bar;
    FIELD_BAR(motor->lugre.coulomb) += (1 - b->grip) * level_bar;
    FIELD_BAR(motor->lugre.stiction) += b->grip * level_bar;
    FIELD_BAR(motor->lugre.stribeck) -= b->ratio * speed_bar;
    return rate_bar + speed_bar +
           tn_select(velocity < 0, -1, 1) * motor->lugre.stiffness / b->level * decay_bar;
}

static void losses_vjp(const tn_forces_bar *bar, int index) {
    const tn_model_bar *model_bar = bar->model_bar;
    const tn_actuator *actuator = &model_bar->model->actuators[index];
    const tn_dc_motor *motor = &actuator->motor;
    const tn_actuator_term_bar *loss_bar = &bar->losses[index];
    const tn_real length = bar->forces->transmissions[index].length, amplitude = motor->cogging.amplitude,
                  poles = motor->cogging.poles;
    const tn_sincos cog = tn_sincos_of(poles * length + motor->cogging.phase);
    const tn_bar angle_bar =
        amplitude * (cog.cos * loss_bar->value - poles * cog.sin * loss_bar->partials[0]);
    FIELD_BAR(motor->cogging.amplitude) +=
        cog.sin * loss_bar->value + poles * cog.cos * loss_bar->partials[0];
    FIELD_BAR(motor->cogging.poles) += length * angle_bar + amplitude * cog.cos * loss_bar->partials[0];
    FIELD_BAR(motor->cogging.phase) += angle_bar;
    bar->transmissions[index].length += poles * angle_bar;
    if (!tn_has_member(actuator->states, TN_STATE_BRISTLE)) return;
    const int i = tn_state_entry(actuator, TN_STATE_BRISTLE);
    const tn_bristle bristle = tn_bristle_of(bar->forces, index);
    FIELD_BAR(motor->lugre.stiffness) -= bristle.deflection * loss_bar->value;
    FIELD_BAR(motor->lugre.damping) -= bristle.rate * loss_bar->value + loss_bar->partials[1];
    bar->act[i] -= motor->lugre.stiffness * loss_bar->value;
    bar->efforts[index].velocity +=
        bristle_vjp(model_bar, &bar->act[i], motor, &bristle, bar->forces->efforts[index].velocity,
                    bar->act_rates[i] - motor->lugre.damping * loss_bar->value, (tn_bar){0});
}

typedef struct {
    tn_bar resistance, steady, partials[2], response, present, current;
} winding_bar;

static void heat_rate_vjp(const tn_forces_bar *bar, const tn_actuator *actuator, const tn_winding *w,
                          winding_bar *w_bar) {
    const tn_model_bar *model_bar = bar->model_bar;
    const tn_dc_motor *motor = &actuator->motor;
    const int i = tn_state_entry(actuator, TN_STATE_HEAT);
    const tn_bar power_bar = bar->act_rates[i] / motor->thermal.capacitance,
                 cooling_bar = power_bar / motor->thermal.resistance;
    FIELD_BAR(motor->thermal.capacitance) -= bar->forces->act_rates[i] * power_bar;
    FIELD_BAR(motor->thermal.resistance) += bar->forces->act[i] / motor->thermal.resistance * cooling_bar;
    bar->act[i] -= cooling_bar;
    w_bar->resistance += w->present * w->present * power_bar;
    w_bar->present += 2 * w->resistance * w->present * power_bar;
}

/* Takes the current, the present current and the response to the steady current. */
static void inductance_vjp(const tn_forces_bar *bar, const tn_actuator *actuator, const tn_winding *w,
                           winding_bar *w_bar) {
    const tn_model_bar *model_bar = bar->model_bar;
    const tn_dc_motor *motor = &actuator->motor;
    const int i = tn_state_entry(actuator, TN_STATE_CURRENT);
    const tn_real time = motor->electrical_time;
    const tn_bar rate_bar =
        tn_bounded_vjp(tn_field_bar(model_bar, &motor->most_current_rate),
                       bar->act_rates[i] + w->span * w_bar->current, w->rate, motor->most_current_rate);
    electrical_span_vjp(model_bar, motor,
                        bar->forces->act_rates[i] * w_bar->current + w->response / w->span * w_bar->response,
                        w->span);
    FIELD_BAR(motor->electrical_time) -= (w->rate * rate_bar + w->response * w_bar->response) / time;
    w_bar->steady = rate_bar / time;
    bar->act[i] += w_bar->current + w_bar->present - w_bar->steady;
}

/* Takes the steady current and its partials to the resistance, and to the controller. */
static void steady_current_vjp(const tn_forces_bar *bar, int index, const tn_pid *pid, const tn_winding *w,
                               winding_bar *w_bar) {
    const tn_model_bar *model_bar = bar->model_bar;
    const tn_actuator *actuator = &model_bar->model->actuators[index];
    const tn_dc_motor *motor = &actuator->motor;
    const tn_real constant = motor->constant, velocity = bar->forces->efforts[index].velocity;
    const tn_bar voltage_bar = w_bar->steady / w->resistance;
    tn_bar emf_bar = -voltage_bar, force_bar = {0};
    w_bar->resistance -= w->steady * voltage_bar;
    for (int k = 0; k < 2; k++) {
        const tn_bar top_bar = w_bar->partials[k] / w->resistance,
                     gain_bar = tn_bar_where(w->regulates, top_bar);
        w_bar->resistance -= w->partials[k] * top_bar;
        FIELD_BAR(motor->resistance) += actuator->bias[1 + k] * gain_bar;
        FIELD_BAR(actuator->bias[1 + k]) += motor->resistance * gain_bar;
        if (k == 1) FIELD_BAR(motor->constant) -= 2 * constant * (top_bar - gain_bar);
    }
    if (actuator->servo == TN_SERVO_POSITION) {
        const tn_bar drive_bar = tn_bounded_vjp(tn_field_bar(model_bar, &motor->most_voltage), voltage_bar,
                                                w->drive, motor->most_voltage);
        force_bar = motor->resistance / constant * drive_bar;
        emf_bar += drive_bar;
        FIELD_BAR(motor->resistance) += pid->force / constant * drive_bar;
        FIELD_BAR(motor->constant) -= pid->force / constant * force_bar;
    }
    FIELD_BAR(motor->constant) += velocity * emf_bar;
    bar->efforts[index].velocity += constant * emf_bar;
    tn_pid_vjp(bar, index, pid, force_bar, voltage_bar);
}

static void resistance_vjp(const tn_forces_bar *bar, const tn_actuator *actuator, const tn_winding *w,
                           tn_bar resistance_bar) {
    const tn_model_bar *model_bar = bar->model_bar;
    const tn_dc_motor *motor = &actuator->motor;
    resistance_bar = tn_bar_where(w->resistance > TN_LEAST_MOTOR_VALUE, resistance_bar);
    FIELD_BAR(motor->resistance) += w->resistance / motor->resistance * resistance_bar;
    if (!tn_has_member(actuator->states, TN_STATE_HEAT)) return;
    const tn_bar warming_bar = motor->resistance * motor->thermal.coefficient * resistance_bar;
    FIELD_BAR(motor->thermal.coefficient) += motor->resistance * w->warming * resistance_bar;
    FIELD_BAR(motor->thermal.ambient) += warming_bar;
    FIELD_BAR(motor->thermal.reference) -= warming_bar;
    bar->act[tn_state_entry(actuator, TN_STATE_HEAT)] += warming_bar;
}

static void evaluate_vjp(const tn_forces_bar *bar, int index) {
    const tn_model_bar *model_bar = bar->model_bar;
    const tn_actuator *actuator = &model_bar->model->actuators[index];
    const tn_actuator_term_bar *gain_bar = &bar->efforts[index].gain;
    const tn_pid pid = tn_pid_of(bar->forces, index);
    const tn_winding w = tn_winding_of(bar->forces, index, &pid);
    winding_bar w_bar = {.partials = {w.response * gain_bar->partials[0], w.response * gain_bar->partials[1]},
                         .response =
                             w.partials[0] * gain_bar->partials[0] + w.partials[1] * gain_bar->partials[1],
                         .current = actuator->motor.constant * gain_bar->value};
    FIELD_BAR(actuator->motor.constant) += w.current * gain_bar->value;
    losses_vjp(bar, index);
    if (tn_has_member(actuator->states, TN_STATE_HEAT)) heat_rate_vjp(bar, actuator, &w, &w_bar);
    if (tn_has_member(actuator->states, TN_STATE_CURRENT))
        inductance_vjp(bar, actuator, &w, &w_bar);
    else
        w_bar.steady = w_bar.current + w_bar.present;
    steady_current_vjp(bar, index, &pid, &w, &w_bar);
    resistance_vjp(bar, actuator, &w, w_bar.resistance);
}

static void advance_bristle_vjp(const tn_advance_bar *bar, const tn_forces *forces, int index) {
    const tn_model *model = bar->model_bar->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_bristle bristle = tn_bristle_of(forces, index);
    const tn_real span = tn_decay_span(bristle.decay, model->timestep);
    tn_bar *own_bar = &bar->act[tn_state_entry(actuator, TN_STATE_BRISTLE)];
    const tn_bar decay_bar = decay_span_vjp(bar->model_bar, bristle.rate * *own_bar, bristle.decay, span);
    bar->efforts[index].velocity += bristle_vjp(bar->model_bar, own_bar, &actuator->motor, &bristle,
                                                forces->efforts[index].velocity, span * *own_bar, decay_bar);
}

static void advance_vjp(const tn_advance_bar *bar, const tn_forces *forces, int index, const tn_real *rates) {
    const tn_model_bar *model_bar = bar->model_bar;
    const tn_model *model = model_bar->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_real h = model->timestep;
    for (tn_device_state state = TN_STATE_SLEW; state <= TN_STATE_CURRENT; state++) {
        if (!tn_has_member(actuator->states, state)) continue;
        const int i = tn_state_entry(actuator, state);
        if (state == TN_STATE_INTEGRAL) {
            /* An integral that rests on its bound is held there. */
            const tn_real *most = &actuator->pid.most_integral, next = forces->act[i] + h * rates[i];
            bar->act[i] = tn_bounded_vjp(tn_field_bar(model_bar, most), bar->act[i],
                                         tn_select(tn_abs(next) == *most, 2 * next, next), *most);
        }
        if (state == TN_STATE_BRISTLE) {
            advance_bristle_vjp(bar, forces, index);
        } else if (state == TN_STATE_CURRENT) {
            const tn_real span = tn_decay_span(1 / actuator->motor.electrical_time, h);
            bar->rates[i] += span * bar->act[i];
            electrical_span_vjp(model_bar, &actuator->motor, rates[i] * bar->act[i], span);
        } else {
            bar->rates[i] += h * bar->act[i];
            FIELD_BAR(model->timestep) += rates[i] * bar->act[i];
        }
    }
}

const tn_device_adjoint tn_dc_motor_adjoint = {evaluate_vjp, advance_vjp};
