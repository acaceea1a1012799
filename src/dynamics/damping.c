#include "dynamics/damping.h"

#include "dynamics/actuation.h"
#include "dynamics/fluid.h"
#include "dynamics/passive.h"

bool tn_has_damping(const tn_model *model) {
    if (tn_damping_scope_of(model) != TN_DAMP_JOINTS) return tn_damping_scope_of(model) == TN_DAMP_ALL;
    for (int j = 0; j < model->joint_count; j++)
        if (tn_any(model->joints[j].damping != 0)) return true;
    return false;
}

/* MuJoCo drops the derivative of a saturated force, and reads the control before its clamp. Coulomb takes the
 * secant from the middle of the range instead, which is continuous and never overshoots, and leaves a
 * negative damping explicit. */
tn_servo_damping tn_servo_damping_of(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_effort *effort = &forces->efforts[index];
    const tn_real *range = actuator->force_range;
    const bool conserving = tn_law_of(model)->conserving;
    tn_servo_damping damping = {.input = conserving || actuator->act >= 0 ? effort->input : effort->ctrl};
    damping.rate = -effort->bias.partials[1] - effort->gain.partials[1] * damping.input;
    if (tn_stands_in_for_rk4(model)) damping.rate += tn_servo_spring_damping(forces, index);
    if (!tn_actuator_works(model, actuator)) return damping;
    damping.share = tn_splat(1);
    const tn_mask held = tn_not((effort->shared > range[0]) & (effort->shared < range[1]));
    if (actuator->force_limited && tn_any(held)) {
        const tn_real secant = (range[1] - range[0]) / tn_abs(2 * effort->shared - range[0] - range[1]);
        damping.share =
            tn_select(held, tn_select(tn_mask_if(conserving) & (range[1] > range[0]), secant, 0), 1);
    }
    if (conserving) damping.share = tn_select(damping.rate < 0, 0, damping.share);
    return damping;
}

tn_real tn_damping_of(const tn_forces *forces, int damper) {
    const tn_model *model = forces->kinematics->model;
    if (damper < model->tendon_count)
        return model->disabled.damper ? tn_splat(0) : model->tendons[damper].damping;
    if (!tn_has_feedback(&model->actuators[damper - model->tendon_count])) return tn_splat(0);
    const tn_servo_damping servo = tn_servo_damping_of(forces, damper - model->tendon_count);
    return servo.rate * servo.share;
}

void tn_withdraw_row_dampers(const tn_forces *forces) {
    const tn_model *model = forces->kinematics->model;
    for (int d = 0; tn_law_of(model)->conserving && d < tn_damper_count(model); d++) {
        const tn_tendon_path *path = tn_damper_path(forces, d);
        if (tn_needs_damper_row(model, path))
            tn_tendon_apply(path, tn_damping_of(forces, d) * tn_tendon_velocity(path, forces->qvel),
                            forces->applied);
    }
}

bool tn_add_damping(const tn_forces *forces, tn_real *mass, tn_arena *scratch) {
    const tn_model *model = forces->kinematics->model;
    const tn_damping_scope scope = tn_damping_scope_of(model);
    if (scope == TN_DAMP_NOTHING) return true;
    for (int i = 0; i < model->nv; i++)
        mass[tn_mass_diagonal(&model->dofs[i])] += model->timestep * tn_dof_damping(model, i);
    if (scope == TN_DAMP_JOINTS) return true;
    for (int d = 0; d < tn_damper_count(model); d++) {
        const tn_tendon_path *path = tn_damper_path(forces, d);
        const tn_real damping = tn_damping_of(forces, d);
        if (tn_any(damping != 0) && !tn_spans_branches(model, path))
            tn_mass_add_outer(model, mass, path, model->timestep * damping, !tn_law_of(model)->conserving);
    }
    return tn_add_drag_derivative(forces, mass, model->timestep, scratch);
}

static bool is_diagonal(const tn_forces *forces) {
    const tn_model *model = forces->kinematics->model;
    if (tn_damping_scope_of(model) != TN_DAMP_ALL) return true;
    for (int d = 0; d < tn_damper_count(model); d++)
        if (tn_damper_path(forces, d)->dof_count > 1 && tn_any(tn_damping_of(forces, d) != 0)) return false;
    return !tn_has_fluid(model);
}

void tn_damping_multiply(const tn_forces *forces, const tn_real *damping, const tn_real *x,
                         tn_real *product) {
    const tn_model *model = forces->kinematics->model;
    const tn_tree all = tn_whole_model(model);
    if (is_diagonal(forces))
        for (int i = 0; i < model->nv; i++) product[i] = damping[tn_mass_diagonal(&model->dofs[i])] * x[i];
    else
        tn_mass_multiply(model, &all, damping, x, product);
}
