#include "adjoint/dynamics/kinematics.h"

#include "adjoint/dynamics/mocap.h"
#include "adjoint/model/state.h"

bool tn_kinematics_bar_open(tn_kinematics_bar *bar, const tn_kinematics *kinematics,
                            const tn_model_bar *model_bar, tn_arena *arena) {
    const tn_model *model = kinematics->model;
    *bar = (tn_kinematics_bar){.kinematics = kinematics, .model_bar = model_bar};
    const size_t poses = 2 * (size_t)model->body_count + model->geom_count + model->site_count;
    bar->bodies =
        tn_arena_take_zeroed(arena, poses * sizeof *bar->bodies + model->nv * sizeof *bar->dof_twists +
                                        model->body_count * sizeof *bar->inertias);
    if (arena->failed) return false;
    bar->inertials = bar->bodies + model->body_count;
    bar->geoms = bar->inertials + model->body_count;
    bar->sites = bar->geoms + model->geom_count;
    bar->dof_twists = (tn_spatial_bar *)(bar->bodies + poses);
    bar->inertias = (tn_inertia_bar *)(bar->dof_twists + model->nv);
    return true;
}

void tn_body_twists_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar, tn_spatial_bar *twists_bar,
                        const tn_real *qvel) {
    const tn_model *model = bar->kinematics->model;
    for (int b = model->body_count - 1; b > 0; b--)
        tn_spatial_bar_accumulate(&twists_bar[model->bodies[b].parent], 1, &twists_bar[b]);
    for (int i = 0; i < model->nv; i++)
        tn_dof_sum_vjp(bar, qvel_bar, &twists_bar[model->dofs[i].body], qvel, i, 1);
}

tn_spatial_bar *tn_wrenches_bar(const tn_kinematics *kinematics, const tn_bar *forces_bar, tn_arena *arena) {
    const tn_model *model = kinematics->model;
    tn_spatial_bar *wrenches_bar = tn_arena_array(arena, tn_spatial_bar, model->body_count);
    if (!wrenches_bar) return NULL;
    wrenches_bar[0] = (tn_spatial_bar){0};
    for (int b = 1, i = 0; b < model->body_count; b++) {
        tn_spatial_bar sum = wrenches_bar[model->bodies[b].parent];
        for (; i <= model->bodies[b].last_dof; i++)
            tn_spatial_bar_accumulate_along(&sum, forces_bar[i], &kinematics->dof_twists[i]);
        wrenches_bar[b] = sum;
    }
    return wrenches_bar;
}

void tn_apply_wrenches_vjp(const tn_kinematics_bar *bar, const tn_bar *forces_bar, tn_spatial *wrenches) {
    const tn_model *model = bar->kinematics->model;
    tn_sum_subtrees(model, wrenches);
    for (int i = 0; i < model->nv; i++)
        tn_spatial_bar_accumulate_along(&bar->dof_twists[i], forces_bar[i], &wrenches[model->dofs[i].body]);
}

/* The child's pose is the parent's times the placement. */
static void place_vjp(const tn_kinematics_bar *bar, int parent, const tn_placement *placement,
                      const tn_pose_bar *child_bar) {
    const tn_mat3 *axes = &bar->kinematics->bodies[parent].rot;
    if (tn_wants(bar->model_bar, &placement->pos))
        tn_field_accumulate(bar->model_bar, &placement->pos, tn_bar_apply_transposed(axes, child_bar->pos));
    if (tn_wants(bar->model_bar, &placement->unit_quat))
        tn_placement_turn_accumulate(
            bar->model_bar, placement,
            tn_bar_apply_transposed(&placement->rot, tn_bar_apply_transposed(axes, child_bar->turn)));
    tn_bar_accumulate(&bar->bodies[parent].pos, child_bar->pos);
    tn_bar_accumulate(
        &bar->bodies[parent].turn,
        tn_bar_add(child_bar->turn, tn_bar_cross(tn_apply(axes, placement->pos), child_bar->pos)));
}

