#include "dynamics/actuation.h"

#include "dynamics/adhesion.h"
#include "dynamics/damping.h"
#include "dynamics/device.h"
#include "dynamics/slider_crank.h"
#include "dynamics/transmission.h"

static inline tn_real input_of(const tn_forces *forces, const tn_actuator *actuator, tn_real ctrl) {
    const tn_model *model = forces->kinematics->model;
    const tn_real command = tn_command_of(model, actuator, ctrl);
    if (actuator->act < 0) return command;
    const tn_real act = forces->act[actuator->act];
    const tn_real rate = tn_dynamics_types[actuator->activation].rate(actuator->dynamics, command, act);
    forces->act_rates[actuator->act] = rate;
    return actuator->act_early ? tn_next_activation(model, actuator, act, rate) : act;
}

static inline void set_direct_demand(const tn_forces *forces, const tn_actuator *actuator, int index) {
    const tn_real *bias = actuator->bias;
    tn_effort *effort = &forces->efforts[index];
    effort->ctrl = forces->ctrl ? forces->ctrl[actuator->first_ctrl] : tn_splat(0);
    effort->input = tn_command_of(forces->kinematics->model, actuator, effort->ctrl);
    effort->gain = (tn_actuator_term){.value = actuator->gain[0]};
    effort->bias = (tn_actuator_term){bias[0] + bias[1] * forces->transmissions[index].length +
                                          bias[2] * effort->velocity,
                                      {bias[1], bias[2]}};
    effort->demand = effort->gain.value * effort->input + effort->bias.value;
}

static void set_plain_demand(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_real length = forces->transmissions[index].length;
    tn_effort *effort = &forces->efforts[index];
    effort->ctrl = forces->ctrl ? forces->ctrl[actuator->first_ctrl] : tn_splat(0);
    tn_real target = effort->input = input_of(forces, actuator, effort->ctrl);
    if (actuator->bias_type == TN_BIAS_AFFINE)
        target = tn_nearest_aim(model, actuator, target, length).target;
    tn_gain_types[actuator->gain_type].evaluate(&effort->gain, actuator->gain, length, effort->velocity);
    tn_bias_types[actuator->bias_type].evaluate(&effort->bias, actuator->bias, length, effort->velocity);
    effort->demand = effort->gain.value * target + effort->bias.value;
}

static void set_device_demand(const tn_forces *forces, int index) {
    tn_effort *effort = &forces->efforts[index];
    tn_device_of(&forces->kinematics->model->actuators[index])->evaluate(forces, index);
    effort->input = tn_splat(1);
    effort->bias = (tn_actuator_term){0};
    effort->demand = effort->gain.value;
}

static inline void set_demand(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_real velocity = tn_tendon_velocity(&forces->transmissions[index], forces->qvel);
    tn_effort *effort = &forces->efforts[index];
    if (!tn_actuator_works(model, actuator)) {
        *effort = (tn_effort){.velocity = velocity};
        return;
    }
    effort->velocity = velocity;
    if (actuator->is_direct)
        set_direct_demand(forces, actuator, index);
    else if (tn_is_device(actuator))
        set_device_demand(forces, index);
    else
        set_plain_demand(forces, index);
    if (tn_servos_look_ahead(model)) effort->demand -= tn_servo_spring_damping(forces, index) * velocity;
    if (tn_limiting_tendon(model, actuator)) forces->tendon_demands[actuator->tendon] += effort->demand;
}

static inline void apply_force(const tn_forces *forces, int index) {
    const tn_actuator *actuator = &forces->kinematics->model->actuators[index];
    const tn_tendon *tendon = tn_limiting_tendon(forces->kinematics->model, actuator);
    tn_effort *effort = &forces->efforts[index];
    effort->shared = effort->demand;
    if (tendon) effort->shared *= tn_tendon_share(tendon, forces->tendon_demands[actuator->tendon]);
    effort->force = tn_limited(effort->shared, actuator->force_limited, actuator->force_range);
    if (tn_has_losses(actuator)) effort->force += forces->losses[index].value;
    tn_tendon_apply(&forces->transmissions[index], effort->force, forces->joint_demands);
}

bool tn_add_actuation(tn_forces *forces, tn_arena *arena) {
    const tn_model *model = forces->kinematics->model;
    if (!model->actuated) return true;
    forces->transmissions = tn_transmissions_compute(forces->kinematics, forces->tendons, arena);
    forces->efforts = tn_arena_array(arena, tn_effort, model->actuator_count);
    if (model->has_dc_motor) forces->losses = tn_arena_zeros(arena, tn_actuator_term, model->actuator_count);
    if (arena->failed) return false;
    for (int a = 0; a < model->actuator_count; a++) set_demand(forces, a);
    if (!tn_actuation_enabled(model)) return true;
    for (int a = 0; a < model->actuator_count; a++) apply_force(forces, a);
    for (int i = 0; i < model->nv; i++) {
        const tn_joint *joint = &model->joints[model->dofs[i].joint];
        if (joint->actuator_gravcomp) forces->joint_demands[i] += forces->compensation[i];
        forces->actuation[i] =
            tn_limited(forces->joint_demands[i], joint->actuator_force_limited, joint->actuator_force_range);
        forces->applied[i] += forces->actuation[i];
    }
    return true;
}

