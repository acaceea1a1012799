#include "adjoint/dynamics/actuation.h"

#include "adjoint/dynamics/device.h"
#include "adjoint/dynamics/lookahead.h"

static inline tn_bar term_dot(const tn_actuator_term *by, const tn_actuator_term_bar *term_bar) {
    return by->value * term_bar->value + by->partials[0] * term_bar->partials[0] +
           by->partials[1] * term_bar->partials[1];
}

/* For the term that `type` gives at the inputs x and y. Adds to the parameters, and to the adjoints of x and
 * y. */
static inline void term_vjp(const tn_model_bar *model_bar, tn_bar *inputs_bar[2],
                            const tn_actuator_term_bar *term_bar, const tn_actuator_type *type,
                            const tn_real *parameters, const tn_real inputs[2]) {
    const bool wanted = tn_wants_bytes(model_bar, parameters, type->parameter_count * sizeof *parameters);
    if (type->is_constant && (!wanted || type->parameter_count == 0)) return;
    tn_actuator_term by[2 + TN_GAIN_PARAMETERS];
    type->differentiate(by, parameters, inputs[0], inputs[1]);
    for (int k = 0; !type->is_constant && k < 2; k++) *inputs_bar[k] += term_dot(&by[k], term_bar);
    for (int k = 0; wanted && k < type->parameter_count; k++)
        *tn_field_bar(model_bar, &parameters[k]) += term_dot(&by[2 + k], term_bar);
}

/* Returns command_bar. */
static tn_bar rate_vjp(const tn_forces_bar *bar, const tn_actuator *actuator, tn_bar rate_bar,
                       tn_real command) {
    const tn_dynamics_type *type = &tn_dynamics_types[actuator->activation];
    tn_real by[2 + TN_DYNAMICS_PARAMETERS];
    type->differentiate(by, actuator->dynamics, command, bar->forces->act[actuator->act]);
    bar->act[actuator->act] += by[1] * rate_bar;
    for (int k = 0; k < type->parameter_count; k++)
        *tn_field_bar(bar->model_bar, &actuator->dynamics[k]) += by[2 + k] * rate_bar;
    return by[0] * rate_bar;
}

static void input_vjp(const tn_forces_bar *bar, int index, tn_bar input_bar) {
    const tn_forces *forces = bar->forces;
    const tn_model *model = bar->model_bar->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_real ctrl = forces->efforts[index].ctrl;
    const int i = actuator->act;
    tn_bar command_bar = i < 0 ? input_bar : (tn_bar){0};
    if (i >= 0) {
        tn_bar rate_bar = bar->act_rates[i];
        bar->act[i] += actuator->act_early
                           ? tn_next_activation_vjp(bar->model_bar, &rate_bar, input_bar, actuator,
                                                    forces->act[i], forces->act_rates[i])
                           : input_bar;
        command_bar = rate_vjp(bar, actuator, rate_bar, tn_command_of(model, actuator, ctrl));
    }
    bar->ctrl[actuator->first_ctrl] += tn_limited_vjp(bar->model_bar, command_bar, ctrl,
                                                      tn_clamps_ctrl(model, actuator), actuator->ctrl_range);
}

static inline void direct_demand_vjp(const tn_forces_bar *bar, const tn_actuator *actuator, int index,
                                     tn_bar demand_bar) {
    const tn_model_bar *model_bar = bar->model_bar;
    const tn_effort *effort = &bar->forces->efforts[index];
    tn_effort_bar *own = &bar->efforts[index];
    *tn_field_bar(model_bar, actuator->gain) += effort->input * demand_bar;
    if (actuator->bias_type == TN_BIAS_AFFINE) {
        tn_bar *bias_bar = tn_field_bar(model_bar, actuator->bias);
        bias_bar[0] += demand_bar;
        bias_bar[1] += bar->forces->transmissions[index].length * demand_bar + own->bias.partials[0];
        bias_bar[2] += effort->velocity * demand_bar + own->bias.partials[1];
        bar->transmissions[index].length += actuator->bias[1] * demand_bar;
        own->velocity += actuator->bias[2] * demand_bar;
    }
    bar->ctrl[actuator->first_ctrl] +=
        tn_limited_vjp(model_bar, actuator->gain[0] * demand_bar, effort->ctrl,
                       tn_clamps_ctrl(model_bar->model, actuator), actuator->ctrl_range);
}

static void plain_demand_vjp(const tn_forces_bar *bar, int index, tn_bar demand_bar) {
    const tn_model *model = bar->model_bar->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_effort *effort = &bar->forces->efforts[index];
    tn_effort_bar *own = &bar->efforts[index];
    const tn_real inputs[2] = {bar->forces->transmissions[index].length, effort->velocity};
    tn_bar *inputs_bar[2] = {&bar->transmissions[index].length, &own->velocity};
    const tn_bar target_bar = effort->gain.value * demand_bar;
    tn_real target = effort->input;
    if (actuator->bias_type == TN_BIAS_AFFINE) {
        const tn_aim aim = tn_nearest_aim(model, actuator, target, inputs[0]);
        tn_nearest_aim_vjp(bar->model_bar, target_bar, &aim);
        target = aim.target;
    }
    own->gain.value = target * demand_bar;
    own->bias.value = demand_bar;
    term_vjp(bar->model_bar, inputs_bar, &own->gain, &tn_gain_types[actuator->gain_type], actuator->gain,
             inputs);
    term_vjp(bar->model_bar, inputs_bar, &own->bias, &tn_bias_types[actuator->bias_type], actuator->bias,
             inputs);
    input_vjp(bar, index, target_bar + own->input);
}

