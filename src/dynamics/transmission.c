#include "dynamics/transmission.h"

#include "dynamics/adhesion.h"
#include "dynamics/slider_crank.h"

static tn_chain site_chain(const tn_model *model, const tn_actuator *actuator) {
    const int reference = actuator->reference_site < 0 ? 0 : model->sites[actuator->reference_site].body;
    return tn_chain_between(model, reference, model->sites[actuator->site].body);
}

static tn_quat driven_orientation(const tn_kinematics *kinematics, int index) {
    const tn_site *site = &kinematics->model->sites[index];
    return tn_quat_product(kinematics->orientations[site->body], site->frame.unit_quat);
}

tn_site_drive tn_site_drive_of(const tn_kinematics *kinematics, const tn_actuator *actuator) {
    const int site = actuator->site, base = actuator->reference_site < 0 ? site : actuator->reference_site;
    tn_site_drive drive = {.sites = {base, site},
                           .poses = {tn_site_pose(kinematics, base), tn_site_pose(kinematics, site)},
                           .chain = site_chain(kinematics->model, actuator)};
    drive.force = tn_apply(&drive.poses[0].rot, tn_vec3_load(actuator->gear));
    drive.torque = tn_apply(&drive.poses[tn_torque_side(actuator)].rot, tn_vec3_load(actuator->gear + 3));
    if (base == site) return drive;
    drive.offset = tn_to_local(&drive.poses[0], drive.poses[1].pos);
    drive.turn = tn_quat_between(driven_orientation(kinematics, base), driven_orientation(kinematics, site));
    return drive;
}

static void add_moment(tn_tendon_path *path, int dof, tn_real moment) {
    path->dofs[path->dof_count] = dof;
    path->moments[path->dof_count++] = moment;
}

static void add_three_moments(tn_tendon_path *path, int first_dof, tn_vec3 moments) {
    for (int k = 2; k >= 0; k--) add_moment(path, first_dof + k, tn_component(moments, k));
}

/* A ball's length is its rotation vector along the gear. A free joint has no length. */
static void drive_quaternion_joint(tn_tendon_path *path, const tn_kinematics *kinematics,
                                   const tn_actuator *actuator) {
    const tn_joint *joint = &kinematics->model->joints[actuator->joint];
    const tn_real *q = kinematics->qpos + joint->first_qpos;
    const int scalars = tn_joint_scalar_count(joint->type);
    const tn_quat turn = tn_quat_load(q + scalars);
    tn_vec3 axis = tn_vec3_load(actuator->gear + scalars);
    if (joint->type == TN_JOINT_BALL) path->length = tn_dot(axis, tn_quat_log(turn));
    if (actuator->transmission == TN_DRIVE_JOINT_IN_PARENT) {
        const tn_mat3 rot = tn_quat_matrix(tn_quat_unit(turn));
        axis = tn_apply_transposed(&rot, axis);
    }
    add_three_moments(path, joint->first_dof + scalars, axis);
    if (scalars) add_three_moments(path, joint->first_dof, tn_vec3_load(actuator->gear));
}

static void drive_tendon(tn_tendon_path *path, const tn_tendon_path *tendon, tn_real gear) {
    path->length = gear * tendon->length;
    for (int k = 0; k < tendon->dof_count; k++) add_moment(path, tendon->dofs[k], gear * tendon->moments[k]);
}

static void drive_site(tn_tendon_path *path, const tn_kinematics *kinematics, const tn_actuator *actuator) {
    const tn_model *model = kinematics->model;
    const tn_site_drive drive = tn_site_drive_of(kinematics, actuator);
    path->length = tn_dot(tn_vec3_load(actuator->gear), drive.offset) +
                   tn_dot(tn_vec3_load(actuator->gear + 3), drive.turn);
    for (tn_chain chain = drive.chain; tn_chain_next(&chain, model);) {
        const tn_spatial *twist = &kinematics->dof_twists[chain.dof];
        const tn_vec3 arm =
            tn_sub(drive.poses[chain.side].pos, tn_tree_origin(kinematics, model->dofs[chain.dof].tree));
        add_moment(path, chain.dof,
                   chain.sign * (tn_dot(drive.force, tn_velocity_at(twist, arm)) +
                                 tn_dot(drive.torque, twist->angular)));
    }
}

static int dof_bound(const tn_model *model, const tn_tendon_path *tendons, const tn_actuator *actuator) {
    switch (actuator->transmission) {
    case TN_DRIVE_TENDON: return tendons[actuator->tendon].dof_count;
    case TN_DRIVE_BODY: return model->nv;
    case TN_DRIVE_CRANK:
    case TN_DRIVE_SITE: return tn_chain_bound(site_chain(model, actuator), model);
    default: return tn_joint_dof_count(model->joints[actuator->joint].type);
    }
}

/* A hinge's or a slide's one dof and moment are in the model already. */
static tn_tendon_path scalar_joint_path(const tn_kinematics *kinematics, tn_actuator *actuator) {
    tn_joint *joint = &kinematics->model->joints[actuator->joint];
    return (tn_tendon_path){actuator->gear[0] * kinematics->qpos[joint->first_qpos], 1, &joint->first_dof,
                            actuator->gear};
}

/* A path with lists of its own. */
static tn_tendon_path build_path(const tn_kinematics *kinematics, const tn_tendon_path *tendons,
                                 const tn_actuator *actuator, tn_arena *arena) {
    const int room = dof_bound(kinematics->model, tendons, actuator);
    tn_tendon_path path = {.dofs = tn_arena_array(arena, int, room)};
    path.moments = tn_arena_array(arena, tn_real, room);
    if (arena->failed) return path;
    switch (actuator->transmission) {
    case TN_DRIVE_TENDON: drive_tendon(&path, &tendons[actuator->tendon], actuator->gear[0]); break;
    case TN_DRIVE_SITE: drive_site(&path, kinematics, actuator); break;
    case TN_DRIVE_CRANK: tn_drive_crank(&path, kinematics, actuator); break;
    case TN_DRIVE_BODY:
        if (TN_WIDTH == 1) tn_drive_body(&path, kinematics, actuator->body);
        break;
    default: drive_quaternion_joint(&path, kinematics, actuator);
    }
    return path;
}

tn_tendon_path *tn_transmissions_compute(const tn_kinematics *kinematics, const tn_tendon_path *tendons,
                                         tn_arena *arena) {
    const tn_model *model = kinematics->model;
    tn_tendon_path *paths = tn_arena_array(arena, tn_tendon_path, model->actuator_count);
    for (int a = 0; !arena->failed && a < model->actuator_count; a++) {
        tn_actuator *actuator = &model->actuators[a];
        if (actuator->transmission <= TN_DRIVE_JOINT_IN_PARENT &&
            !tn_joint_has_quaternion(model->joints[actuator->joint].type))
            paths[a] = scalar_joint_path(kinematics, actuator);
        else
            paths[a] = build_path(kinematics, tendons, actuator, arena);
    }
    return paths;
}
