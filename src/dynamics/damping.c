#include "dynamics/damping.h"

#include "dynamics/feedback.h"
#include "dynamics/fluid.h"
#include "dynamics/metric.h"

bool tn_has_damping(const tn_model *model) {
    if (tn_damping_scope_of(model) != TN_DAMP_JOINTS) return tn_damping_scope_of(model) == TN_DAMP_ALL;
    for (int j = 0; j < model->joint_count; j++)
        if (tn_any(model->joints[j].damping != 0)) return true;
    return model->polynomial;
}

tn_real tn_damping_of(const tn_forces *forces, int damper) {
    const tn_model *model = forces->kinematics->model;
    if (tn_is_discrete(model)) return tn_metric_damping(model, tn_path_slopes(forces, damper));
    if (damper < model->tendon_count) return tn_tendon_slopes(forces, damper).damping;
    return tn_actuator_damping(forces, damper - model->tendon_count);
}

void tn_withdraw_row_dampers(const tn_forces *forces) {
    const tn_model *model = forces->kinematics->model;
    for (int d = 0; tn_damps_in_solve(model) && d < tn_damper_count(model); d++) {
        const tn_tendon_path *path = tn_damper_path(forces, d);
        if (tn_needs_damper_row(model, path))
            tn_tendon_apply(path, tn_damping_of(forces, d) * tn_tendon_velocity(path, forces->qvel),
                            forces->applied);
    }
}

bool tn_any_diagonal_drag(const tn_model *model) {
    for (int t = 0; t < model->tree_count; t++)
        if (tn_any(tn_has_diagonal_drag(model, &model->trees[t]))) return true;
    return false;
}

/* Entries beside such a diagonal get back the values that they had. */
static bool add_drag(const tn_forces *forces, tn_real *mass, tn_arena *scratch) {
    const tn_model *model = forces->kinematics->model;
    if (!tn_has_fluid(model) || !tn_any_diagonal_drag(model))
        return tn_add_drag_derivative(forces, mass, model->timestep, scratch);
    tn_real *before = tn_arena_array(scratch, tn_real, model->mass_entries);
    if (scratch->failed) return false;
    for (int k = 0; k < model->mass_entries; k++) before[k] = mass[k];
    if (!tn_add_drag_derivative(forces, mass, model->timestep, scratch)) return false;
    for (const tn_dof *dof = model->dofs; dof < model->dofs + model->nv; dof++) {
        const tn_mask diagonal = tn_has_diagonal_drag(model, &model->trees[dof->tree]);
        for (int k = dof->mass_row; k < tn_mass_diagonal(dof); k++)
            mass[k] = tn_select(diagonal, before[k], mass[k]);
    }
    return true;
}

bool tn_add_damping(const tn_forces *forces, tn_real *mass, tn_arena *scratch) {
    const tn_model *model = forces->kinematics->model;
    const tn_damping_scope scope = tn_damping_scope_of(model);
    if (scope == TN_DAMP_NOTHING) return true;
    if (tn_is_discrete(model))
        for (int i = 0; i < model->nv; i++)
            mass[tn_mass_diagonal(&model->dofs[i])] +=
                model->timestep * tn_metric_damping(model, tn_dof_slopes(forces, i));
    else if (model->polynomial)
        for (int i = 0; i < model->nv; i++)
            mass[tn_mass_diagonal(&model->dofs[i])] += model->timestep * tn_dof_slopes(forces, i).damping;
    else
        for (int i = 0; i < model->nv; i++)
            mass[tn_mass_diagonal(&model->dofs[i])] += model->timestep * tn_dof_damping(model, i);
    if (scope == TN_DAMP_JOINTS) return true;
    for (int d = 0; d < tn_damper_count(model); d++) {
        const tn_tendon_path *path = tn_damper_path(forces, d);
        const tn_real damping = tn_damping_of(forces, d);
        if (tn_any(damping != 0) && !tn_spans_branches(model, path))
            tn_mass_add_outer(model, mass, path, model->timestep * damping, tn_simplifies_damping(model));
    }
    return add_drag(forces, mass, scratch);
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
