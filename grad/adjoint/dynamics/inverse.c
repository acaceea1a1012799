#include "adjoint/dynamics/inverse.h"

typedef struct {
    const tn_kinematics_bar *bar;
    const tn_motion *motion;
    tn_bar *qvel_bar, *qacc_bar;
} motion_bar;

/* A += S qacc + V x W,  V += W,  W = S qvel. Takes `twist` and `own` from after the group to before it. */
static void cross_dofs_vjp(const motion_bar *pass, tn_body_motion_bar *own, tn_spatial *twist, int first,
                           int count) {
    const tn_motion *motion = pass->motion;
    if (motion->qacc)
        tn_dof_sum_vjp(pass->bar, pass->qacc_bar, &own->acceleration, motion->qacc, first, count);
    if (!motion->qvel) return;
    tn_spatial added = {0};
    for (int i = first; i < first + count; i++)
        tn_spatial_gain(&added, motion->qvel[i], &pass->bar->kinematics->dof_twists[i]);
    tn_spatial_gain(twist, -1, &added);
    tn_spatial_bar added_bar = own->twist;
    tn_twist_rate_vjp(&own->twist, &added_bar, &own->acceleration, twist, &added);
    tn_dof_sum_vjp(pass->bar, pass->qvel_bar, &added_bar, motion->qvel, first, count);
}

/* F = I A + V x* I V */
static void wrench_vjp(const motion_bar *pass, tn_body_motion_bar *own, int body) {
    const tn_spatial *twist = &pass->motion->twists[body];
    const tn_spatial_bar acceleration_bar =
        tn_body_momentum_vjp(pass->bar, body, &own->wrench, &pass->motion->accelerations[body]);
    tn_spatial_bar_gain(&own->acceleration, 1, &acceleration_bar);
    if (!pass->motion->qvel) return;
    const tn_spatial momentum = tn_momentum(&pass->bar->kinematics->inertias[body], twist);
    tn_spatial_bar momentum_bar = {0};
    tn_wrench_rate_vjp(&own->twist, &momentum_bar, &own->wrench, twist, &momentum);
    const tn_spatial_bar twist_bar = tn_body_momentum_vjp(pass->bar, body, &momentum_bar, twist);
    tn_spatial_bar_gain(&own->twist, 1, &twist_bar);
}

/* forces_i = S_i . (the wrenches of its subtree) + armature qacc_i */
static void forces_vjp(const motion_bar *pass, tn_body_motion_bar *bodies, const tn_bar *forces_bar) {
    const tn_kinematics *kinematics = pass->bar->kinematics;
    const tn_model *model = kinematics->model;
    for (int b = 1, i = 0; b < model->body_count; b++) {
        const int parent = model->bodies[b].parent;
        if (model->bodies[parent].tree >= 0)
            tn_spatial_bar_gain(&bodies[b].wrench, 1, &bodies[parent].wrench);
        for (; forces_bar && i <= model->bodies[b].last_dof; i++) {
            tn_spatial_bar_gain_along(&bodies[b].wrench, forces_bar[i], &kinematics->dof_twists[i]);
            tn_spatial_bar_gain_along(&pass->bar->dof_twists[i], forces_bar[i], &pass->motion->wrenches[b]);
            const double *armature = &model->joints[model->dofs[i].joint].armature;
            if (pass->motion->qacc)
                *tn_field_bar(pass->bar->model_bar, armature) += pass->motion->qacc[i] * forces_bar[i];
            if (pass->qacc_bar) pass->qacc_bar[i] += *armature * forces_bar[i];
        }
    }
}

void tn_body_motions_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar, tn_bar *qacc_bar,
                         tn_body_motion_bar *bodies, const tn_bar *forces_bar, const tn_motion *motion) {
    const tn_model *model = bar->kinematics->model;
    motion_bar pass = {.bar = bar, .motion = motion};
    pass.qvel_bar = qvel_bar;
    pass.qacc_bar = qacc_bar;
    forces_vjp(&pass, bodies, forces_bar);
    for (int b = model->body_count - 1, end = model->nv; b > 0; b--) {
        const tn_body *body = &model->bodies[b];
        if (body->tree >= 0) wrench_vjp(&pass, &bodies[b], b);
        tn_spatial twist = motion->twists[b];
        for (int count; end > 0 && model->dofs[end - 1].body == b; end -= count) {
            count = tn_dof_group_size(model, end - 1);
            cross_dofs_vjp(&pass, &bodies[b], &twist, end - count, count);
        }
        tn_spatial_bar_gain(&bodies[body->parent].twist, 1, &bodies[b].twist);
        tn_spatial_bar_gain(&bodies[body->parent].acceleration, 1, &bodies[b].acceleration);
    }
    if (motion->qvel && !model->disabled.gravity)
        tn_field_gain(bar->model_bar, &model->gravity, tn_bar_scale(-1, bodies[0].acceleration.linear));
}

bool tn_inverse_dynamics_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar, tn_bar *qacc_bar,
                             const tn_bar *forces_bar, const tn_motion *motion, tn_arena *scratch) {
    const tn_arena_mark mark = scratch->top;
    tn_body_motion_bar *bodies =
        tn_arena_zeros(scratch, tn_body_motion_bar, bar->kinematics->model->body_count);
    if (scratch->failed) return false;
    tn_body_motions_vjp(bar, qvel_bar, qacc_bar, bodies, forces_bar, motion);
    tn_arena_release(scratch, mark);
    return true;
}
