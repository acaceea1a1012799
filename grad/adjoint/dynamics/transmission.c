#include "adjoint/dynamics/transmission.h"

#include "adjoint/dynamics/adhesion.h"
#include "adjoint/dynamics/slider_crank.h"
#include "adjoint/math/quat.h"
#include "adjoint/model/state.h"

tn_tendon_path_bar *tn_transmissions_bar_open(const tn_model *model, const tn_tendon_path *paths,
                                              tn_arena *arena) {
    int room = 0;
    for (int a = 0; a < model->actuator_count; a++) room += paths[a].dof_count;
    tn_tendon_path_bar *paths_bar = tn_arena_array(arena, tn_tendon_path_bar, model->actuator_count);
    tn_bar *moments = tn_arena_zeros(arena, tn_bar, room);
    for (int a = 0; !arena->failed && a < model->actuator_count; moments += paths[a++].dof_count)
        paths_bar[a] = (tn_tendon_path_bar){.moments = moments};
    return paths_bar;
}

/* A path lists its dofs from the last to the first. */
static tn_vec3_bar three_moments(const tn_bar *moments_bar) {
    return (tn_vec3_bar){moments_bar[2], moments_bar[1], moments_bar[0]};
}

static void drive_joint_vjp(const tn_kinematics_bar *bar, tn_bar *qpos_bar,
                            const tn_tendon_path_bar *path_bar, const tn_actuator *actuator) {
    const tn_joint *joint = &bar->kinematics->model->joints[actuator->joint];
    const tn_real *q = bar->kinematics->qpos + joint->first_qpos;
    tn_bar *gear_bar = tn_field_bar(bar->model_bar, actuator->gear), *own_bar = qpos_bar + joint->first_dof;
    if (!tn_joint_has_quaternion(joint->type)) {
        *gear_bar += *q * path_bar->length + path_bar->moments[0];
        *own_bar += actuator->gear[0] * path_bar->length;
        return;
    }
    const int scalars = tn_joint_scalar_count(joint->type);
    const tn_quat turn = tn_quat_load(q + scalars);
    const tn_vec3 axis = tn_vec3_load(actuator->gear + scalars);
    tn_vec3_bar axis_bar = three_moments(path_bar->moments);
    if (actuator->transmission == TN_DRIVE_JOINT_IN_PARENT) {
        const tn_mat3 rot = tn_quat_matrix(tn_quat_unit(turn));
        tn_bar_accumulate_array(own_bar + scalars,
                                tn_bar_scale(-1, tn_bar_cross(tn_apply_transposed(&rot, axis), axis_bar)));
        axis_bar = tn_bar_apply(&rot, axis_bar);
    }
    tn_bar_accumulate_array(gear_bar + scalars, axis_bar);
    if (joint->type == TN_JOINT_FREE) {
        tn_bar_accumulate_array(gear_bar, three_moments(path_bar->moments + 3));
        return;
    }
    const tn_vec3 rotation = tn_quat_log(turn);
    tn_bar_accumulate_array(gear_bar, tn_bar_along(path_bar->length, rotation));
    tn_bar_accumulate_array(own_bar, tn_quat_log_vjp(tn_bar_along(path_bar->length, axis), rotation));
}

static void drive_tendon_vjp(tn_bar *gear_bar, tn_tendon_path_bar *tendon_bar,
                             const tn_tendon_path_bar *path_bar, const tn_tendon_path *tendon, tn_real gear) {
    *gear_bar += tendon->length * path_bar->length;
    tendon_bar->length += gear * path_bar->length;
    for (int k = 0; k < tendon->dof_count; k++) {
        *gear_bar += tendon->moments[k] * path_bar->moments[k];
        tendon_bar->moments[k] += gear * path_bar->moments[k];
    }
}

