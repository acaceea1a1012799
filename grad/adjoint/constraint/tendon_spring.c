#include "adjoint/constraint/tendon_spring.h"

#include "adjoint/dynamics/lookahead.h"
#include "adjoint/dynamics/slopes.h"
#include "constraint/tendon_spring.h"
#include "model/law.h"

/* p = -h stiffness stretch(length + h J w) */
static void ends_vjp(const tn_forces_bar *bar, const tn_bar *z, const tn_real *velocity, int index) {
    const tn_model *model = bar->model_bar->model;
    const tn_tendon *tendon = &model->tendons[index];
    const tn_tendon_path *path = &bar->forces->tendons[index];
    const tn_real h = model->timestep, stiffness = tn_implicit_stiffness(bar->forces, index);
    if (tn_all(stiffness == 0)) return;
    const tn_real speed = tn_tendon_velocity(path, velocity), length = path->length + h * speed,
                  stretch = tn_tendon_stretch(tendon, length);
    const tn_bar impulse_bar = tn_tendon_apply_vjp(&bar->tendons[index], z, path, -h * stiffness * stretch),
                 length_bar =
                     tn_tendon_stretch_vjp(bar->model_bar, -h * stiffness * impulse_bar, tendon, length);
    bar->tendons[index].length += length_bar;
    tn_tendon_velocity_vjp(&bar->tendons[index], NULL, h * length_bar, path, velocity);
    *tn_field_bar(bar->model_bar, &model->timestep) += speed * length_bar - stiffness * stretch * impulse_bar;
    tn_implicit_stiffness_vjp(bar, index, tn_bar_where(stiffness != 0, -h * stretch * impulse_bar));
}

/* p = -h damping J w, where J gives the relative velocity of the ends. Returns tension_bar. */
static tn_bar sideways_vjp(const tn_forces_bar *bar, const tn_bar *z, const tn_real *velocity,
                           const tn_tendon_term *term, tn_real tension) {
    const tn_kinematics *kinematics = bar->forces->kinematics;
    const tn_model *model = kinematics->model;
    const tn_taut_span taut = tn_taut_span_of(kinematics, term, tension);
    if (tn_all(taut.damping == 0)) return (tn_bar){0};
    const tn_chain start = tn_chain_between(model, taut.span.bodies[0], taut.span.bodies[1]);
    tn_vec3 relative = {0};
    tn_vec3_bar impulse_bar = {0};
    for (tn_chain chain = start; tn_chain_next(&chain, model);) {
        const tn_vec3 unit =
            tn_velocity_at(&kinematics->dof_twists[chain.dof], tn_span_arm(kinematics, &taut.span, &chain));
        relative = tn_add_scaled(relative, chain.sign * velocity[chain.dof], unit);
        tn_bar_accumulate(&impulse_bar, tn_bar_along(chain.sign * z[chain.dof], unit));
    }
    const tn_bar product_bar = tn_bar_where(taut.damping != 0, -tn_bar_dot(relative, impulse_bar));
    *tn_field_bar(bar->model_bar, &model->timestep) += taut.damping * product_bar;
    const tn_lookahead_bar own = tn_spring_damping_vjp(bar->model_bar, model->timestep * product_bar,
                                                       taut.stiffness, taut.inverse_weight);
    const tn_bar pull_bar = own.stiffness / (taut.span.length + TN_LEAST_SPAN),
                 weight_bar = TN_SIDEWAYS_SHARE * own.inverse_weight;
    tn_tendon_span_bar span_bar = {.length = -taut.stiffness * pull_bar};
    for (tn_chain chain = start; tn_chain_next(&chain, model);) {
        const tn_spatial *twist = &kinematics->dof_twists[chain.dof];
        const tn_vec3 arm = tn_span_arm(kinematics, &taut.span, &chain), unit = tn_velocity_at(twist, arm);
        const tn_real *weight = &model->dofs[chain.dof].inverse_weight;
        tn_vec3_bar unit_bar = tn_bar_scale(
            -model->timestep * taut.damping * chain.sign,
            tn_bar_add(tn_bar_along(z[chain.dof], relative), tn_bar_scale(velocity[chain.dof], impulse_bar)));
        tn_bar_accumulate(&unit_bar, tn_bar_along(2 * *weight * weight_bar, unit));
        *tn_field_bar(bar->model_bar, weight) += tn_dot(unit, unit) * weight_bar;
        tn_bar_accumulate(&span_bar.ends[chain.side],
                          tn_velocity_at_vjp(&bar->kinematics.dof_twists[chain.dof], unit_bar, twist, arm));
    }
    tn_tendon_span_vjp(&bar->kinematics, &span_bar, &taut.span, term);
    *tn_field_bar(bar->model_bar, &term->factor) += tension * pull_bar;
    return term->factor * pull_bar;
}

void tn_add_tendon_springs_vjp(const tn_forces_bar *bar, const tn_bar *z, const tn_real *velocity) {
    const tn_model *model = bar->model_bar->model;
    for (int t = 0; tn_law_of(model)->conserving && t < model->tendon_count; t++) {
        ends_vjp(bar, z, velocity, t);
        const tn_tendon *tendon = &model->tendons[t];
        const tn_real tension = tn_span_tension(bar->forces, t), length = bar->forces->tendons[t].length;
        if (tn_all(tension == 0)) continue;
        tn_bar tension_bar = {0};
        for (int k = tendon->first_term; k < tendon->first_term + tendon->term_count; k++)
            tension_bar += sideways_vjp(bar, z, velocity, &model->tendon_terms[k], tension);
        const tn_real stretch = tn_tendon_stretch(tendon, length);
        const tn_bar stretch_bar =
            tn_tendon_secant(model, tendon, stretch) * tension_bar +
            tn_tendon_secant_vjp(bar->model_bar, stretch * tension_bar, tendon, stretch);
        bar->tendons[t].length += tn_tendon_stretch_vjp(bar->model_bar, stretch_bar, tendon, length);
    }
}
