#include "adjoint/dynamics/armature.h"

#include "adjoint/dynamics/chain.h"

void tn_add_armature_mass_vjp(const tn_model_bar *model_bar, const tn_tendon_path_bar *tendons_bar,
                              const tn_product_bar *product, const tn_tendon_path *tendons) {
    const tn_model *model = model_bar->model;
    for (int t = 0; t < model->tendon_count; t++) {
        const tn_real *armature = &model->tendons[t].armature;
        *tn_field_bar(model_bar, armature) +=
            tn_mass_add_outer_vjp(model, tendons_bar[t].moments, product, &tendons[t], *armature, false);
    }
}

/* curvature = n . a + (|u|^2 - (n . u)^2) / length, so with the swing s its differential is
 *     n . da + 2 s . du - |s|^2 d length + (a - 2 (n . u) s) . dn. */
static void span_motion_vjp(const tn_forces_bar *bar, tn_bar curvature_bar, const tn_span_motion *motion,
                            const tn_tendon_term *term) {
    const tn_tendon_span *span = &motion->span;
    const tn_real rate = tn_dot(span->direction, tn_sub(motion->velocities[1], motion->velocities[0]));
    tn_tendon_span_bar span_bar = {
        .length = -tn_dot(motion->swing, motion->swing) * curvature_bar,
        .direction =
            tn_bar_along(curvature_bar, tn_add_scaled(motion->acceleration, -2 * rate, motion->swing))};
    for (int side = 0; side < 2; side++) {
        const tn_drift *drift = &motion->drifts[side];
        const tn_bar signed_bar = side ? curvature_bar : -curvature_bar;
        tn_drift_bar drift_bar = {0};
        span_bar.ends[side] =
            tn_drift_at_vjp(&drift_bar, tn_bar_along(signed_bar, span->direction), drift, motion->arms[side]);
        tn_bar_accumulate(&span_bar.ends[side],
                          tn_velocity_at_vjp(&drift_bar.twist, tn_bar_along(2 * signed_bar, motion->swing),
                                             &drift->twist, motion->arms[side]));
        tn_body_drift_vjp(&bar->kinematics, bar->qvel, &drift_bar, drift, bar->forces->qvel,
                          span->bodies[side]);
    }
    tn_tendon_span_vjp(&bar->kinematics, &span_bar, span, term);
}

void tn_tendon_curvature_vjp(const tn_forces_bar *bar, tn_bar curvature_bar, const tn_tendon *tendon) {
    for (int k = tendon->first_term; k < tendon->first_term + tendon->term_count; k++) {
        const tn_tendon_term *term = &bar->model_bar->model->tendon_terms[k];
        const tn_span_motion motion = tn_span_motion_of(bar->forces, term);
        *tn_field_bar(bar->model_bar, &term->factor) += motion.curvature * curvature_bar;
        span_motion_vjp(bar, term->factor * curvature_bar, &motion, term);
    }
}

void tn_add_armature_bias_vjp(const tn_forces_bar *bar) {
    const tn_forces *forces = bar->forces;
    const tn_model *model = bar->model_bar->model;
    for (int t = 0; t < model->tendon_count; t++) {
        const tn_tendon *tendon = &model->tendons[t];
        if (!tendon->spatial || tendon->wraps) continue;
        if (tn_all(tendon->armature == 0) && !tn_wants(bar->model_bar, &tendon->armature)) continue;
        const tn_real curvature = tn_tendon_curvature(forces, tendon);
        const tn_bar force_bar = tn_tendon_apply_vjp(&bar->tendons[t], bar->applied, &forces->tendons[t],
                                                     -tendon->armature * curvature);
        *tn_field_bar(bar->model_bar, &tendon->armature) -= curvature * force_bar;
        if (tn_any(tendon->armature != 0))
            tn_tendon_curvature_vjp(bar, -tendon->armature * force_bar, tendon);
    }
}
