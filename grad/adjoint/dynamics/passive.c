#include "adjoint/dynamics/passive.h"

#include "adjoint/dynamics/lookahead.h"
#include "adjoint/dynamics/slopes.h"
#include "adjoint/math/quat.h"
#include "adjoint/model/state.h"

void tn_joint_stretch_vjp(const tn_forces_bar *bar, const tn_bar *stretch_bar, const tn_joint *joint,
                          const tn_real *stretch) {
    const tn_model_bar *model_bar = bar->model_bar;
    tn_bar *qpos_bar = bar->qpos + joint->first_dof;
    const int scalars = tn_joint_scalar_count(joint->type);
    for (int k = 0; k < scalars; k++) qpos_bar[k] += stretch_bar[k];
    if (!tn_joint_has_quaternion(joint->type)) {
        *tn_field_bar(model_bar, &joint->spring_reference) -= *stretch_bar;
        return;
    }
    const tn_vec3 rotation = tn_vec3_load(stretch + scalars);
    const tn_vec3_bar rotation_bar = tn_bar_load(stretch_bar + scalars);
    tn_bar_accumulate_array(qpos_bar + scalars, tn_quat_log_vjp(rotation_bar, rotation));
    if (joint->type == TN_JOINT_BALL) return;
    const tn_placement *rest = &model_bar->model->bodies[joint->body].frame;
    tn_field_accumulate(model_bar, &rest->pos, tn_bar_scale(-1, tn_bar_load(stretch_bar)));
    tn_placement_turn_accumulate(model_bar, rest,
                                 tn_quat_log_vjp(tn_bar_scale(-1, rotation_bar), tn_scale(-1, rotation)));
}

static void joint_spring_vjp(const tn_forces_bar *bar, const tn_joint *joint) {
    const tn_model_bar *model_bar = bar->model_bar;
    const tn_bar *force_bar = bar->applied + joint->first_dof;
    const bool pulls = tn_any(joint->stiffness != 0) || joint->has_polynomials;
    if (!pulls && !tn_wants(model_bar, &joint->stiffness)) return;
    const int count = tn_joint_dof_count(joint->type);
    tn_real stretch[6] = {0};
    tn_joint_stretch(model_bar->model, joint, bar->forces->kinematics->qpos, stretch);
    for (int k = 0; k < count; k++) *tn_field_bar(model_bar, &joint->stiffness) -= stretch[k] * force_bar[k];
    if (!pulls) return;
    tn_bar stretch_bar[6] = {0};
    for (int k = 0; k < count; k++) stretch_bar[k] = -joint->stiffness * force_bar[k];
    for (int k = 0; joint->has_polynomials && k < count; k++) {
        const tn_real size = tn_stretch_size(joint, stretch, k);
        if (bar->stretches) stretch_bar[k] += bar->stretches[joint->first_dof + k];
        stretch_bar[k] -= tn_secant_excess(joint->stiffness_poly, size) * force_bar[k];
        tn_stretch_size_vjp(
            stretch_bar,
            tn_excess_vjp(model_bar, -stretch[k] * force_bar[k], (tn_bar){0}, joint->stiffness_poly, size),
            joint, stretch, k);
    }
    tn_joint_stretch_vjp(bar, stretch_bar, joint, stretch);
}

/* At an end of the slack range the length and the ends are each differentiated from above. */
tn_bar tn_tendon_stretch_vjp(const tn_model_bar *model_bar, tn_bar stretch_bar, const tn_tendon *tendon,
                             tn_real length) {
    const tn_real *ends = tendon->spring_length;
    *tn_field_bar(model_bar, &ends[0]) -= tn_bar_where(length <= ends[0], stretch_bar);
    *tn_field_bar(model_bar, &ends[1]) -= tn_bar_where(length > ends[1], stretch_bar);
    for (int end = 0; end < 2; end++) {
        if (!tn_any(length == ends[end])) continue;
        const tn_bar effect_bar = tn_bar_where(length == ends[end], stretch_bar);
        if (tendon->has_spring_length) tn_flag_tie(model_bar, &tendon->given_spring_length[end], effect_bar);
        tn_flag_kink(model_bar, tn_bar_where(ends[0] != ends[1], effect_bar));
    }
    return tn_bar_where((length < ends[0]) | (length >= ends[1]), stretch_bar);
}

static void tendon_spring_vjp(const tn_forces_bar *bar, int index) {
    const tn_model *model = bar->model_bar->model;
    const tn_tendon *tendon = &model->tendons[index];
    if (tn_tendon_is_inert(model, tendon) && !tn_wants(bar->model_bar, &tendon->stiffness)) return;
    const tn_tendon_path *path = &bar->forces->tendons[index];
    const tn_real stretch = tn_tendon_stretch(tendon, path->length),
                  secant =
                      tn_tendon_secant(model, tendon, stretch) - tn_implicit_stiffness(bar->forces, index);
    const tn_bar force_bar = tn_tendon_apply_vjp(&bar->tendons[index], bar->applied, path, -secant * stretch),
                 stretch_bar = tn_tendon_secant_vjp(bar->model_bar, -stretch * force_bar, tendon, stretch) -
                               secant * force_bar;
    tn_implicit_stiffness_vjp(bar, index, stretch * force_bar);
    bar->tendons[index].length += tn_tendon_stretch_vjp(bar->model_bar, stretch_bar, tendon, path->length);
}