/* An integrated target is kept near a periodic length, so that it stays bounded. */
void tn_advance_activations(const tn_forces *forces, const tn_real *rates, tn_real *next_act) {
    const tn_model *model = forces->kinematics->model;
    for (int a = 0; model->na > 0 && a < model->actuator_count; a++) {
        const tn_actuator *actuator = &model->actuators[a];
        const int i = actuator->act;
        if (i < 0) continue;
        if (model->disabled.actuation) {
            for (int k = i; k < i + actuator->act_count; k++) next_act[k] = forces->act[k];
        } else if (tn_is_device(actuator)) {
            tn_device_of(actuator)->advance(forces, a, rates, next_act);
        } else {
            const tn_real next = tn_next_activation(model, actuator, forces->act[i], rates[i]);
            next_act[i] = tn_nearest_aim(model, actuator, next, forces->transmissions[a].length).target;
        }
    }
}

/* A step feels the kinks of a gain's or a bias's partials only if it is implicit in them. */
static tn_real curve_margin(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_actuator_type *gain = &tn_gain_types[actuator->gain_type],
                           *bias = &tn_bias_types[actuator->bias_type];
    const tn_real length = forces->transmissions[index].length, velocity = forces->efforts[index].velocity;
    tn_real margin = tn_splat(1);
    if (tn_damping_scope_of(model) != TN_DAMP_ALL) return margin;
    if (gain->margin) margin = gain->margin(actuator->gain, length, velocity);
    return bias->margin ? tn_min(bias->margin(actuator->bias, length, velocity), margin) : margin;
}

static tn_real plain_margin(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_real ctrl = forces->efforts[index].ctrl, margin = curve_margin(forces, index);
    const tn_dynamics_type *dynamics = &tn_dynamics_types[actuator->activation];
    if (!dynamics->margin) return margin;
    return tn_min(dynamics->margin(actuator->dynamics, tn_command_of(model, actuator, ctrl),
                                   forces->act[actuator->act]),
                  margin);
}

static tn_real device_margin(const tn_forces *forces, int index) {
    const tn_actuator *actuator = &forces->kinematics->model->actuators[index];
    tn_real margin = tn_device_of(actuator)->margin(forces, index);
    for (int k = 0; k < actuator->ctrl_count; k++) {
        const tn_device_control control = tn_device_control_of(forces, actuator, k);
        if (control.range) margin = tn_min(tn_range_margin(control.given, true, control.range), margin);
    }
    return margin;
}

static tn_real indirect_margin(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_tendon *tendon = tn_limiting_tendon(model, actuator);
    tn_real margin = tn_is_device(actuator) ? device_margin(forces, index) : plain_margin(forces, index);
    if (actuator->transmission == TN_DRIVE_CRANK)
        margin = tn_min(tn_crank_margin(forces->kinematics, actuator), margin);
    if (tendon)
        margin = tn_min(
            tn_range_margin(forces->tendon_demands[actuator->tendon], true, tendon->actuator_force_range),
            margin);
    for (int i = actuator->act; actuator->act_limited && i < actuator->act + actuator->act_count; i++) {
        const tn_real next = forces->act[i] + forces->act_rates[i] * tn_activation_span(model, actuator);
        margin = tn_min(tn_range_margin(next, true, actuator->act_range), margin);
    }
    return margin;
}

static inline tn_real actuator_margin(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_effort *effort = &forces->efforts[index];
    tn_real margin = tn_range_margin(effort->shared, actuator->force_limited, actuator->force_range);
    if (!tn_is_device(actuator))
        margin = tn_min(tn_range_margin(effort->ctrl, tn_clamps_ctrl(model, actuator), actuator->ctrl_range),
                        margin);
    return actuator->is_direct ? margin : tn_min(indirect_margin(forces, index), margin);
}

tn_real tn_actuation_margin(const tn_forces *forces) {
    const tn_model *model = forces->kinematics->model;
    tn_real margin = tn_splat(1);
    if (!tn_actuation_enabled(model)) return margin;
    if (forces->kinematics->grips) margin = tn_splat(forces->kinematics->grips->margin);
    for (int a = 0; a < model->actuator_count; a++)
        if (!model->actuators[a].disabled) margin = tn_min(actuator_margin(forces, a), margin);
    for (const tn_joint *joint = model->joints; joint < model->joints + model->joint_count; joint++)
        if (joint->actuator_force_limited)
            margin = tn_min(
                tn_range_margin(forces->joint_demands[joint->first_dof], true, joint->actuator_force_range),
                margin);
    return margin;
}
