#include "adjoint/constraint/linkage.h"

#include "adjoint/model/state.h"

typedef struct {
    tn_vec3_bar point, turn; /* Of its frame, in world axes. */
    tn_drift_bar drift;
} end_bar;

typedef struct {
    tn_bar w;
    tn_vec3_bar v;
} quat_bar;

/* Returns spin_bar. */
static tn_vec3_bar turn_rate_vjp(quat_bar *turn_bar, tn_vec3_bar rate_bar, tn_quat turn, tn_vec3 spin) {
    const tn_vec3_bar half_bar = tn_bar_scale(0.5, rate_bar);
    tn_vec3_bar spin_bar = tn_bar_scale(turn.w, half_bar);
    turn_bar->w += tn_bar_dot(spin, half_bar);
    tn_cross_vjp(&spin_bar, &turn_bar->v, half_bar, spin, turn.v);
    return spin_bar;
}

/* Each of the three is linear in the scaled turn, whose adjoint is returned. */
static quat_bar angular_rows_vjp(end_bar ends_bar[2], const tn_linkage_bar *linkage_bar,
                                 const tn_linkage *linkage) {
    const tn_real scale = linkage->equality->torque_scale;
    const tn_quat scaled = {scale * linkage->turn.w, tn_scale(scale, linkage->turn.v)};
    quat_bar scaled_bar = {0};
    for (int k = 0; k < 3; k++)
        turn_rate_vjp(&scaled_bar, linkage_bar->rows[3 + k].wrench.angular, tn_quat_conjugate(scaled),
                      linkage->axes.axis[k]);
    scaled_bar.v = tn_bar_sub(linkage_bar->error.angular, scaled_bar.v);

    const tn_drift *first = &linkage->ends[0].drift, *second = &linkage->ends[1].drift;
    const tn_vec3 spin = tn_sub(first->twist.angular, second->twist.angular);
    const tn_vec3_bar bias_bar = linkage_bar->bias.angular;
    const tn_vec3_bar spin_rate_bar = turn_rate_vjp(&scaled_bar, bias_bar, scaled, linkage->spin_rate);
    tn_bar_accumulate(&scaled_bar.v, tn_bar_scale(-tn_dot(spin, spin) / 4, bias_bar));
    for (int side = 0; side < 2; side++) {
        const double sign = side ? -1 : 1;
        tn_drift_bar *drift_bar = &ends_bar[side].drift;
        tn_bar_accumulate(&drift_bar->acceleration.angular, tn_bar_scale(sign, spin_rate_bar));
        tn_bar_accumulate(&drift_bar->twist.angular,
                          tn_bar_along(-sign / 2 * tn_bar_dot(scaled.v, bias_bar), spin));
    }
    tn_cross_vjp(&ends_bar[0].drift.twist.angular, &ends_bar[1].drift.twist.angular, spin_rate_bar,
                 first->twist.angular, second->twist.angular);
    return scaled_bar;
}

/* Turning the first frame by a and the second by b changes the turn g by ((0, a) g - g (0, b)) / 2. */
static void turn_vjp(const tn_model_bar *model_bar, end_bar ends_bar[2], quat_bar scaled_bar,
                     const tn_linkage *linkage) {
    const tn_quat turn = linkage->turn;
    const tn_real *scale = &linkage->equality->torque_scale;
    *tn_field_bar(model_bar, scale) += turn.w * scaled_bar.w + tn_bar_dot(turn.v, scaled_bar.v);
    const tn_vec3_bar along_bar =
        tn_bar_sub(tn_bar_scale(turn.w, scaled_bar.v), tn_bar_along(scaled_bar.w, turn.v));
    const tn_vec3_bar across_bar = tn_bar_cross(turn.v, scaled_bar.v);
    ends_bar[0].turn = tn_bar_scale(*scale / 2, tn_bar_add(across_bar, along_bar));
    ends_bar[1].turn = tn_bar_scale(*scale / 2, tn_bar_sub(across_bar, along_bar));
}

