#include "dynamics/slopes.h"

static tn_slopes damper_slopes(const tn_model *model, tn_real linear, const tn_real poly[2],
                               tn_real velocity) {
    if (model->disabled.damper) return (tn_slopes){0};
    const tn_real speed = tn_abs(velocity), rate = linear + tn_secant_excess(poly, speed);
    return (tn_slopes){.rate = rate,
                       .damping = tn_law_of(model)->conserving ? tn_max(rate, 0)
                                                               : linear + tn_tangent_excess(poly, speed)};
}

tn_slopes tn_dof_slopes(const tn_forces *forces, int dof) {
    const tn_model *model = forces->kinematics->model;
    const tn_joint *joint = &model->joints[model->dofs[dof].joint];
    tn_slopes slopes = damper_slopes(model, joint->damping, joint->damping_poly, forces->qvel[dof]);
    if (model->disabled.spring) return slopes;
    slopes.stiffness = joint->stiffness;
    if (joint->has_polynomials) {
        tn_real stretch[6] = {0};
        tn_joint_stretch(model, joint, forces->kinematics->qpos, stretch);
        slopes.stiffness +=
            tn_tangent_excess(joint->stiffness_poly, tn_stretch_size(joint, stretch, dof - joint->first_dof));
    }
    const tn_real lookahead = tn_spring_damping(model, slopes.stiffness, model->dofs[dof].inverse_weight);
    slopes.rate += lookahead;
    slopes.damping += lookahead;
    return slopes;
}

tn_tendon_state tn_tendon_state_of(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    const tn_tendon *tendon = &model->tendons[index];
    tn_tendon_state at = {.stretch = tn_tendon_stretch(tendon, forces->tendons[index].length),
                          .velocity = tn_tendon_velocity(&forces->tendons[index], forces->qvel),
                          .cable = tn_is_cable(tendon)};
    at.plain = damper_slopes(model, tendon->damping, tendon->damping_poly, at.velocity);
    if (model->disabled.spring) return at;
    at.plain.stiffness = tn_select(
        at.stretch != 0, tendon->stiffness + tn_tangent_excess(tendon->stiffness_poly, at.stretch), 0);
    at.pull = tn_tendon_secant(model, tendon, at.stretch) * at.stretch;
    at.taut = at.cable & (at.pull > 0);
    if (!tn_any(at.taut)) return at;
    const tn_real drag = at.plain.rate * at.velocity;
    at.ratio = tn_select(drag > 0, 2, 1);
    if (tn_law_of(model)->conserving && !model->disabled.damper) at.creep = TN_CABLE_CREEP * tendon->damping;
    at.norm = tn_sqrt(at.pull * at.pull + drag * drag / (at.ratio * at.ratio) + at.creep * at.creep);
    at.share = tn_select(at.taut, at.pull / at.norm, 0);
    at.drag_share = tn_select(at.taut, drag / (at.ratio * at.norm), 0);
    return at;
}

/* A cable's tension T = S + share D has dT/dD = share^3 and dT/dS = 1 + ratio drag_share^3. Rows make the
 * linear part of a stiff tendon spring implicit, so only the rest of its tangent needs a damper. */
tn_slopes tn_tendon_slopes(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    const tn_tendon *tendon = &model->tendons[index];
    if (tn_tendon_is_inert(model, tendon)) return (tn_slopes){0};
    const tn_tendon_state at = tn_tendon_state_of(forces, index);
    const bool conserving = tn_law_of(model)->conserving;
    const tn_real share = tn_select(at.cable, at.share, 1),
                  spring_gain =
                      tn_select(at.taut, 1 + at.ratio * at.drag_share * at.drag_share * at.drag_share,
                                tn_select(at.cable, 0, 1));
    tn_slopes slopes = {share * at.plain.rate,
                        (conserving ? share : share * share * share) * at.plain.damping,
                        spring_gain * at.plain.stiffness};
    if (!conserving || !tendon->has_polynomials || model->disabled.spring) return slopes;
    const tn_real lookahead = tn_spring_damping(model, tn_tangent_excess(tendon->stiffness_poly, at.stretch),
                                                tn_path_inverse_weight(model, &forces->tendons[index]));
    slopes.rate += lookahead;
    slopes.damping += lookahead;
    return slopes;
}