void tn_dof_damping_vjp(const tn_model_bar *model_bar, int dof, tn_bar damping_bar) {
    const tn_model *model = model_bar->model;
    if (!model->disabled.damper)
        *tn_field_bar(model_bar, &model->joints[model->dofs[dof].joint].damping) += damping_bar;
    if (tn_any(tn_dof_spring_damping(model, dof) != 0))
        tn_dof_spring_damping_vjp(model_bar, dof, damping_bar);
}

void tn_add_dampers_vjp(const tn_forces_bar *bar) {
    const tn_model *model = bar->model_bar->model;
    const tn_real *qvel = bar->forces->qvel;
    for (int i = 0; model->polynomial && i < model->nv; i++) {
        bar->qvel[i] -= tn_dof_slopes(bar->forces, i).rate * bar->applied[i];
        tn_dof_slopes_vjp(bar, i, (tn_slopes_bar){.rate = -qvel[i] * bar->applied[i]});
    }
    for (int i = 0; !model->polynomial && i < model->nv; i++) {
        bar->qvel[i] -= tn_dof_damping(model, i) * bar->applied[i];
        tn_dof_damping_vjp(bar->model_bar, i, -qvel[i] * bar->applied[i]);
    }
    for (int t = 0; t < model->tendon_count; t++) {
        const tn_tendon *tendon = &model->tendons[t];
        if (tn_tendon_is_inert(model, tendon) && !tn_wants(bar->model_bar, &tendon->damping)) continue;
        const tn_tendon_path *path = &bar->forces->tendons[t];
        const tn_real rate = tn_tendon_slopes(bar->forces, t).rate, velocity = tn_tendon_velocity(path, qvel);
        const tn_bar force_bar = tn_tendon_apply_vjp(&bar->tendons[t], bar->applied, path, -rate * velocity);
        tn_tendon_slopes_vjp(bar, t, (tn_slopes_bar){.rate = -velocity * force_bar});
        tn_tendon_velocity_vjp(&bar->tendons[t], bar->qvel, -rate * force_bar, path, qvel);
    }
}

void tn_add_springs_vjp(const tn_forces_bar *bar) {
    const tn_model *model = bar->model_bar->model;
    if (model->disabled.spring) return;
    for (int j = 0; j < model->joint_count; j++) joint_spring_vjp(bar, &model->joints[j]);
    for (int t = 0; t < model->tendon_count; t++) tendon_spring_vjp(bar, t);
}

/* The force -gravcomp mass gravity acts at the centre of mass. */
static void lift_vjp(const tn_forces_bar *bar, int index, const tn_spatial_bar *wrench_bar) {
    const tn_model *model = bar->model_bar->model;
    const tn_body *body = &model->bodies[index];
    const tn_vec3_bar force_bar =
        tn_bar_velocity_at(wrench_bar, tn_centre_arm(bar->forces->kinematics, index));
    const tn_bar lifted_bar = -tn_bar_dot(model->gravity, force_bar);
    *tn_field_bar(bar->model_bar, &body->gravcomp) += body->mass * lifted_bar;
    if (tn_all(body->gravcomp == 0)) return;
    const tn_real lifted = body->gravcomp * body->mass;
    *tn_field_bar(bar->model_bar, &body->mass) += body->gravcomp * lifted_bar;
    tn_field_accumulate(bar->model_bar, &model->gravity, tn_bar_scale(-lifted, force_bar));
    tn_bar_accumulate(&bar->kinematics.inertials[index].pos,
                      tn_bar_cross(tn_scale(-lifted, model->gravity), wrench_bar->angular));
}

static bool compensation_matters(const tn_model_bar *model_bar) {
    const tn_model *model = model_bar->model;
    for (const tn_body *body = model->bodies + 1; body < model->bodies + model->body_count; body++)
        if (tn_any(body->gravcomp != 0) || tn_wants(model_bar, &body->gravcomp))
            return tn_compensation_enabled(model);
    return false;
}

bool tn_add_compensation_vjp(const tn_forces_bar *bar) {
    const tn_model *model = bar->model_bar->model;
    if (!compensation_matters(bar->model_bar)) return true;
    for (int i = 0; i < model->nv; i++)
        if (!model->joints[model->dofs[i].joint].actuator_gravcomp) bar->compensation[i] += bar->applied[i];
    const tn_arena_mark mark = bar->arena->top;
    tn_spatial *wrenches = tn_compensation_wrenches(bar->forces->kinematics, bar->arena);
    const tn_spatial_bar *wrenches_bar =
        tn_wrenches_bar(bar->forces->kinematics, bar->compensation, bar->arena);
    if (bar->arena->failed) return false;
    if (wrenches) tn_apply_wrenches_vjp(&bar->kinematics, bar->compensation, wrenches);
    for (int b = 1; b < model->body_count; b++)
        if (model->bodies[b].tree >= 0) lift_vjp(bar, b, &wrenches_bar[b]);
    tn_arena_release(bar->arena, mark);
    return true;
}