/* From here on, `moved` is the adjoint of a small rigid motion of a body and all that it carries, about its
 * tree's origin. It acts as a wrench does, and this is its torque about the point at `arm`. */
static inline tn_vec3_bar turn_about(const tn_spatial_bar *moved, tn_vec3 arm) {
    return tn_bar_sub(moved->angular, tn_bar_cross(arm, moved->linear));
}

/* The principal moments and axes are in the rotational inertia as sum_k I_k a_k a_k'. The three moments'
 * adjoints add up to the trace. */
static inline void principal_inertia_vjp(const tn_kinematics_bar *bar, int index) {
    const tn_body *body = &bar->kinematics->model->bodies[index];
    const tn_inertia_bar *own = &bar->inertias[index];
    const tn_vec3 *axes = bar->kinematics->inertials[index].rot.axis, moments = tn_vec3_load(body->inertia);
    const tn_vec3_bar first = tn_inertia_bar_apply(own, axes[0]), second = tn_inertia_bar_apply(own, axes[1]);
    const tn_bar x = 0.5 * tn_bar_dot(axes[0], first), y = 0.5 * tn_bar_dot(axes[1], second);
    const tn_vec3_bar turn_bar = {(moments.y - moments.z) * tn_bar_dot(axes[2], second),
                                  (moments.z - moments.x) * tn_bar_dot(axes[2], first),
                                  (moments.x - moments.y) * tn_bar_dot(axes[1], first)};
    tn_bar_accumulate_array(tn_field_bar(bar->model_bar, body->inertia),
                            (tn_vec3_bar){x, y, own->diagonal.x + own->diagonal.y + own->diagonal.z - x - y});
    tn_placement_turn_accumulate(bar->model_bar, &body->inertial, turn_bar);
}

/* Take a body's spatial inertia to its parameters. Returns its share of `moved`. */
static inline tn_spatial_bar inertia_vjp(const tn_kinematics_bar *bar, int index) {
    const tn_model_bar *model_bar = bar->model_bar;
    const tn_body *body = &model_bar->model->bodies[index];
    const tn_inertia_bar *own = &bar->inertias[index];
    const tn_spatial_bar moved = tn_inertia_motion_vjp(own, &bar->kinematics->inertias[index]);
    if (tn_wants(model_bar, &body->mass)) {
        const tn_vec3 arm = tn_centre_arm(bar->kinematics, index);
        *tn_field_bar(model_bar, &body->mass) +=
            own->mass + tn_bar_dot(arm, own->moment) + 0.5 * tn_bar_dot(arm, tn_parallel_axis_vjp(own, arm));
    }
    if (tn_wants(model_bar, &body->inertial.pos))
        tn_field_accumulate(model_bar, &body->inertial.pos,
                            tn_bar_apply_transposed(&bar->kinematics->bodies[index].rot, moved.linear));
    if (tn_wants(model_bar, &body->inertia) || tn_wants(model_bar, &body->inertial.unit_quat))
        principal_inertia_vjp(bar, index);
    return moved;
}

/* A motion d changes a dof's twist S by d x S, and the dof's own coordinate is the motion S. */
static inline void dofs_vjp(const tn_kinematics_bar *bar, tn_spatial_bar *moved, tn_bar *own_bar, int first,
                            int count) {
    const tn_spatial *twists = bar->kinematics->dof_twists;
    for (int i = first; i < first + count; i++) {
        const tn_spatial_bar rate = tn_bar_wrench_rate(&twists[i], &bar->dof_twists[i]);
        tn_spatial_bar_accumulate(moved, 1, &rate);
    }
    for (int i = first; i < first + count; i++) own_bar[i - first] += tn_spatial_bar_dot(&twists[i], moved);
}