static void demand_vjp(const tn_forces_bar *bar, int index, tn_bar demand_bar) {
    const tn_model *model = bar->model_bar->model;
    const tn_effort *effort = &bar->forces->efforts[index];
    tn_effort_bar *own = &bar->efforts[index];
    if (tn_servos_look_ahead(model)) {
        own->velocity -= tn_servo_spring_damping(bar->forces, index) * demand_bar;
        tn_servo_spring_damping_vjp(bar, index, -effort->velocity * demand_bar);
    }
    if (model->actuators[index].is_direct) {
        direct_demand_vjp(bar, &model->actuators[index], index, demand_bar);
    } else if (tn_is_device(&model->actuators[index])) {
        own->gain.value = demand_bar;
        tn_device_adjoint_of(&model->actuators[index])->evaluate(bar, index);
    } else {
        plain_demand_vjp(bar, index, demand_bar);
    }
}

/* Leaves the adjoint of the demand in efforts[index].shared, but for its part in the tendon's total. */
static void apply_force_vjp(const tn_forces_bar *bar, int index, tn_bar *totals_bar) {
    const tn_forces *forces = bar->forces;
    const tn_actuator *actuator = &bar->model_bar->model->actuators[index];
    const tn_effort *effort = &forces->efforts[index];
    tn_effort_bar *effort_bar = &bar->efforts[index];
    effort_bar->force += tn_tendon_apply_vjp(&bar->transmissions[index], bar->actuation,
                                             &forces->transmissions[index], effort->force);
    if (tn_has_losses(actuator)) bar->losses[index].value += effort_bar->force;
    effort_bar->shared += tn_limited_vjp(bar->model_bar, effort_bar->force, effort->shared,
                                         actuator->force_limited, actuator->force_range);
    const tn_tendon *tendon = tn_limiting_tendon(bar->model_bar->model, actuator);
    if (!tendon) return;
    const tn_real total = forces->tendon_demands[actuator->tendon];
    const tn_real share = tn_tendon_share(tendon, total);
    const tn_bar clamped_bar = tn_bar_where(total != 0, effort->demand / total * effort_bar->shared);
    totals_bar[actuator->tendon] +=
        tn_limited_vjp(bar->model_bar, clamped_bar, total, true, tendon->actuator_force_range) -
        share * clamped_bar;
    effort_bar->shared *= share;
}

/* Turns bar->actuation into the adjoint of the joints' demands. */
static void joint_ranges_vjp(const tn_forces_bar *bar) {
    const tn_model *model = bar->model_bar->model;
    for (int i = 0; i < model->nv; i++) {
        const tn_joint *joint = &model->joints[model->dofs[i].joint];
        bar->actuation[i] =
            tn_limited_vjp(bar->model_bar, bar->actuation[i] + bar->applied[i], bar->forces->joint_demands[i],
                           joint->actuator_force_limited, joint->actuator_force_range);
        if (joint->actuator_gravcomp) bar->compensation[i] += bar->actuation[i];
    }
}

bool tn_add_actuation_vjp(const tn_forces_bar *bar) {
    const tn_model *model = bar->model_bar->model;
    if (!model->actuated) return true;
    tn_bar *totals_bar = tn_arena_zeros(bar->arena, tn_bar, model->tendon_count);
    if (bar->arena->failed) return false;
    if (tn_actuation_enabled(model)) {
        joint_ranges_vjp(bar);
        for (int a = 0; a < model->actuator_count; a++) apply_force_vjp(bar, a, totals_bar);
    }
    for (int a = 0; a < model->actuator_count; a++) {
        const tn_actuator *actuator = &model->actuators[a];
        tn_bar demand_bar = bar->efforts[a].shared;
        if (tn_limiting_tendon(model, actuator)) demand_bar += totals_bar[actuator->tendon];
        if (tn_actuator_works(model, actuator)) demand_vjp(bar, a, demand_bar);
        tn_tendon_velocity_vjp(&bar->transmissions[a], bar->qvel, bar->efforts[a].velocity,
                               &bar->forces->transmissions[a], bar->forces->qvel);
    }
    return true;
}

void tn_advance_activations_vjp(const tn_model_bar *model_bar, tn_bar *act_bar, tn_bar *rates_bar,
                                tn_effort_bar *efforts_bar, const tn_forces *forces, const tn_real *rates) {
    const tn_model *model = model_bar->model;
    const tn_real *act = forces->act;
    for (int a = 0; model->na > 0 && !model->disabled.actuation && a < model->actuator_count; a++) {
        const tn_actuator *actuator = &model->actuators[a];
        const int i = actuator->act;
        if (i < 0) continue;
        if (tn_is_device(actuator)) {
            tn_device_adjoint_of(actuator)->advance(
                &(tn_advance_bar){model_bar, act_bar, rates_bar, efforts_bar}, forces, a, rates);
            continue;
        }
        const tn_real next = tn_next_activation(model, actuator, act[i], rates[i]);
        const tn_aim aim = tn_nearest_aim(model, actuator, next, forces->transmissions[a].length);
        tn_nearest_aim_vjp(model_bar, act_bar[i], &aim);
        act_bar[i] = tn_next_activation_vjp(model_bar, &rates_bar[i], act_bar[i], actuator, act[i], rates[i]);
    }
}
