#include "adjoint/constraint/weighed_rows.h"

/* Every compliance is the base one times factors, so the adjoints of their logarithms add up. */
static void compliances_vjp(tn_manifold_rows_bar *own, tn_soft_bar *soft_bar, const tn_row_bar *rows_bar,
                            const tn_row *rows, const tn_manifold_rows *manifold, tn_real impedance) {
    const tn_model *model = own->model_bar->model;
    const tn_real mu = manifold->interface.friction[0],
                  spread = manifold->pyramidal ? 1 + mu * mu : tn_splat(1);
    const tn_real weight = manifold->inverse_weight[0] * spread;
    tn_bar log_normal_bar = {0}, log_frictional_bar = {0};
    for (int i = 0; i < tn_rows_per_point(manifold->interface.condim, manifold->pyramidal); i++)
        *(manifold->pyramidal || i > 0 ? &log_frictional_bar : &log_normal_bar) +=
            rows[i].compliance * rows_bar[i].compliance;
    *tn_field_bar(own->model_bar, &model->impratio) -= log_frictional_bar / model->impratio;
    tn_soft_compliance_vjp(soft_bar,
                           (log_normal_bar + log_frictional_bar) / tn_soft_compliance(impedance, weight),
                           impedance, weight);
    own->inverse_weight[0] += spread * soft_bar->inverse_weight;
    own->interface.friction[0] += 2 / mu * log_frictional_bar;
    if (manifold->pyramidal)
        own->interface.friction[0] += 2 * mu * manifold->inverse_weight[0] * soft_bar->inverse_weight;
}

static void friction_spring_vjp(tn_manifold_rows_bar *own, tn_soft_bar *friction_bar,
                                const tn_manifold_rows *manifold) {
    const tn_model_bar *model_bar = own->model_bar;
    const tn_softness softness = tn_friction_softness(&manifold->interface);
    tn_softness_bar softness_bar = {0};
    tn_spring_vjp(&softness_bar, friction_bar, &softness, &manifold->friction_spring, model_bar->model);
    for (int k = 0; k < 2; k++)
        *tn_field_bar(model_bar, &manifold->interface.pair->friction_solref[k]) += softness_bar.solref[k];
    own->interface.softness.solimp[1] += softness_bar.solimp[1];
    *tn_field_bar(model_bar, &model_bar->model->timestep) += friction_bar->timestep;
}

TN_KERNEL void plain_rows_vjp(tn_manifold_rows_bar *own, tn_soft_bar *soft_bar, tn_soft_bar *friction_bar,
                              tn_row_bar *rows_bar, const tn_row *rows, const tn_point_rows *point,
                              tn_real impedance) {
    const tn_model *model = own->model_bar->model;
    const tn_manifold_rows *manifold = point->manifold;
    const tn_real position = point->distance - manifold->interface.margin;
    const tn_mask own_friction = tn_has_friction_solref(&manifold->interface);
    compliances_vjp(own, soft_bar, rows_bar, rows, manifold, impedance);
    for (int i = 0; i < tn_rows_per_point(manifold->interface.condim, manifold->pyramidal); i++) {
        const bool pushes = manifold->pyramidal || i == 0;
        const tn_mask apart = pushes ? tn_mask_if(false) : own_friction;
        const tn_real velocity = tn_spatial_dot(&rows[i].wrench, &manifold->twist);
        tn_bar velocity_bar =
            tn_soft_target_vjp(soft_bar, tn_bar_where(tn_not(apart), rows_bar[i].target), &manifold->spring,
                               impedance, position, pushes, velocity, model->timestep);
        if (tn_any(apart))
            velocity_bar += tn_soft_target_vjp(friction_bar, tn_bar_where(apart, rows_bar[i].target),
                                               &manifold->friction_spring, impedance, position, false,
                                               velocity, model->timestep);
        tn_spatial_bar_accumulate_along(&rows_bar[i].wrench, velocity_bar, &manifold->twist);
        tn_spatial_bar_accumulate_along(&own->twist, velocity_bar, &rows[i].wrench);
    }
}

static void point_rows_vjp(tn_manifold_rows_bar *own, tn_point_rows_bar *point_bar, tn_row_bar *rows_bar,
                           const tn_row *rows, const tn_point_rows *point) {
    const tn_model *model = own->model_bar->model;
    const tn_manifold_rows *manifold = point->manifold;
    const tn_softness *softness = &manifold->interface.softness;
    const tn_real position = point->distance - manifold->interface.margin;
    const tn_impedance impedance = tn_impedance_at(softness, position);
    const tn_mask own_friction = tn_has_friction_solref(&manifold->interface);
    tn_soft_bar soft_bar = {0}, friction_bar = {0};
    if (tn_weighs_rows(model))
        tn_weighed_contact_rows_vjp(own, &soft_bar, &friction_bar, rows_bar, rows, point, impedance.value);
    else
        plain_rows_vjp(own, &soft_bar, &friction_bar, rows_bar, rows, point, impedance.value);
    tn_impedance_vjp(&own->interface.softness, &soft_bar, softness, &impedance, position);
    tn_spring_vjp(&own->interface.softness, &soft_bar, softness, &manifold->spring, model);
    if (tn_any(own_friction)) friction_spring_vjp(own, &friction_bar, manifold);
    *tn_field_bar(own->model_bar, &model->timestep) += soft_bar.timestep;
    point_bar->distance += soft_bar.position;
    own->interface.margin -= soft_bar.position;
}

static tn_constraint_bar constraint_rows_vjp(const tn_model_bar *model_bar, tn_row_bar *rows_bar,
                                             const tn_row *rows, const tn_constraint *constraint,
                                             const tn_real *qvel) {
    if (tn_weighs_rows(model_bar->model))
        return tn_weighed_constraint_rows_vjp(model_bar, rows_bar, rows, constraint, qvel);
    return tn_soft_rows_vjp(model_bar, rows_bar, rows, constraint, qvel);
}

static tn_real friction_target(const tn_model *model, const tn_dry_friction *friction, tn_real velocity) {
    const tn_spring spring = tn_spring_of(&friction->softness, model);
    if (model->integrator == TN_DISCRETE) return velocity / (1 + model->timestep * spring.damping);
    return tn_soft_target(&spring, tn_splat(0), tn_splat(0), velocity, model->timestep);
}

const tn_law_adjoint tn_mujoco_law_adjoint = {
    .point_rows = point_rows_vjp, .constraint_rows = constraint_rows_vjp, .friction_target = friction_target};