/* The axes of a body just before one of its joints acts, or after the last. */
static inline const tn_mat3 *axes_before(const tn_kinematics *kinematics, const tn_body *body, int joint,
                                         tn_mat3 *room) {
    if (joint == body->first_joint + body->joint_count)
        return &kinematics->bodies[body - kinematics->model->bodies].rot;
    *room = tn_quat_matrix(kinematics->joints[joint].before);
    return room;
}

/* `moved`, about the point at `arm` and along these axes. */
static inline tn_spatial_bar seen_from(const tn_mat3 *axes, tn_vec3 arm, const tn_spatial_bar *moved) {
    return tn_spatial_bar_of(tn_bar_apply_transposed(axes, moved->linear),
                             tn_bar_apply_transposed(axes, turn_about(moved, arm)));
}

/* A joint's anchor and axis, given `moved` on both sides of it. To shift or tilt a hinge or a ball in its
 * body is to move the frame before it, and then to move the frame after it back. Returns `before` in the
 * body's frame before the joint. */
static inline tn_spatial_bar pivot_vjp(const tn_kinematics_bar *bar, int index, tn_vec3 origin,
                                       const tn_spatial_bar *before, const tn_spatial_bar *after) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_joint *joint = &kinematics->model->joints[index];
    const tn_body *body = &kinematics->model->bodies[joint->body];
    const tn_vec3 arm = tn_sub(kinematics->joints[index].anchor, origin);
    tn_mat3 room;
    tn_spatial_bar first = seen_from(axes_before(kinematics, body, index, &room), arm, before);
    const tn_spatial_bar second = seen_from(axes_before(kinematics, body, index + 1, &room), arm, after);
    tn_field_accumulate(bar->model_bar, &joint->pos, tn_bar_sub(first.linear, second.linear));
    if (joint->type == TN_JOINT_HINGE)
        tn_field_accumulate(bar->model_bar, &joint->unit_axis,
                            tn_bar_cross(joint->unit_axis, tn_bar_sub(second.angular, first.angular)));
    tn_bar_accumulate(&first.angular, tn_bar_cross(joint->pos, first.linear));
    return first;
}

/* The same for a slide's axis. */
static tn_spatial_bar slide_vjp(const tn_kinematics_bar *bar, int index, tn_vec3 origin,
                                const tn_spatial_bar *before, const tn_spatial_bar *after) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_joint *joint = &kinematics->model->joints[index];
    const tn_mat3 axes = tn_quat_matrix(kinematics->joints[index].before);
    const tn_vec3_bar axis_bar =
        tn_bar_add(bar->dof_twists[joint->first_dof].linear,
                   tn_bar_scale(kinematics->qpos[joint->first_qpos] - joint->reference, after->linear));
    tn_field_accumulate(bar->model_bar, &joint->unit_axis, tn_bar_apply_transposed(&axes, axis_bar));
    return seen_from(&axes, tn_sub(kinematics->joints[index].anchor, origin), before);
}

/* Takes `moved` from after a hinge, a slide or a ball to before it. The first joint also serves its body's
 * frame. own_bar is that of its coordinates. */
static inline void joint_vjp(const tn_kinematics_bar *bar, int index, tn_vec3 origin, tn_spatial_bar *moved,
                             tn_bar *own_bar) {
    const tn_model_bar *model_bar = bar->model_bar;
    const tn_joint *joint = &model_bar->model->joints[index];
    const tn_body *body = &model_bar->model->bodies[joint->body];
    const tn_spatial_bar after = *moved;
    if (joint->type == TN_JOINT_BALL) {
        dofs_vjp(bar, moved, own_bar, joint->first_dof, 3);
    } else {
        tn_bar coordinate_bar = {0};
        dofs_vjp(bar, moved, &coordinate_bar, joint->first_dof, 1);
        *own_bar += coordinate_bar;
        *tn_field_bar(model_bar, &joint->reference) -= coordinate_bar;
    }
    const bool turns_frame = index == body->first_joint && tn_wants(model_bar, &body->frame.unit_quat);
    if (!turns_frame && !tn_wants(model_bar, &joint->pos) && !tn_wants(model_bar, &joint->unit_axis)) return;
    const tn_spatial_bar own = joint->type == TN_JOINT_SLIDE ? slide_vjp(bar, index, origin, moved, &after)
                                                             : pivot_vjp(bar, index, origin, moved, &after);
    if (turns_frame) tn_placement_turn_accumulate(model_bar, &body->frame, own.angular);
}

