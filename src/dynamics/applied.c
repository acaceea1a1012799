#include "dynamics/applied.h"

tn_spatial tn_applied_wrench(const tn_kinematics *kinematics, int body) {
    const tn_input *inputs = tn_wrench_inputs(kinematics->model, body);
    tn_spatial wrench;
    for (int k = 0; k < 6; k++)
        wrench.at[k] = tn_input_value(kinematics->model, kinematics->ctrl, &inputs[k]);
    return wrench;
}

tn_spatial *tn_applied_wrenches(const tn_kinematics *kinematics, tn_arena *arena) {
    const tn_model *model = kinematics->model;
    tn_spatial *wrenches = tn_arena_zeros(arena, tn_spatial, model->body_count);
    for (int b = 1; wrenches && b < model->body_count; b++) {
        if (model->bodies[b].tree < 0 || !tn_is_pushed(model, b)) continue;
        const tn_spatial own = tn_applied_wrench(kinematics, b);
        wrenches[b] = tn_force_at(own.linear, tn_centre_arm(kinematics, b));
        wrenches[b].angular = tn_add(wrenches[b].angular, own.angular);
    }
    return wrenches;
}

bool tn_add_outside_forces(const tn_forces *forces, tn_arena *arena) {
    const tn_kinematics *kinematics = forces->kinematics;
    const tn_model *model = kinematics->model;
    for (int i = 0; model->takes[TN_INPUT_JOINT_FORCE] && i < model->nv; i++)
        forces->applied[i] += tn_input_value(model, kinematics->ctrl, tn_joint_force_inputs(model) + i);
    if (!model->takes[TN_INPUT_WRENCH]) return true;
    tn_spatial *wrenches = tn_applied_wrenches(kinematics, arena);
    if (wrenches) tn_apply_wrenches(kinematics, wrenches, forces->applied);
    return wrenches != NULL;
}
