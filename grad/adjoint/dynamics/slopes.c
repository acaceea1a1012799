#include "adjoint/dynamics/slopes.h"

#include "adjoint/dynamics/lookahead.h"

/* Returns velocity_bar. */
static tn_bar damper_slopes_vjp(const tn_model_bar *model_bar, tn_slopes_bar slopes_bar,
                                const tn_real *linear, const tn_real poly[2], tn_real velocity) {
    if (model_bar->model->disabled.damper) return (tn_bar){0};
    const tn_real speed = tn_abs(velocity);
    tn_bar secant_bar = slopes_bar.rate, tangent_bar = {0};
    if (tn_law_of(model_bar->model)->conserving)
        secant_bar += tn_bar_where(*linear + tn_secant_excess(poly, speed) >= 0, slopes_bar.damping);
    else
        tangent_bar = slopes_bar.damping;
    *tn_field_bar(model_bar, linear) += secant_bar + tangent_bar;
    const tn_bar speed_bar = tn_excess_vjp(model_bar, secant_bar, tangent_bar, poly, speed);
    if (tn_any(velocity == 0)) tn_flag_kink(model_bar, tn_bar_where(velocity == 0, speed_bar));
    return tn_bar_select(velocity < 0, -speed_bar, speed_bar);
}

void tn_dof_slopes_vjp(const tn_forces_bar *bar, int dof, tn_slopes_bar slopes_bar) {
    const tn_model_bar *model_bar = bar->model_bar;
    const tn_model *model = model_bar->model;
    const tn_joint *joint = &model->joints[model->dofs[dof].joint];
    bar->qvel[dof] += damper_slopes_vjp(model_bar, slopes_bar, &joint->damping, joint->damping_poly,
                                        bar->forces->qvel[dof]);
    if (model->disabled.spring) return;
    const tn_real *weight = &model->dofs[dof].inverse_weight;
    const tn_lookahead_bar own = tn_spring_damping_vjp(model_bar, slopes_bar.rate + slopes_bar.damping,
                                                       tn_dof_slopes(bar->forces, dof).stiffness, *weight);
    const tn_bar tangent_bar = slopes_bar.stiffness + own.stiffness;
    *tn_field_bar(model_bar, weight) += own.inverse_weight;
    *tn_field_bar(model_bar, &joint->stiffness) += tangent_bar;
    if (!joint->has_polynomials || tn_bar_is_zero(tangent_bar)) return;
    tn_real stretch[6] = {0};
    tn_joint_stretch(model, joint, bar->forces->kinematics->qpos, stretch);
    const int k = dof - joint->first_dof;
    const tn_real size = tn_stretch_size(joint, stretch, k);
    const tn_bar size_bar = tn_excess_vjp(model_bar, (tn_bar){0}, tangent_bar, joint->stiffness_poly, size);
    if (tn_joint_has_quaternion(joint->type)) tn_flag_kink(model_bar, tn_bar_where(size == 0, size_bar));
    tn_stretch_size_vjp(bar->stretches + joint->first_dof, size_bar, joint, stretch, k);
}

tn_bar tn_tendon_secant_vjp(const tn_model_bar *model_bar, tn_bar secant_bar, const tn_tendon *tendon,
                            tn_real stretch) {
    if (!model_bar->model->polynomial) {
        *tn_field_bar(model_bar, &tendon->stiffness) += secant_bar;
        return (tn_bar){0};
    }
    const tn_real secant = tendon->stiffness + tn_secant_excess(tendon->stiffness_poly, stretch);
    const tn_mask pushes = tn_is_cable(tendon) & (secant < 0);
    secant_bar = tn_bar_where(tn_not(pushes), secant_bar);
    *tn_field_bar(model_bar, &tendon->stiffness) += secant_bar;
    return tn_excess_vjp(model_bar, secant_bar, (tn_bar){0}, tendon->stiffness_poly, stretch);
}

typedef struct {
    tn_slopes_bar plain;
    tn_bar stretch, velocity;
} state_bar;

