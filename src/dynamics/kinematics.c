#include "dynamics/kinematics.h"

#include "dynamics/mocap.h"

/* Most frames have their parent's axes, and most joints sit at their body's origin. */
static inline bool is_zero(tn_vec3 a) {
    return tn_all(tn_vec3_is_zero(a));
}
static inline bool is_unturned(const tn_placement *placement) {
    return tn_all(placement->unit_quat.w == 1) && is_zero(placement->unit_quat.v);
}

static inline void place(tn_pose *restrict child, const tn_pose *restrict parent,
                         const tn_placement *restrict placement) {
    child->pos = tn_to_world(parent, placement->pos);
    if (is_unturned(placement))
        child->rot = parent->rot;
    else
        for (int k = 0; k < 3; k++) child->rot.axis[k] = tn_apply(&parent->rot, placement->rot.axis[k]);
}

/* A slide moves the body along its axis; a hinge or a ball turns it about the anchor. This sets the dofs'
 * axes, and takes `pose` and `orientation` from before the joint to after it. */
static inline void apply_joint(const tn_kinematics *kinematics, int index, tn_pose *restrict pose,
                               tn_quat *restrict orientation) {
    const tn_joint *joint = &kinematics->model->joints[index];
    const tn_real *q = kinematics->qpos + joint->first_qpos;
    tn_joint_frame *frame = &kinematics->joints[index];
    tn_spatial *twists = kinematics->dof_twists + joint->first_dof;
    frame->before = *orientation;
    if (joint->type == TN_JOINT_SLIDE) {
        const tn_vec3 axis = tn_apply(&pose->rot, joint->unit_axis);
        *twists = tn_spatial_of(axis, tn_vec3_zero());
        frame->anchor = pose->pos;
        pose->pos = tn_add_scaled(pose->pos, *q - joint->reference, axis);
        return;
    }
    const bool at_origin = is_zero(joint->pos);
    frame->anchor = at_origin ? pose->pos : tn_to_world(pose, joint->pos);
    const tn_quat turn = joint->type == TN_JOINT_BALL
                             ? tn_quat_unit(tn_quat_load(q))
                             : tn_quat_about(joint->unit_axis, *q - joint->reference);
    *orientation = tn_quat_product(*orientation, turn);
    pose->rot = tn_quat_matrix(*orientation);
    if (!at_origin) pose->pos = tn_sub(frame->anchor, tn_apply(&pose->rot, joint->pos));
    if (joint->type == TN_JOINT_HINGE) twists->angular = tn_apply(&pose->rot, joint->unit_axis);
}

static void place_free_body(const tn_kinematics *kinematics, const tn_joint *joint) {
    const tn_real *q = kinematics->qpos + joint->first_qpos;
    const tn_quat orientation = kinematics->orientations[joint->body] = tn_quat_unit(tn_quat_load(q + 3));
    const tn_mat3 axes = tn_quat_matrix(orientation), world = tn_mat3_identity();
    tn_spatial *twists = kinematics->dof_twists + joint->first_dof;
    kinematics->bodies[joint->body] = (tn_pose){tn_vec3_load(q), axes};
    for (int k = 0; k < 3; k++) {
        twists[k] = tn_spatial_of(world.axis[k], tn_vec3_zero());
        twists[k + 3] = tn_spatial_of(tn_vec3_zero(), axes.axis[k]);
    }
}

static void place_body(const tn_kinematics *kinematics, int index) {
    const tn_body *body = &kinematics->model->bodies[index];
    const tn_joint *joints = kinematics->model->joints + body->first_joint;
    if (body->joint_count && joints->type == TN_JOINT_FREE) {
        place_free_body(kinematics, joints);
        return;
    }
    if (body->mocap && kinematics->model->takes[TN_INPUT_POSE]) {
        tn_place_mocap_body(kinematics, index);
        return;
    }
    const tn_pose *parent = &kinematics->bodies[body->parent];
    tn_pose *pose = &kinematics->bodies[index];
    tn_quat orientation = kinematics->orientations[body->parent];
    pose->pos = tn_to_world(parent, body->frame.pos);
    const bool turned = !is_unturned(&body->frame);
    if (turned) orientation = tn_quat_product(orientation, body->frame.unit_quat);
    /* A turn about the body's origin does not read the axes before it. */
    if (!body->joint_count || joints->type == TN_JOINT_SLIDE || !is_zero(joints->pos))
        pose->rot = tn_quat_matrix(orientation);
    for (int j = 0; j < body->joint_count; j++)
        apply_joint(kinematics, body->first_joint + j, pose, &orientation);
    kinematics->orientations[index] = orientation;
}

/* A turn about `axis` through `anchor` moves the origin at (anchor - origin) x axis. */
static void set_turning_twists(const tn_kinematics *kinematics, int index) {
    const tn_joint *joint = &kinematics->model->joints[index];
    if (joint->type != TN_JOINT_HINGE && joint->type != TN_JOINT_BALL) return;
    const tn_vec3 arm = tn_sub(kinematics->joints[index].anchor,
                               tn_tree_origin(kinematics, kinematics->model->dofs[joint->first_dof].tree));
    tn_spatial *twists = kinematics->dof_twists + joint->first_dof;
    const tn_vec3 *axes = kinematics->bodies[joint->body].rot.axis;
    if (joint->type == TN_JOINT_HINGE)
        *twists = tn_spatial_of(tn_cross(arm, twists->angular), twists->angular);
    else
        for (int k = 0; k < 3; k++) twists[k] = tn_spatial_of(tn_cross(arm, axes[k]), axes[k]);
}

