#include "adjoint/constraint/travel.h"

#include "adjoint/dynamics/mocap.h"

static void pivot_vjp(const tn_kinematics_bar *bar, tn_vec3_bar pivot_bar, int body) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_joint *joint = tn_pivot_joint(kinematics->model, body);
    const int weld = kinematics->model->bodies[body].weld;
    if (joint->type == TN_JOINT_FREE) {
        tn_bar_accumulate(&bar->inertials[weld].pos, pivot_bar);
        return;
    }
    const tn_pose *pose = &kinematics->bodies[weld];
    tn_fixed_point_vjp(&bar->bodies[weld], pivot_bar, pose, tn_pivot_of(kinematics, body));
    tn_field_accumulate(bar->model_bar, &joint->pos, tn_bar_apply_transposed(&pose->rot, pivot_bar));
}

/* The pivot of a body without joints is its carrier's origin. */
static void carried_vjp(const tn_kinematics_bar *bar, const tn_body_travel_bar *travel_bar, int body) {
    const tn_kinematics *kinematics = bar->kinematics;
    const int carrier = tn_carrier_of(kinematics->model, body);
    if (!carrier) return;
    const bool jointed = kinematics->model->bodies[body].tree >= 0;
    const tn_spatial_bar own_bar = tn_spatial_bar_of(travel_bar->shift, travel_bar->turn);
    const tn_vec3_bar pivot_bar = tn_carried_travel_vjp(
        bar, &own_bar, body, jointed ? tn_pivot_of(kinematics, body) : kinematics->bodies[carrier].pos);
    if (jointed)
        pivot_vjp(bar, pivot_bar, body);
    else
        tn_bar_accumulate(&bar->bodies[carrier].pos, tn_bar_add(pivot_bar, travel_bar->pivot));
}

void tn_travel_of_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar, const tn_body_travel_bar *travel_bar,
                      int body, const tn_spatial *twist, const tn_real *qvel) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_model *model = kinematics->model;
    const int tree = model->bodies[body].tree;
    if (tn_mocap_may_move(model)) carried_vjp(bar, travel_bar, body);
    if (tree < 0) return;
    const tn_real h = model->timestep;
    const tn_vec3 arm = tn_sub(tn_pivot_of(kinematics, body), tn_tree_origin(kinematics, tree));
    const tn_vec3 velocity = tn_velocity_at(twist, arm);
    *tn_field_bar(bar->model_bar, &model->timestep) +=
        tn_bar_dot(tn_add_scaled(velocity, 2 * h, tn_gravity_of(model)), travel_bar->shift) +
        tn_bar_dot(twist->angular, travel_bar->turn);
    if (!model->disabled.gravity)
        tn_field_accumulate(bar->model_bar, &model->gravity, tn_bar_scale(h * h, travel_bar->shift));
    tn_spatial_bar twist_bar = {.angular = tn_bar_scale(h, travel_bar->turn)};
    const tn_vec3_bar arm_bar =
        tn_velocity_at_vjp(&twist_bar, tn_bar_scale(h, travel_bar->shift), twist, arm);
    pivot_vjp(bar, tn_bar_add(travel_bar->pivot, arm_bar), body);
    for (int dof = model->bodies[body].last_dof; dof >= 0; dof = model->dofs[dof].parent)
        tn_dof_sum_vjp(bar, qvel_bar, &twist_bar, qvel, dof, 1);
}
