#include "dynamics/inverse.h"

/* Across a group of dofs with twist W = S qvel:  A += S qacc + V x W,  V += W. */
static void cross_dofs(const tn_motion *motion, const tn_kinematics *kinematics, int first, int count,
                       int body) {
    tn_spatial *twist = &motion->twists[body], *acceleration = &motion->accelerations[body];
    if (motion->qacc)
        for (int i = first; i < first + count; i++)
            tn_spatial_gain(acceleration, motion->qacc[i], &kinematics->dof_twists[i]);
    if (!motion->qvel) return;
    tn_spatial added = {0};
    for (int i = first; i < first + count; i++)
        tn_spatial_gain(&added, motion->qvel[i], &kinematics->dof_twists[i]);
    const tn_spatial rate = tn_twist_rate(twist, &added);
    tn_spatial_gain(acceleration, 1, &rate);
    tn_spatial_gain(twist, 1, &added);
}

bool tn_inverse_dynamics(tn_motion *motion, const tn_kinematics *kinematics, tn_arena *arena) {
    const tn_model *model = kinematics->model;
    motion->twists = tn_arena_array(arena, tn_spatial, model->body_count);
    motion->accelerations = tn_arena_array(arena, tn_spatial, model->body_count);
    motion->wrenches = tn_arena_zeros(arena, tn_spatial, model->body_count);
    motion->forces = tn_arena_array(arena, double, model->nv);
    if (arena->failed) return false;

    motion->twists[0] = motion->accelerations[0] = (tn_spatial){0};
    if (motion->qvel && !model->disabled.gravity)
        motion->accelerations[0].linear = tn_scale(-1, model->gravity);
    int dof = 0;
    for (int b = 1; b < model->body_count; b++) {
        const tn_body *body = &model->bodies[b];
        motion->twists[b] = motion->twists[body->parent];
        motion->accelerations[b] = motion->accelerations[body->parent];
        if (body->tree < 0) continue;
        for (int count; dof <= body->last_dof; dof += count) {
            count = tn_dof_group_size(model, dof);
            cross_dofs(motion, kinematics, dof, count, b);
        }
        /* F = I A + V x* I V */
        const tn_spatial momentum = tn_momentum(&kinematics->inertias[b], &motion->twists[b]);
        const tn_spatial inertial = tn_momentum(&kinematics->inertias[b], &motion->accelerations[b]);
        motion->wrenches[b] = tn_wrench_rate(&motion->twists[b], &momentum);
        tn_spatial_gain(&motion->wrenches[b], 1, &inertial);
    }
    for (int i = 0; i < model->nv; i++)
        motion->forces[i] = motion->qacc ? model->joints[model->dofs[i].joint].armature * motion->qacc[i] : 0;
    tn_apply_wrenches(kinematics, motion->wrenches, motion->forces);
    return true;
}