/* The entries xx, yy, zz of a b', and yz, zx, xy. */
static inline tn_vec3 outer_diagonal(tn_vec3 a, tn_vec3 b) {
    return (tn_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}
static inline tn_vec3 outer_products(tn_vec3 a, tn_vec3 b) {
    return (tn_vec3){a.y * b.z, a.z * b.x, a.x * b.y};
}

/* The rotational inertia is sum_k I_k a_k a_k' + m (|c|^2 1 - c c'), for principal axes a_k and centre c. */
static inline void set_inertia(tn_inertia *restrict inertia, const tn_body *body, const tn_pose *inertial,
                               tn_vec3 origin) {
    const tn_vec3 centre = tn_sub(inertial->pos, origin), moment = tn_scale(body->mass, centre);
    const tn_vec3 squares = outer_diagonal(moment, centre);
    tn_vec3 diagonal = {squares.y + squares.z, squares.z + squares.x, squares.x + squares.y};
    tn_vec3 products = tn_scale(-1, outer_products(moment, centre));
    for (int k = 0; k < 3; k++) {
        const tn_vec3 axis = inertial->rot.axis[k], scaled = tn_scale(body->inertia[k], axis);
        diagonal = tn_add(diagonal, outer_diagonal(scaled, axis));
        products = tn_add(products, outer_products(scaled, axis));
    }
    *inertia = (tn_inertia){body->mass, moment, diagonal, products};
}

bool tn_kinematics_after(tn_kinematics *kinematics, const tn_model *model, const tn_real *qpos,
                         const tn_real *ctrl, double elapsed, tn_arena *arena) {
    *kinematics = (tn_kinematics){.model = model, .qpos = qpos, .ctrl = ctrl, .elapsed = elapsed};
    kinematics->bodies = tn_arena_array(arena, tn_pose, model->body_count);
    kinematics->orientations = tn_arena_array(arena, tn_quat, model->body_count);
    kinematics->joints = tn_arena_array(arena, tn_joint_frame, model->joint_count);
    kinematics->inertials = tn_arena_array(arena, tn_pose, model->body_count);
    kinematics->dof_twists = tn_arena_array(arena, tn_spatial, model->nv);
    kinematics->inertias = tn_arena_array(arena, tn_inertia, model->body_count);
    if (arena->failed) return false;

    kinematics->bodies[0] = kinematics->inertials[0] = (tn_pose){.rot = tn_mat3_identity()};
    kinematics->orientations[0] = tn_quat_identity();
    for (int b = 1; b < model->body_count; b++) place_body(kinematics, b);
    for (int j = 0; j < model->joint_count; j++) set_turning_twists(kinematics, j);
    for (int b = 1; b < model->body_count; b++) {
        const tn_body *body = &model->bodies[b];
        place(&kinematics->inertials[b], &kinematics->bodies[b], &body->inertial);
        if (body->tree >= 0)
            set_inertia(&kinematics->inertias[b], body, &kinematics->inertials[b],
                        tn_tree_origin(kinematics, body->tree));
    }
    return true;
}

bool tn_place_geoms(tn_kinematics *kinematics, tn_arena *arena) {
    const tn_model *model = kinematics->model;
    kinematics->geoms = tn_arena_array(arena, tn_pose, model->geom_count);
    if (arena->failed) return false;
    for (int g = 0; g < model->geom_count; g++)
        place(&kinematics->geoms[g], &kinematics->bodies[model->geoms[g].body], &model->geoms[g].frame);
    return true;
}

tn_pose tn_pose_on(const tn_kinematics *kinematics, int body, const tn_placement *placement) {
    tn_pose pose;
    place(&pose, &kinematics->bodies[body], placement);
    return pose;
}

void tn_body_twists(const tn_kinematics *kinematics, const tn_real *qvel, tn_spatial *twists) {
    const tn_model *model = kinematics->model;
    twists[0] = (tn_spatial){0};
    int dof = 0;
    for (int b = 1; b < model->body_count; b++) {
        tn_spatial twist = twists[model->bodies[b].parent];
        for (; dof <= model->bodies[b].last_dof; dof++)
            tn_spatial_accumulate(&twist, qvel[dof], &kinematics->dof_twists[dof]);
        twists[b] = twist;
    }
}

void tn_sum_subtrees(const tn_model *model, tn_spatial *wrenches) {
    for (int b = model->body_count - 1; b > 0; b--) {
        const int parent = model->bodies[b].parent;
        if (model->bodies[parent].tree >= 0) tn_spatial_accumulate(&wrenches[parent], 1, &wrenches[b]);
    }
}

void tn_apply_wrenches(const tn_kinematics *kinematics, tn_spatial *wrenches, tn_real *forces) {
    const tn_model *model = kinematics->model;
    tn_sum_subtrees(model, wrenches);
    for (int i = 0; i < model->nv; i++)
        forces[i] += tn_spatial_dot(&kinematics->dof_twists[i], &wrenches[model->dofs[i].body]);
}