/* Returns what the dofs that move both bodies add to the adjoint of the error. */
static tn_vec3_bar basis_vjp(const tn_kinematics_bar *bar, end_bar ends_bar[2],
                             const tn_spatial_bar *basis_bar, const tn_linkage *linkage) {
    const tn_model *model = bar->kinematics->model;
    const tn_spatial *twists = bar->kinematics->dof_twists;
    tn_chain chain = tn_chain_between(model, linkage->ends[0].body, linkage->ends[1].body);
    for (; tn_chain_next(&chain, model); basis_bar++) {
        tn_spatial_bar *twist_bar = &bar->dof_twists[chain.dof];
        tn_bar_accumulate(&twist_bar->angular, tn_bar_scale(-chain.sign, basis_bar->angular));
        tn_bar_accumulate(&ends_bar[chain.side].point,
                          tn_velocity_at_vjp(twist_bar, tn_bar_scale(-chain.sign, basis_bar->linear),
                                             &twists[chain.dof], linkage->ends[chain.side].arm));
    }
    tn_vec3_bar error_bar = {0};
    for (int dof = chain.next[0]; dof >= 0; dof = model->dofs[dof].parent, basis_bar++)
        tn_cross_vjp(&bar->dof_twists[dof].angular, &error_bar, basis_bar->linear, twists[dof].angular,
                     linkage->error.linear);
    return error_bar;
}

static void frame_vjp(const tn_kinematics_bar *bar, const end_bar *own, const tn_linkage_end *end,
                      const tn_placement *frame) {
    const tn_pose *pose = &bar->kinematics->bodies[end->body];
    tn_fixed_point_vjp(&bar->bodies[end->body], own->point, pose, end->point);
    tn_bar_accumulate(&bar->bodies[end->body].turn, own->turn);
    tn_field_accumulate(bar->model_bar, &frame->pos, tn_bar_apply_transposed(&pose->rot, own->point));
    tn_placement_turn_accumulate(
        bar->model_bar, frame,
        tn_bar_apply_transposed(&frame->rot, tn_bar_apply_transposed(&pose->rot, own->turn)));
}

/* The same for rows along the second frame's axes, which turn with it. */
static void own_axes_vjp(const tn_model_bar *model_bar, end_bar ends_bar[2],
                         const tn_linkage_bar *linkage_bar, const tn_linkage *linkage) {
    const tn_mat3 *axes = &linkage->axes;
    tn_linkage_bar world_bar = *linkage_bar;
    world_bar.error.angular = tn_bar_apply(axes, linkage_bar->error.angular);
    world_bar.bias.angular = tn_bar_apply(axes, linkage_bar->bias.angular);
    turn_vjp(model_bar, ends_bar, angular_rows_vjp(ends_bar, &world_bar, linkage), linkage);
    tn_vec3_bar *turn_bar = &ends_bar[1].turn;
    tn_bar_deduct(turn_bar, tn_bar_cross(tn_apply(axes, linkage->error.angular), world_bar.error.angular));
    tn_bar_deduct(turn_bar, tn_bar_cross(tn_apply(axes, linkage->bias.angular), world_bar.bias.angular));
    for (int k = 0; k < 3; k++) {
        quat_bar unused = {0};
        const tn_vec3_bar axis_bar = turn_rate_vjp(&unused, linkage_bar->rows[3 + k].wrench.angular,
                                                   tn_quat_conjugate(linkage->turn), axes->axis[k]);
        tn_bar_accumulate(turn_bar,
                          tn_bar_cross(tn_scale(linkage->equality->torque_scale, axes->axis[k]), axis_bar));
    }
}

void tn_linkage_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar, const tn_linkage_bar *linkage_bar,
                    const tn_linkage *linkage, const tn_real *qvel) {
    end_bar ends_bar[2] = {0};
    if (linkage->has_own_axes)
        own_axes_vjp(bar->model_bar, ends_bar, linkage_bar, linkage);
    else if (linkage->equality->type == TN_EQUALITY_WELD)
        turn_vjp(bar->model_bar, ends_bar, angular_rows_vjp(ends_bar, linkage_bar, linkage), linkage);
    const tn_vec3_bar error_bar =
        tn_bar_add(linkage_bar->error.linear, basis_vjp(bar, ends_bar, linkage_bar->basis, linkage));
    for (int side = 0; side < 2; side++) {
        const tn_linkage_end *end = &linkage->ends[side];
        end_bar *own = &ends_bar[side];
        const double sign = side ? -1 : 1;
        tn_bar_accumulate(&own->point, tn_bar_scale(sign, error_bar));
        tn_bar_accumulate(&own->point,
                          tn_drift_at_vjp(&own->drift, tn_bar_scale(sign, linkage_bar->bias.linear),
                                          &end->drift, end->arm));
        tn_body_drift_vjp(bar, qvel_bar, &own->drift, &end->drift, qvel, end->body);
        frame_vjp(bar, own, end, &linkage->equality->frames[side]);
    }
}
