#include "constraint/linkage.h"

#include "model/law.h"

static tn_linkage_end end_of(const tn_equality *equality, int side, const tn_kinematics *kinematics,
                             const tn_real *qvel) {
    tn_linkage_end end = {.body = equality->objects[side]};
    end.point = tn_to_world(&kinematics->bodies[end.body], equality->frames[side].pos);
    const int tree = kinematics->model->bodies[end.body].tree;
    if (tree < 0) return end;
    end.arm = tn_sub(end.point, tn_tree_origin(kinematics, tree));
    end.drift = tn_body_drift(kinematics, qvel, end.body);
    return end;
}

/* With spins a and b, the turn g has the bias rate(g, a' - b' + a x b) - |a - b|^2 g.v / 4. */
static void compute_turn(tn_linkage *linkage, const tn_kinematics *kinematics) {
    const tn_equality *equality = linkage->equality;
    const tn_drift *first = &linkage->ends[0].drift, *second = &linkage->ends[1].drift;
    tn_quat frames[2];
    for (int side = 0; side < 2; side++)
        frames[side] = tn_quat_product(kinematics->orientations[equality->objects[side]],
                                       equality->frames[side].unit_quat);
    const tn_quat turn = linkage->turn = tn_quat_product(frames[0], tn_quat_conjugate(frames[1]));
    const tn_vec3 spin = tn_sub(first->twist.angular, second->twist.angular);
    linkage->spin_rate = tn_add(tn_sub(first->acceleration.angular, second->acceleration.angular),
                                tn_cross(first->twist.angular, second->twist.angular));
    linkage->error.angular = tn_scale(equality->torque_scale, turn.v);
    linkage->bias.angular =
        tn_scale(equality->torque_scale,
                 tn_add_scaled(tn_turn_rate(turn, linkage->spin_rate), -tn_dot(spin, spin) / 4, turn.v));
    linkage->has_own_axes = tn_weighs_rows(kinematics->model);
    linkage->axes = linkage->has_own_axes ? tn_quat_matrix(frames[1]) : tn_mat3_identity();
    if (!linkage->has_own_axes) return;
    linkage->error.angular = tn_apply_transposed(&linkage->axes, linkage->error.angular);
    linkage->bias.angular = tn_apply_transposed(&linkage->axes, linkage->bias.angular);
}

void tn_linkage_compute(tn_linkage *linkage, const tn_equality *equality, const tn_kinematics *kinematics,
                        const tn_real *qvel) {
    *linkage = (tn_linkage){.equality = equality};
    tn_linkage_end *ends = linkage->ends;
    for (int side = 0; side < 2; side++) ends[side] = end_of(equality, side, kinematics, qvel);
    linkage->error.linear = tn_sub(ends[0].point, ends[1].point);
    linkage->bias.linear =
        tn_sub(tn_drift_at(&ends[0].drift, ends[0].arm), tn_drift_at(&ends[1].drift, ends[1].arm));
    if (equality->type == TN_EQUALITY_WELD) compute_turn(linkage, kinematics);
}

tn_group *tn_add_linkage_group(tn_problem *problem, const tn_linkage *linkage,
                               const tn_kinematics *kinematics, tn_arena *arena) {
    const tn_model *model = kinematics->model;
    tn_chain chain = tn_chain_between(model, linkage->ends[0].body, linkage->ends[1].body);
    tn_group *group = tn_problem_add_group(problem, tn_chain_bound(chain, model), arena);
    if (!group) return NULL;
    while (tn_chain_next(&chain, model)) {
        const tn_spatial *twist = &kinematics->dof_twists[chain.dof];
        group->dofs[group->dof_count] = chain.dof;
        group->basis[group->dof_count++] =
            tn_spatial_of(tn_scale(-chain.sign, tn_velocity_at(twist, linkage->ends[chain.side].arm)),
                          tn_scale(-chain.sign, twist->angular));
    }
    /* A dof that moves both bodies turns the error with them. */
    for (int dof = chain.next[0]; dof >= 0; dof = model->dofs[dof].parent) {
        group->dofs[group->dof_count] = dof;
        group->basis[group->dof_count++] =
            (tn_spatial){.linear = tn_cross(kinematics->dof_twists[dof].angular, linkage->error.linear)};
    }
    return group;
}

/* The transpose of tn_turn_rate is that of the opposite turn. */
tn_spatial tn_linkage_wrench(const tn_linkage *linkage, int row) {
    tn_spatial wrench = {0};
    wrench.at[row] = tn_splat(1);
    if (row >= 3)
        wrench.angular =
            tn_scale(linkage->equality->torque_scale,
                     tn_turn_rate(tn_quat_conjugate(linkage->turn), linkage->axes.axis[row - 3]));
    return wrench;
}
