#include "adjoint/dynamics/damping.h"

#include "adjoint/dynamics/feedback.h"
#include "adjoint/dynamics/fluid.h"
#include "adjoint/dynamics/slopes.h"

/* NULL for an actuator that cannot damp. */
static const tn_tendon_path_bar *path_bar_of(const tn_forces_bar *bar, int damper) {
    const tn_model *model = bar->model_bar->model;
    const int a = damper - model->tendon_count;
    if (a < 0) return &bar->tendons[damper];
    return tn_has_feedback(&model->actuators[a]) ? &bar->transmissions[a] : NULL;
}

static void damping_of_vjp(const tn_forces_bar *bar, int damper, tn_bar damping_bar) {
    const tn_model *model = bar->model_bar->model;
    if (damper >= model->tendon_count)
        tn_actuator_damping_vjp(bar, damper - model->tendon_count, damping_bar);
    else
        tn_tendon_slopes_vjp(bar, damper, (tn_slopes_bar){.damping = damping_bar});
}

bool tn_damping_vjp(const tn_forces_bar *bar, const tn_product_bar *product) {
    const tn_model *model = bar->model_bar->model;
    const tn_damping_scope scope = tn_damping_scope_of(model);
    if (scope == TN_DAMP_NOTHING) return true;
    for (int i = 0; model->polynomial && i < model->nv; i++) {
        tn_dof_slopes_vjp(bar, i, (tn_slopes_bar){.damping = product->x[i] * product->result_bar[i]});
        product->x_bar[i] += tn_dof_slopes(bar->forces, i).damping * product->result_bar[i];
    }
    for (int i = 0; !model->polynomial && i < model->nv; i++) {
        tn_dof_damping_vjp(bar->model_bar, i, product->x[i] * product->result_bar[i]);
        product->x_bar[i] += tn_dof_damping(model, i) * product->result_bar[i];
    }
    if (scope == TN_DAMP_JOINTS) return true;
    for (int d = 0; d < tn_damper_count(model); d++) {
        const tn_tendon_path_bar *path_bar = path_bar_of(bar, d);
        const tn_tendon_path *path = tn_damper_path(bar->forces, d);
        if (!path_bar || tn_spans_branches(model, path)) continue;
        damping_of_vjp(bar, d,
                       tn_mass_add_outer_vjp(model, path_bar->moments, product, path,
                                             tn_damping_of(bar->forces, d), tn_simplifies_damping(model)));
    }
    return tn_add_drag_derivative_vjp(bar, product);
}

tn_bar tn_row_damping_vjp(const tn_forces_bar *bar, const tn_product_bar *product, tn_real scale) {
    const tn_model *model = bar->model_bar->model;
    tn_bar scale_bar = {0};
    for (int d = 0; tn_law_of(model)->conserving && d < tn_damper_count(model); d++) {
        const tn_tendon_path_bar *path_bar = path_bar_of(bar, d);
        const tn_tendon_path *path = tn_damper_path(bar->forces, d);
        if (!path_bar || !tn_needs_damper_row(model, path)) continue;
        const tn_real damping = tn_damping_of(bar->forces, d), speed = tn_tendon_velocity(path, product->x);
        const tn_bar force_bar =
            tn_tendon_apply_vjp(path_bar, product->result_bar, path, scale * damping * speed);
        tn_tendon_velocity_vjp(path_bar, product->x_bar, scale * damping * force_bar, path, product->x);
        damping_of_vjp(bar, d, scale * speed * force_bar);
        scale_bar += damping * speed * force_bar;
    }
    return scale_bar;
}
