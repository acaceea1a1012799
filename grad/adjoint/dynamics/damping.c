#include "adjoint/dynamics/damping.h"

#include "adjoint/dynamics/feedback.h"
#include "adjoint/dynamics/fluid.h"
#include "adjoint/dynamics/metric.h"

const tn_tendon_path_bar *tn_damper_path_bar(const tn_forces_bar *bar, int damper) {
    const tn_model *model = bar->model_bar->model;
    const int a = damper - model->tendon_count;
    if (a < 0) return &bar->tendons[damper];
    return tn_has_feedback(&model->actuators[a]) ? &bar->transmissions[a] : NULL;
}

void tn_damping_of_vjp(const tn_forces_bar *bar, int damper, tn_bar damping_bar) {
    const tn_model *model = bar->model_bar->model;
    if (tn_is_discrete(model))
        tn_path_slopes_vjp(
            bar, damper,
            tn_metric_damping_vjp(bar->model_bar, damping_bar, tn_path_slopes(bar->forces, damper)));
    else if (damper >= model->tendon_count)
        tn_actuator_damping_vjp(bar, damper - model->tendon_count, damping_bar);
    else
        tn_tendon_slopes_vjp(bar, damper, (tn_slopes_bar){.damping = damping_bar});
}

static void dof_slopes_vjp(const tn_forces_bar *bar, const tn_product_bar *product, int dof) {
    const tn_model *model = bar->model_bar->model;
    const tn_slopes slopes = tn_dof_slopes(bar->forces, dof);
    const tn_bar damping_bar = product->x[dof] * product->result_bar[dof];
    const bool discrete = tn_is_discrete(model);
    tn_dof_slopes_vjp(bar, dof,
                      discrete ? tn_metric_damping_vjp(bar->model_bar, damping_bar, slopes)
                               : (tn_slopes_bar){.damping = damping_bar});
    product->x_bar[dof] +=
        (discrete ? tn_metric_damping(model, slopes) : slopes.damping) * product->result_bar[dof];
}

/* A tree that keeps only the diagonal takes a product for each of its dofs; the others share the first. */
static bool drag_vjp(const tn_forces_bar *bar, const tn_product_bar *product) {
    const tn_model *model = bar->model_bar->model;
    const bool felt = tn_has_fluid(model) || tn_wants(bar->model_bar, &model->density) ||
                      tn_wants(bar->model_bar, &model->viscosity);
    if (!felt || !tn_any_diagonal_drag(model)) return tn_add_drag_derivative_vjp(bar, product);
    tn_real *x = tn_arena_array(bar->arena, tn_real, model->nv);
    tn_bar *result_bar = tn_arena_array(bar->arena, tn_bar, 2 * model->nv);
    tn_mask *taken = tn_arena_array(bar->arena, tn_mask, model->nv);
    if (bar->arena->failed) return false;
    const tn_product_bar part = {result_bar, x, result_bar + model->nv};
    for (int place = 0; place < 6; place++) {
        for (int i = 0; i < model->nv; i++) {
            const tn_mask diagonal = tn_has_diagonal_drag(model, &model->trees[model->dofs[i].tree]);
            const tn_mask is_own = tn_mask_if(model->dofs[i].depth == place),
                          is_first = tn_mask_if(place == 0), whole = tn_not(diagonal);
            taken[i] = (diagonal & is_own) | (whole & is_first);
            x[i] = tn_select(taken[i], product->x[i], 0);
            result_bar[i] = tn_bar_where(taken[i], product->result_bar[i]);
            part.x_bar[i] = (tn_bar){0};
        }
        if (!tn_add_drag_derivative_vjp(bar, &part)) return false;
        for (int i = 0; i < model->nv; i++) product->x_bar[i] += tn_bar_where(taken[i], part.x_bar[i]);
    }
    return true;
}

bool tn_damping_vjp(const tn_forces_bar *bar, const tn_product_bar *product) {
    const tn_model *model = bar->model_bar->model;
    const tn_damping_scope scope = tn_damping_scope_of(model);
    if (scope == TN_DAMP_NOTHING) return true;
    const bool by_slopes = model->polynomial || tn_is_discrete(model);
    for (int i = 0; by_slopes && i < model->nv; i++) dof_slopes_vjp(bar, product, i);
    for (int i = 0; !by_slopes && i < model->nv; i++) {
        tn_dof_damping_vjp(bar->model_bar, i, product->x[i] * product->result_bar[i]);
        product->x_bar[i] += tn_dof_damping(model, i) * product->result_bar[i];
    }
    if (scope == TN_DAMP_JOINTS) return true;
    for (int d = 0; d < tn_damper_count(model); d++) {
        const tn_tendon_path_bar *path_bar = tn_damper_path_bar(bar, d);
        const tn_tendon_path *path = tn_damper_path(bar->forces, d);
        if (!path_bar || tn_spans_branches(model, path)) continue;
        tn_damping_of_vjp(bar, d,
                          tn_mass_add_outer_vjp(model, path_bar->moments, product, path,
                                                tn_damping_of(bar->forces, d), tn_simplifies_damping(model)));
    }
    return drag_vjp(bar, product);
}

tn_bar tn_row_damping_vjp(const tn_forces_bar *bar, const tn_product_bar *product, tn_real scale) {
    const tn_model *model = bar->model_bar->model;
    tn_bar scale_bar = {0};
    for (int d = 0; tn_damps_in_solve(model) && d < tn_damper_count(model); d++) {
        const tn_tendon_path_bar *path_bar = tn_damper_path_bar(bar, d);
        const tn_tendon_path *path = tn_damper_path(bar->forces, d);
        if (!path_bar || !tn_needs_damper_row(model, path)) continue;
        const tn_real damping = tn_damping_of(bar->forces, d), speed = tn_tendon_velocity(path, product->x);
        const tn_bar force_bar =
            tn_tendon_apply_vjp(path_bar, product->result_bar, path, scale * damping * speed);
        tn_tendon_velocity_vjp(path_bar, product->x_bar, scale * damping * force_bar, path, product->x);
        tn_damping_of_vjp(bar, d, scale * speed * force_bar);
        scale_bar += damping * speed * force_bar;
    }
    return scale_bar;
}
