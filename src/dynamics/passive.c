#include "dynamics/passive.h"

#include "dynamics/slopes.h"

void tn_joint_stretch(const tn_model *model, const tn_joint *joint, const tn_real *qpos, tn_real *stretch) {
    const tn_real *q = qpos + joint->first_qpos;
    const tn_placement *rest = &model->bodies[joint->body].frame;
    switch (joint->type) {
    case TN_JOINT_FREE:
        tn_vec3_store(stretch, tn_sub(tn_vec3_load(q), rest->pos));
        tn_vec3_store(stretch + 3, tn_quat_between(rest->unit_quat, tn_quat_load(q + 3)));
        break;
    case TN_JOINT_BALL: tn_vec3_store(stretch, tn_quat_log(tn_quat_load(q))); break;
    default: *stretch = *q - joint->spring_reference;
    }
}

static void add_polynomial_spring(const tn_forces *forces, const tn_joint *joint) {
    tn_real stretch[6] = {0};
    tn_joint_stretch(forces->kinematics->model, joint, forces->kinematics->qpos, stretch);
    for (int k = 0; k < tn_joint_dof_count(joint->type); k++)
        forces->applied[joint->first_dof + k] -=
            tn_secant_excess(joint->stiffness_poly, tn_stretch_size(joint, stretch, k)) * stretch[k];
}

void tn_add_springs(const tn_forces *forces) {
    const tn_model *model = forces->kinematics->model;
    if (model->disabled.spring) return;
    for (const tn_joint *joint = model->joints; joint < model->joints + model->joint_count; joint++) {
        if (tn_all(joint->stiffness == 0)) continue;
        tn_real stretch[6] = {0};
        tn_joint_stretch(model, joint, forces->kinematics->qpos, stretch);
        for (int k = 0; k < tn_joint_dof_count(joint->type); k++)
            forces->applied[joint->first_dof + k] -= joint->stiffness * stretch[k];
    }
    for (int j = 0; model->polynomial && j < model->joint_count; j++)
        if (model->joints[j].has_polynomials) add_polynomial_spring(forces, &model->joints[j]);
    for (int t = 0; t < model->tendon_count; t++) {
        const tn_tendon *tendon = &model->tendons[t];
        if (tn_tendon_is_inert(model, tendon)) continue;
        const tn_tendon_path *path = &forces->tendons[t];
        const tn_real stretch = tn_tendon_stretch(tendon, path->length),
                      secant = tn_tendon_secant(model, tendon, stretch) - tn_implicit_stiffness(forces, t);
        tn_tendon_apply(path, -secant * stretch, forces->applied);
    }
}

void tn_add_dampers(const tn_forces *forces) {
    const tn_model *model = forces->kinematics->model;
    if (model->polynomial)
        for (int i = 0; i < model->nv; i++)
            forces->applied[i] -= tn_dof_slopes(forces, i).rate * forces->qvel[i];
    else
        for (int i = 0; i < model->nv; i++) forces->applied[i] -= tn_dof_damping(model, i) * forces->qvel[i];
    for (int t = 0; t < model->tendon_count; t++) {
        const tn_tendon_path *path = &forces->tendons[t];
        const tn_real rate = tn_tendon_slopes(forces, t).rate;
        if (tn_any(rate != 0))
            tn_tendon_apply(path, -rate * tn_tendon_velocity(path, forces->qvel), forces->applied);
    }
}

tn_spatial *tn_compensation_wrenches(const tn_kinematics *kinematics, tn_arena *arena) {
    const tn_model *model = kinematics->model;
    tn_spatial *wrenches = NULL;
    for (int b = 1; b < model->body_count; b++) {
        const tn_body *body = &model->bodies[b];
        if (tn_all(body->gravcomp == 0) || body->tree < 0) continue;
        if (!wrenches) wrenches = tn_arena_zeros(arena, tn_spatial, model->body_count);
        if (!wrenches) return NULL;
        wrenches[b] =
            tn_force_at(tn_scale(-body->gravcomp * body->mass, model->gravity), tn_centre_arm(kinematics, b));
    }
    return wrenches;
}

bool tn_add_compensation(tn_forces *forces, tn_arena *arena) {
    const tn_model *model = forces->kinematics->model;
    tn_spatial *wrenches =
        tn_compensation_enabled(model) ? tn_compensation_wrenches(forces->kinematics, arena) : NULL;
    if (arena->failed || !wrenches) return !arena->failed;
    tn_apply_wrenches(forces->kinematics, wrenches, forces->compensation);
    for (int i = 0; i < model->nv; i++)
        if (!model->joints[model->dofs[i].joint].actuator_gravcomp)
            forces->applied[i] += forces->compensation[i];
    return true;
}
