#include "adjoint/dynamics/metric.h"

#include "adjoint/dynamics/damping.h"
#include "adjoint/dynamics/feedback.h"

void tn_path_slopes_vjp(const tn_forces_bar *bar, int damper, tn_slopes_bar slopes_bar) {
    const tn_model *model = bar->model_bar->model;
    const int actuator = damper - model->tendon_count;
    if (model->enabled.dual_solver) return;
    if (actuator < 0) {
        tn_tendon_slopes_vjp(bar, damper, slopes_bar);
    } else {
        tn_actuator_damping_vjp(bar, actuator, slopes_bar.damping);
        tn_actuator_stiffness_vjp(bar, actuator, slopes_bar.stiffness);
    }
}

/* rate = h max(K, 0). Returns K_bar. */
static tn_bar lookahead_rate_vjp(const tn_model_bar *model_bar, tn_bar rate_bar, tn_real stiffness) {
    const tn_real *h = &model_bar->model->timestep;
    *tn_field_bar(model_bar, h) += tn_max(stiffness, 0) * rate_bar;
    return tn_bar_where(stiffness >= 0, *h * rate_bar);
}

tn_slopes_bar tn_metric_damping_vjp(const tn_model_bar *model_bar, tn_bar damping_bar, tn_slopes slopes) {
    return (tn_slopes_bar){.damping = tn_bar_where(slopes.damping >= 0, damping_bar),
                           .stiffness = lookahead_rate_vjp(model_bar, damping_bar, slopes.stiffness)};
}

void tn_add_spring_lookahead_vjp(const tn_forces_bar *bar) {
    const tn_forces *forces = bar->forces;
    const tn_model *model = bar->model_bar->model;
    for (int i = 0; i < model->nv; i++) {
        const tn_real stiffness = tn_dof_slopes(forces, i).stiffness;
        bar->qvel[i] -= model->timestep * tn_max(stiffness, 0) * bar->applied[i];
        tn_dof_slopes_vjp(
            bar, i,
            (tn_slopes_bar){.stiffness = lookahead_rate_vjp(bar->model_bar,
                                                            -forces->qvel[i] * bar->applied[i], stiffness)});
    }
    for (int d = 0; d < tn_damper_count(model); d++) {
        const tn_tendon_path_bar *path_bar = tn_damper_path_bar(bar, d);
        if (!path_bar) continue;
        const tn_tendon_path *path = tn_damper_path(forces, d);
        const tn_real stiffness = tn_path_slopes(forces, d).stiffness,
                      rate = model->timestep * tn_max(stiffness, 0),
                      velocity = tn_tendon_velocity(path, forces->qvel);
        const tn_bar force_bar = tn_tendon_apply_vjp(path_bar, bar->applied, path, -rate * velocity);
        tn_tendon_velocity_vjp(path_bar, bar->qvel, -rate * force_bar, path, forces->qvel);
        tn_path_slopes_vjp(bar, d,
                           (tn_slopes_bar){.stiffness = lookahead_rate_vjp(
                                               bar->model_bar, -velocity * force_bar, stiffness)});
    }
}
