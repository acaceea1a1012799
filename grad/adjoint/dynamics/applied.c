#include "adjoint/dynamics/applied.h"

#include "adjoint/model/inputs.h"

/* wrench = (f, t + arm x f) */
void tn_applied_wrench_vjp(const tn_kinematics_bar *bar, const tn_spatial_bar *wrench_bar, int body,
                           tn_vec3 arm) {
    const tn_spatial_bar own_bar =
        tn_spatial_bar_of(tn_bar_velocity_at(wrench_bar, arm), wrench_bar->angular);
    for (int k = 0; k < 6; k++)
        tn_input_value_vjp(bar->model_bar, bar->ctrl, own_bar.at[k],
                           tn_wrench_inputs(bar->kinematics->model, body) + k);
    tn_bar_accumulate(&bar->inertials[body].pos,
                      tn_bar_cross(tn_applied_wrench(bar->kinematics, body).linear, wrench_bar->angular));
}

bool tn_add_outside_forces_vjp(const tn_forces_bar *bar) {
    const tn_kinematics *kinematics = bar->forces->kinematics;
    const tn_model *model = kinematics->model;
    for (int i = 0; model->takes[TN_INPUT_JOINT_FORCE] && i < model->nv; i++)
        tn_input_value_vjp(bar->model_bar, bar->kinematics.ctrl, bar->applied[i],
                           tn_joint_force_inputs(model) + i);
    if (!model->takes[TN_INPUT_WRENCH]) return true;
    tn_spatial *wrenches = tn_applied_wrenches(kinematics, bar->arena);
    const tn_spatial_bar *wrenches_bar = tn_wrenches_bar(kinematics, bar->applied, bar->arena);
    if (bar->arena->failed) return false;
    for (int b = 1; b < model->body_count; b++)
        if (model->bodies[b].tree >= 0 && tn_is_pushed(model, b))
            tn_applied_wrench_vjp(&bar->kinematics, &wrenches_bar[b], b, tn_centre_arm(kinematics, b));
    tn_apply_wrenches_vjp(&bar->kinematics, bar->applied, wrenches);
    return true;
}