/* (share, drag_share) = (S, E) / |(S, E, creep)| */
static void shares_vjp(const tn_model_bar *model_bar, state_bar *at_bar, tn_bar share_bar,
                       tn_bar drag_share_bar, const tn_tendon_state *at, const tn_tendon *tendon) {
    const tn_bar along_bar = at->share * share_bar + at->drag_share * drag_share_bar,
                 pull_bar = tn_bar_where(at->taut, (share_bar - at->share * along_bar) / at->norm),
                 drag_bar = tn_bar_where(at->taut, (drag_share_bar - at->drag_share * along_bar) /
                                                       (at->norm * at->ratio));
    *tn_field_bar(model_bar, &tendon->damping) -=
        tn_bar_where(at->taut, TN_CABLE_CREEP * at->creep / (at->norm * at->norm) * along_bar);
    at_bar->plain.rate += at->velocity * drag_bar;
    at_bar->velocity += at->plain.rate * drag_bar;
    at_bar->stretch += tn_tendon_secant(model_bar->model, tendon, at->stretch) * pull_bar +
                       tn_tendon_secant_vjp(model_bar, at->stretch * pull_bar, tendon, at->stretch);
}

/* From the slopes to the plain ones and the state. A cable that is exactly taut counts as slack. Its damper
 * acts in full once springlength.0 is above 0, which no derivative can show, so that is flagged as a tie. */
static state_bar cable_vjp(const tn_forces_bar *bar, int index, tn_slopes_bar slopes_bar,
                           const tn_tendon_state *at) {
    const tn_model_bar *model_bar = bar->model_bar;
    const tn_tendon *tendon = &model_bar->model->tendons[index];
    if (!tn_any(at->cable)) return (state_bar){.plain = slopes_bar};
    const bool conserving = tn_law_of(model_bar->model)->conserving;
    const tn_real share = tn_select(at->cable, at->share, 1),
                  square = conserving ? tn_splat(1) : share * share,
                  gain = at->ratio * at->drag_share * at->drag_share,
                  spring_gain = tn_select(at->taut, 1 + gain * at->drag_share, tn_select(at->cable, 0, 1));
    state_bar at_bar = {.plain = {share * slopes_bar.rate, share * square * slopes_bar.damping,
                                  spring_gain * slopes_bar.stiffness}};
    const tn_bar share_bar = at->plain.rate * slopes_bar.rate +
                             (conserving ? 1.0 : 3.0) * square * at->plain.damping * slopes_bar.damping;
    tn_flag_tie(model_bar, &tendon->given_spring_length[0], tn_bar_where(at->cable, share_bar));
    tn_flag_kink(model_bar,
                 tn_bar_where(at->cable & (bar->forces->tendons[index].length == tendon->spring_length[1]),
                              share_bar));
    if (tn_any(at->taut))
        shares_vjp(model_bar, &at_bar, share_bar, 3 * gain * at->plain.stiffness * slopes_bar.stiffness, at,
                   tendon);
    return at_bar;
}

void tn_tendon_slopes_vjp(const tn_forces_bar *bar, int index, tn_slopes_bar slopes_bar) {
    const tn_model_bar *model_bar = bar->model_bar;
    const tn_model *model = model_bar->model;
    const tn_tendon *tendon = &model->tendons[index];
    const tn_tendon_path *path = &bar->forces->tendons[index];
    if (tn_tendon_is_inert(model, tendon) && !tn_wants(model_bar, &tendon->damping) &&
        !tn_wants(model_bar, &tendon->stiffness))
        return;
    const tn_tendon_state at = tn_tendon_state_of(bar->forces, index);
    state_bar at_bar = cable_vjp(bar, index, slopes_bar, &at);
    at_bar.velocity +=
        damper_slopes_vjp(model_bar, at_bar.plain, &tendon->damping, tendon->damping_poly, at.velocity);
    tn_tendon_velocity_vjp(&bar->tendons[index], bar->qvel, at_bar.velocity, path, bar->forces->qvel);
    if (model->disabled.spring) return;
    const tn_mask at_end =
        (path->length == tendon->spring_length[0]) | (path->length == tendon->spring_length[1]);
    tn_flag_kink(model_bar, tn_bar_where(at_end, tendon->stiffness * slopes_bar.stiffness));
    tn_bar excess_bar = tn_bar_where(at.stretch != 0, at_bar.plain.stiffness);
    *tn_field_bar(model_bar, &tendon->stiffness) += excess_bar;
    if (tn_law_of(model)->conserving && tendon->has_polynomials)
        excess_bar +=
            tn_path_spring_vjp(model_bar, &bar->tendons[index], slopes_bar.rate + slopes_bar.damping, path,
                               tn_tangent_excess(tendon->stiffness_poly, at.stretch));
    at_bar.stretch += tn_excess_vjp(model_bar, (tn_bar){0}, excess_bar, tendon->stiffness_poly, at.stretch);
    bar->tendons[index].length += tn_tendon_stretch_vjp(model_bar, at_bar.stretch, tendon, path->length);
}
