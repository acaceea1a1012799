#include "dynamics/feedback.h"

#include "dynamics/actuation.h"

static tn_mask is_held(tn_real value, const tn_real range[2]) {
    return tn_not((value > range[0]) & (value < range[1]));
}

/* Forces that were scaled onto an end of the range may sum to a rounding less. */
static tn_mask tendon_is_held(const tn_forces *forces, const tn_tendon *tendon) {
    const tn_model *model = forces->kinematics->model;
    const tn_real *range = tendon->actuator_force_range, slack = 1e-12 * (range[1] - range[0]);
    tn_real total = {0};
    for (int a = 0; a < model->actuator_count; a++)
        if (tn_limiting_tendon(model, &model->actuators[a]) == tendon)
            total += tn_limited(forces->efforts[a].shared, model->actuators[a].force_limited,
                                model->actuators[a].force_range);
    return is_held(total, (tn_real[]){range[0] + slack, range[1] - slack});
}

static tn_mask joint_is_held(const tn_forces *forces, const tn_actuator *actuator) {
    if (actuator->transmission > TN_DRIVE_JOINT_IN_PARENT) return tn_mask_if(false);
    const tn_joint *joint = &forces->kinematics->model->joints[actuator->joint];
    return joint->actuator_force_limited
               ? is_held(forces->actuation[joint->first_dof], joint->actuator_force_range)
               : tn_mask_if(false);
}

/* Only the range of the very joint or tendon that the actuator names counts. */
static tn_mask target_is_held(const tn_forces *forces, const tn_actuator *actuator) {
    const tn_tendon *tendon = tn_limiting_tendon(forces->kinematics->model, actuator);
    return tendon ? tendon_is_held(forces, tendon) : joint_is_held(forces, actuator);
}

tn_mask tn_losses_answer(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    return tn_law_of(model)->conserving ? tn_mask_if(true)
                                        : tn_not(joint_is_held(forces, &model->actuators[index]));
}

static tn_real less_losses(tn_real rate, const tn_forces *forces, int index, int by) {
    if (!tn_has_losses(&forces->kinematics->model->actuators[index])) return rate;
    return rate - tn_select(tn_losses_answer(forces, index), forces->losses[index].partials[by], 0);
}

tn_real tn_feedback_share(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    const tn_actuator *actuator = &model->actuators[index];
    if (!tn_actuator_works(model, actuator)) return tn_splat(0);
    const tn_real *range = actuator->force_range, shared = forces->efforts[index].shared;
    const tn_mask held = actuator->force_limited ? is_held(shared, range) : tn_mask_if(false);
    if (!tn_law_of(model)->conserving) return tn_select(held | target_is_held(forces, actuator), 0, 1);
    if (!tn_any(held)) return tn_splat(1);
    const tn_real secant = (range[1] - range[0]) / tn_abs(2 * shared - range[0] - range[1]);
    return tn_select(held, tn_select(range[1] > range[0], secant, 0), 1);
}

tn_real tn_demand_damping(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    const tn_effort *effort = &forces->efforts[index];
    tn_real rate = -effort->bias.partials[1] - effort->gain.partials[1] * effort->input;
    if (tn_servos_look_ahead(model)) rate += tn_servo_spring_damping(forces, index);
    return rate;
}

tn_real tn_actuator_damping(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    if (!tn_has_feedback(&model->actuators[index])) return tn_splat(0);
    const tn_real damping = tn_demand_damping(forces, index) * tn_feedback_share(forces, index);
    return less_losses(tn_law_of(model)->conserving ? tn_max(damping, 0) : damping, forces, index, 1);
}

tn_real tn_actuator_stiffness(const tn_forces *forces, int index) {
    if (!tn_has_feedback(&forces->kinematics->model->actuators[index])) return tn_splat(0);
    return less_losses(tn_servo_stiffness(forces, index) * tn_feedback_share(forces, index), forces, index,
                       0);
}
