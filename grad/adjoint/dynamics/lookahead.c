#include "adjoint/dynamics/lookahead.h"

/* damping = stiffness h b,  db = 2 b (1 - b) dx / x */
tn_lookahead_bar tn_spring_damping_vjp(const tn_model_bar *model_bar, tn_bar damping_bar, tn_real stiffness,
                                       tn_real inverse_weight) {
    const tn_model *model = model_bar->model;
    const tn_real h = model->timestep, damping = tn_spring_damping(model, stiffness, inverse_weight);
    const tn_mask stiff = damping != 0;
    if (!tn_any(stiff)) return (tn_lookahead_bar){0};
    const tn_real frequency_squared = stiffness * inverse_weight,
                  share = tn_select(stiff, damping / (h * stiffness), 0);
    const tn_bar excess_bar = tn_bar_where(
        stiff, 2 * damping * (1 - share) / tn_excess_stiffness(model, frequency_squared) * damping_bar);
    *tn_field_bar(model_bar, &model->timestep) +=
        damping / h * damping_bar + 2 * h * frequency_squared * excess_bar;
    return (tn_lookahead_bar){h * share * damping_bar + h * h * inverse_weight * excess_bar,
                              h * h * stiffness * excess_bar};
}

tn_bar tn_path_spring_vjp(const tn_model_bar *model_bar, const tn_tendon_path_bar *path_bar,
                          tn_bar damping_bar, const tn_tendon_path *path, tn_real stiffness) {
    const tn_model *model = model_bar->model;
    const tn_lookahead_bar own =
        tn_spring_damping_vjp(model_bar, damping_bar, stiffness, tn_path_inverse_weight(model, path));
    for (int k = 0; k < path->dof_count; k++) {
        const tn_real *weight = &model->dofs[path->dofs[k]].inverse_weight;
        *tn_field_bar(model_bar, weight) += path->moments[k] * path->moments[k] * own.inverse_weight;
        path_bar->moments[k] += 2 * path->moments[k] * *weight * own.inverse_weight;
    }
    return own.stiffness;
}

void tn_dof_spring_damping_vjp(const tn_model_bar *model_bar, int dof, tn_bar damping_bar) {
    const tn_model *model = model_bar->model;
    const tn_real *stiffness = &model->joints[model->dofs[dof].joint].stiffness,
                  *weight = &model->dofs[dof].inverse_weight;
    const tn_lookahead_bar own = tn_spring_damping_vjp(model_bar, damping_bar, *stiffness, *weight);
    *tn_field_bar(model_bar, stiffness) += own.stiffness;
    *tn_field_bar(model_bar, weight) += own.inverse_weight;
}

void tn_implicit_stiffness_vjp(const tn_forces_bar *bar, int index, tn_bar implicit_bar) {
    const tn_model *model = bar->model_bar->model;
    const tn_real implicit = tn_implicit_stiffness(bar->forces, index),
                  *stiffness = &model->tendons[index].stiffness;
    if (tn_all(implicit == 0)) return;
    const tn_bar damping_bar = implicit_bar / model->timestep;
    *tn_field_bar(bar->model_bar, &model->timestep) -= implicit * damping_bar;
    *tn_field_bar(bar->model_bar, stiffness) += tn_path_spring_vjp(
        bar->model_bar, &bar->tendons[index], damping_bar, &bar->forces->tendons[index], *stiffness);
}

void tn_servo_spring_damping_vjp(const tn_forces_bar *bar, int index, tn_bar damping_bar) {
    const tn_effort *effort = &bar->forces->efforts[index];
    const tn_bar stiffness_bar =
        tn_path_spring_vjp(bar->model_bar, &bar->transmissions[index], damping_bar,
                           &bar->forces->transmissions[index], tn_servo_stiffness(bar->forces, index));
    bar->efforts[index].bias.partials[0] -= stiffness_bar;
    bar->efforts[index].gain.partials[0] -= effort->input * stiffness_bar;
    bar->efforts[index].input -= effort->gain.partials[0] * stiffness_bar;
}
