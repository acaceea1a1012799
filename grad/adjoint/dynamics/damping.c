#include "adjoint/dynamics/damping.h"

#include "adjoint/dynamics/fluid.h"

/* Returns damping_bar. */
static tn_bar damper_vjp(const tn_model *model, const tn_tendon_path_bar *path_bar,
                         const tn_product_bar *product, const tn_tendon_path *path, double damping) {
    const double count = tn_damped_part_count(model, path);
    tn_bar weight_bar = {0};
    for (int first = 0; first < path->dof_count;) {
        const tn_tendon_path part = tn_damped_part(model, path, first);
        weight_bar += tn_mass_add_outer_vjp(model, path_bar->moments + first, product, &part, count * damping,
                                            model->law == TN_LAW_MUJOCO);
        first += part.dof_count;
    }
    return count * weight_bar;
}

/* share = (high - low) / |excess|,  excess = 2 shared - low - high */
static void share_vjp(const tn_forces_bar *bar, int index, tn_bar share_bar, double share) {
    const double *range = bar->model_bar->model->actuators[index].force_range;
    const double excess = 2 * bar->forces->efforts[index].shared - range[0] - range[1];
    const tn_bar width_bar = share_bar / fabs(excess), excess_bar = -share / excess * share_bar;
    tn_bar *range_bar = tn_field_bar(bar->model_bar, range);
    range_bar[0] -= excess_bar + width_bar;
    range_bar[1] -= excess_bar - width_bar;
    bar->efforts[index].shared += 2 * excess_bar;
}

static void servo_vjp(const tn_forces_bar *bar, int index, const tn_product_bar *product) {
    const tn_model *model = bar->model_bar->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_servo_damping damping = tn_servo_damping_of(bar->forces, index);
    if (damping.share == 0 || !(actuator->affine_gain || actuator->affine_bias)) return;
    const tn_bar damping_bar = damper_vjp(model, &bar->transmissions[index], product,
                                          &bar->forces->transmissions[index], damping.slope * damping.share);
    const tn_bar slope_bar = damping.share * damping_bar;
    *tn_field_bar(bar->model_bar, &actuator->bias[2]) -= slope_bar;
    *tn_field_bar(bar->model_bar, &actuator->gain[2]) -= damping.input * slope_bar;
    const bool reads_ctrl = model->law == TN_LAW_MUJOCO && actuator->act < 0;
    *(reads_ctrl ? &bar->ctrl[index] : &bar->efforts[index].input) -= actuator->gain[2] * slope_bar;
    if (damping.share < 1) share_vjp(bar, index, damping.slope * damping_bar, damping.share);
}

bool tn_damping_vjp(const tn_forces_bar *bar, const tn_product_bar *product) {
    const tn_model *model = bar->model_bar->model;
    const tn_damping_scope scope = tn_damping_scope_of(model);
    if (scope == TN_DAMP_NOTHING) return true;
    for (int i = 0; !model->disabled.damper && i < model->nv; i++) {
        const double *damping = &model->joints[model->dofs[i].joint].damping;
        *tn_field_bar(bar->model_bar, damping) += product->x[i] * product->result_bar[i];
        product->x_bar[i] += *damping * product->result_bar[i];
    }
    if (scope == TN_DAMP_JOINTS) return true;
    for (int t = 0; !model->disabled.damper && t < model->tendon_count; t++) {
        const double *damping = &model->tendons[t].damping;
        *tn_field_bar(bar->model_bar, damping) +=
            damper_vjp(model, &bar->tendons[t], product, &bar->forces->tendons[t], *damping);
    }
    for (int a = 0; a < model->nu; a++) servo_vjp(bar, a, product);
    return tn_add_drag_slope_vjp(bar, product);
}