/* The body's place in its parent, given `moved` before its joints. */
static inline void frame_vjp(const tn_kinematics_bar *bar, int index, const tn_spatial_bar *moved,
                             tn_vec3 origin) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_body *body = &kinematics->model->bodies[index];
    const tn_pose *parent = &kinematics->bodies[body->parent], *pose = &kinematics->bodies[index];
    tn_bar_accumulate(&bar->bodies[body->parent].pos, moved->linear);
    tn_bar_accumulate(&bar->bodies[body->parent].turn, turn_about(moved, tn_sub(parent->pos, origin)));
    if (tn_wants(bar->model_bar, &body->frame.pos))
        tn_field_accumulate(bar->model_bar, &body->frame.pos,
                            tn_bar_apply_transposed(&parent->rot, moved->linear));
    if (body->joint_count == 0 && tn_wants(bar->model_bar, &body->frame.unit_quat))
        tn_placement_turn_accumulate(bar->model_bar, &body->frame,
                                     seen_from(&pose->rot, tn_sub(pose->pos, origin), moved).angular);
}

static void body_vjp(const tn_kinematics_bar *bar, int index, tn_bar *qpos_bar) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_body *body = &kinematics->model->bodies[index];
    const tn_joint *joints = kinematics->model->joints + body->first_joint;
    const tn_vec3 pos = kinematics->bodies[index].pos,
                  origin = body->tree >= 0 ? tn_tree_origin(kinematics, body->tree) : pos;
    const tn_pose_bar *pose_bar = &bar->bodies[index];
    if (body->mocap && kinematics->model->takes[TN_INPUT_POSE] && bar->ctrl) {
        tn_place_mocap_body_vjp(bar, index);
        return;
    }
    tn_spatial_bar moved = body->tree >= 0 ? inertia_vjp(bar, index) : (tn_spatial_bar){0};
    tn_bar_accumulate(&moved.linear, pose_bar->pos);
    tn_bar_accumulate(&moved.angular,
                      tn_bar_add(pose_bar->turn, tn_bar_cross(tn_sub(pos, origin), pose_bar->pos)));
    if (body->joint_count &&
        joints->type == TN_JOINT_FREE) { /* Its first three twists are fixed in the world. */
        dofs_vjp(bar, &moved, qpos_bar + joints->first_dof + 3, joints->first_dof + 3, 3);
        tn_bar_accumulate_array(qpos_bar + joints->first_dof, moved.linear);
        return;
    }
    for (int j = body->first_joint + body->joint_count - 1; j >= body->first_joint; j--)
        joint_vjp(bar, j, origin, &moved, qpos_bar + kinematics->model->joints[j].first_dof);
    frame_vjp(bar, index, &moved, origin);
}

void tn_kinematics_vjp(const tn_kinematics_bar *bar, tn_bar *qpos_bar) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_model *model = kinematics->model;
    for (int g = 0; g < model->geom_count; g++)
        if (!tn_pose_bar_is_zero(&bar->geoms[g]))
            place_vjp(bar, model->geoms[g].body, &model->geoms[g].frame, &bar->geoms[g]);
    for (int s = 0; s < model->site_count; s++)
        if (!tn_pose_bar_is_zero(&bar->sites[s]))
            place_vjp(bar, model->sites[s].body, &model->sites[s].frame, &bar->sites[s]);
    for (int b = model->body_count - 1; b > 0; b--) {
        if (!tn_pose_bar_is_zero(&bar->inertials[b]))
            place_vjp(bar, b, &model->bodies[b].inertial, &bar->inertials[b]);
        body_vjp(bar, b, qpos_bar);
    }
}
