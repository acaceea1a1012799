#include "adjoint/dynamics/damping.h"

#include "adjoint/dynamics/fluid.h"
#include "adjoint/dynamics/lookahead.h"
#include "adjoint/dynamics/passive.h"
#include "dynamics/actuation.h"

/* share = (high - low) / |excess|,  excess = 2 shared - low - high */
static void share_vjp(const tn_forces_bar *bar, int index, tn_bar share_bar, tn_real share) {
    const tn_real *range = bar->model_bar->model->actuators[index].force_range;
    const tn_real excess = 2 * bar->forces->efforts[index].shared - range[0] - range[1];
    const tn_mask held = (share > 0) & (share < 1);
    if (!tn_any(held)) return;
    const tn_bar width_bar = tn_bar_where(held, share_bar / tn_abs(excess)),
                 excess_bar = tn_bar_where(held, -share / excess * share_bar);
    tn_bar *range_bar = tn_field_bar(bar->model_bar, range);
    range_bar[0] -= excess_bar + width_bar;
    range_bar[1] -= excess_bar - width_bar;
    bar->efforts[index].shared += 2 * excess_bar;
}

static void servo_vjp(const tn_forces_bar *bar, int index, tn_bar damping_bar) {
    const tn_model *model = bar->model_bar->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_servo_damping damping = tn_servo_damping_of(bar->forces, index);
    if (tn_all(damping.share == 0)) return;
    const tn_bar rate_bar = damping.share * damping_bar;
    bar->efforts[index].bias.partials[1] -= rate_bar;
    bar->efforts[index].gain.partials[1] -= damping.input * rate_bar;
    const bool reads_ctrl = !tn_law_of(model)->conserving && actuator->act < 0;
    *(reads_ctrl ? &bar->ctrl[index] : &bar->efforts[index].input) -=
        bar->forces->efforts[index].gain.partials[1] * rate_bar;
    if (tn_stands_in_for_rk4(model)) tn_servo_spring_damping_vjp(bar, index, rate_bar);
    share_vjp(bar, index, damping.rate * damping_bar, damping.share);
}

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
        servo_vjp(bar, damper - model->tendon_count, damping_bar);
    else if (!model->disabled.damper)
        *tn_field_bar(bar->model_bar, &model->tendons[damper].damping) += damping_bar;
}

bool tn_damping_vjp(const tn_forces_bar *bar, const tn_product_bar *product) {
    const tn_model *model = bar->model_bar->model;
    const tn_damping_scope scope = tn_damping_scope_of(model);
    if (scope == TN_DAMP_NOTHING) return true;
    for (int i = 0; i < model->nv; i++) {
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
                                             tn_damping_of(bar->forces, d), !tn_law_of(model)->conserving));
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