/* length = gear . (offset, turn) */
static void site_length_vjp(const tn_kinematics_bar *bar, tn_bar length_bar, const tn_site_drive *drive,
                            const tn_actuator *actuator) {
    tn_pose_bar *base_bar = &bar->sites[actuator->reference_site], *site_bar = &bar->sites[actuator->site];
    tn_bar *gear_bar = tn_field_bar(bar->model_bar, actuator->gear);
    tn_bar_accumulate_array(gear_bar, tn_bar_along(length_bar, drive->offset));
    tn_bar_accumulate_array(gear_bar + 3, tn_bar_along(length_bar, drive->turn));
    tn_bar_accumulate(&site_bar->pos, tn_bar_along(length_bar, drive->force));
    tn_fixed_point_vjp(base_bar, tn_bar_along(-length_bar, drive->force), &drive->poses[0],
                       drive->poses[1].pos);
    const tn_vec3_bar rotation_bar = tn_bar_along(length_bar, tn_vec3_load(actuator->gear + 3));
    tn_bar_accumulate(&site_bar->turn,
                      tn_bar_apply(&drive->poses[1].rot, tn_quat_log_vjp(rotation_bar, drive->turn)));
    tn_bar_accumulate(&base_bar->turn,
                      tn_bar_apply(&drive->poses[0].rot, tn_quat_log_vjp(tn_bar_scale(-1, rotation_bar),
                                                                         tn_scale(-1, drive->turn))));
}

static void drive_site_vjp(const tn_kinematics_bar *bar, const tn_tendon_path_bar *path_bar,
                           const tn_actuator *actuator) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_model *model = kinematics->model;
    const tn_site_drive drive = tn_site_drive_of(kinematics, actuator);
    tn_pose_bar *poses_bar[2] = {&bar->sites[drive.sites[0]], &bar->sites[actuator->site]};
    tn_vec3_bar force_bar = {0}, torque_bar = {0};
    const tn_bar *moments_bar = path_bar->moments;
    for (tn_chain chain = drive.chain; tn_chain_next(&chain, model);) {
        const tn_bar moment_bar = chain.sign * *moments_bar++;
        const tn_spatial *twist = &kinematics->dof_twists[chain.dof];
        tn_spatial_bar *twist_bar = &bar->dof_twists[chain.dof];
        const tn_vec3 arm =
            tn_sub(drive.poses[chain.side].pos, tn_tree_origin(kinematics, model->dofs[chain.dof].tree));
        tn_bar_accumulate(&force_bar, tn_bar_along(moment_bar, tn_velocity_at(twist, arm)));
        tn_bar_accumulate(&torque_bar, tn_bar_along(moment_bar, twist->angular));
        tn_bar_accumulate(&twist_bar->angular, tn_bar_along(moment_bar, drive.torque));
        tn_bar_accumulate(&poses_bar[chain.side]->pos,
                          tn_velocity_at_vjp(twist_bar, tn_bar_along(moment_bar, drive.force), twist, arm));
    }
    tn_bar *gear_bar = tn_field_bar(bar->model_bar, actuator->gear);
    tn_bar_accumulate_array(gear_bar, tn_bar_apply_transposed(&drive.poses[0].rot, force_bar));
    const int side = tn_torque_side(actuator);
    tn_bar_accumulate_array(gear_bar + 3, tn_bar_apply_transposed(&drive.poses[side].rot, torque_bar));
    tn_fixed_direction_vjp(poses_bar[0], force_bar, drive.force);
    tn_fixed_direction_vjp(poses_bar[side], torque_bar, drive.torque);
    if (actuator->reference_site >= 0) site_length_vjp(bar, path_bar->length, &drive, actuator);
}

void tn_transmissions_vjp(const tn_kinematics_bar *bar, tn_bar *qpos_bar, tn_tendon_path_bar *tendons_bar,
                          const tn_tendon_path_bar *paths_bar, const tn_tendon_path *tendons) {
    const tn_model *model = bar->kinematics->model;
    for (int a = 0; a < model->actuator_count; a++) {
        const tn_actuator *actuator = &model->actuators[a];
        switch (actuator->transmission) {
        case TN_DRIVE_TENDON:
            drive_tendon_vjp(tn_field_bar(bar->model_bar, actuator->gear), &tendons_bar[actuator->tendon],
                             &paths_bar[a], &tendons[actuator->tendon], actuator->gear[0]);
            break;
        case TN_DRIVE_SITE: drive_site_vjp(bar, &paths_bar[a], actuator); break;
        case TN_DRIVE_CRANK: tn_drive_crank_vjp(bar, &paths_bar[a], actuator); break;
        case TN_DRIVE_BODY:
            if (TN_WIDTH == 1) tn_drive_body_vjp(bar, &paths_bar[a], actuator->body);
            break;
        default: drive_joint_vjp(bar, qpos_bar, &paths_bar[a], actuator);
        }
    }
}
