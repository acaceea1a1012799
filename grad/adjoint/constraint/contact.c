#include "adjoint/constraint/contact.h"

#include "adjoint/constraint/laws.h"

/* An axis's wrench is a row of a cone. A pyramid's edges are normal + axis and normal - axis. */
static tn_spatial_bar axis_wrench_bar(const tn_patch *patch, const tn_row_bar *rows_bar, int axis) {
    if (!patch->pyramidal) return rows_bar[axis].wrench;
    tn_spatial_bar sum = {0};
    if (axis == 0) {
        for (int edge = 0; edge < tn_rows_per_point(patch->interface.condim, true); edge++)
            tn_spatial_bar_gain(&sum, 1, &rows_bar[edge].wrench);
        return sum;
    }
    sum = rows_bar[2 * axis - 2].wrench;
    tn_spatial_bar_gain(&sum, -1, &rows_bar[2 * axis - 1].wrench);
    return sum;
}

/* Each wrench is a friction coefficient times a force along, or a torque about, one axis of the frame. */
static void wrenches_vjp(tn_patch_bar *patch_bar, tn_contact_point_bar *point_bar, const tn_row_bar *rows_bar,
                         const tn_touch *touch) {
    const tn_patch *patch = touch->patch;
    const tn_mat3 frame = tn_contact_frame(touch->point);
    const tn_vec3 arm = tn_sub(touch->point->pos, patch->origin);
    tn_vec3_bar frame_bar[3] = {0};
    for (int axis = 0; axis < patch->interface.condim; axis++) {
        const double friction = axis ? patch->interface.friction[axis - 1] : 1;
        const tn_spatial_bar wrench_bar = axis_wrench_bar(patch, rows_bar, axis);
        tn_vec3_bar along_bar = axis < 3 ? wrench_bar.linear : wrench_bar.angular;
        if (axis < 3)
            tn_cross_vjp(&point_bar->pos, &along_bar, wrench_bar.angular, arm,
                         tn_scale(friction, frame.axis[axis]));
        tn_bar_gain(&frame_bar[axis % 3], tn_bar_scale(friction, along_bar));
        if (axis) patch_bar->interface.friction[axis - 1] += tn_bar_dot(frame.axis[axis % 3], along_bar);
    }
    point_bar->normal = frame_bar[0];
    point_bar->tangent = frame_bar[1];
    tn_cross_vjp(&point_bar->normal, &point_bar->tangent, frame_bar[2], frame.axis[0], frame.axis[1]);
}

static bool is_open(const tn_problem_bar *problem_bar, const tn_touch *touch) {
    const int blocks = touch->patch->pyramidal ? tn_rows_per_point(touch->patch->interface.condim, true) : 1;
    for (int b = touch->first_block; b < touch->first_block + blocks; b++)
        if (problem_bar->regimes[b] != TN_OPEN) return false;
    return true;
}

static void touch_vjp(const tn_kinematics_bar *bar, tn_patch_bar *patch_bar,
                      const tn_problem_bar *problem_bar, const tn_touch *touch) {
    tn_row_bar *rows_bar = problem_bar->rows + touch->first_row;
    const tn_row *rows = problem_bar->problem->rows + touch->first_row;
    tn_contact_point_bar point_bar = {0};
    if (bar->kinematics->model->law == TN_LAW_COULOMB)
        tn_coulomb_rows_vjp(patch_bar, &point_bar, rows_bar, rows, touch);
    else
        tn_mujoco_rows_vjp(patch_bar, &point_bar, rows_bar, rows, touch);
    wrenches_vjp(patch_bar, &point_bar, rows_bar, touch);
    tn_contact_point_vjp(bar->model_bar, bar->geoms, &point_bar, bar->kinematics->geoms,
                         touch->patch->manifold, touch->point);
}

/* The basis is each dof's twist about the patch's origin, with the sign of its side. */
static void basis_vjp(const tn_kinematics_bar *bar, const tn_spatial_bar *basis_bar, const tn_patch *patch) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_model *model = kinematics->model;
    for (tn_chain walk = tn_manifold_chain(model, patch->manifold); tn_chain_next(&walk, model);
         basis_bar++) {
        const tn_vec3 arm = tn_sub(patch->origin, tn_tree_origin(kinematics, model->dofs[walk.dof].tree));
        const tn_spatial_bar twist_bar = tn_spatial_bar_of(
            basis_bar->linear, tn_bar_add(basis_bar->angular, tn_bar_cross(arm, basis_bar->linear)));
        tn_spatial_bar_gain(&bar->dof_twists[walk.dof], walk.sign, &twist_bar);
    }
}

static void describe_patch_vjp(const tn_patch_bar *patch_bar, const tn_patch *patch) {
    const tn_model *model = patch_bar->model_bar->model;
    const tn_geom *a = &model->geoms[patch->manifold->geom[0]], *b = &model->geoms[patch->manifold->geom[1]];
    if (patch->interface.pair || tn_wants(patch_bar->model_bar, &a->surface) ||
        tn_wants(patch_bar->model_bar, &b->surface))
        tn_interface_vjp(patch_bar->model_bar, &patch_bar->interface, &patch->interface, &a->surface,
                         &b->surface);
    for (int k = 0; k < 2; k++) {
        *tn_field_bar(patch_bar->model_bar, &model->bodies[a->body].inverse_weight[k]) +=
            patch_bar->inverse_weight[k];
        *tn_field_bar(patch_bar->model_bar, &model->bodies[b->body].inverse_weight[k]) +=
            patch_bar->inverse_weight[k];
    }
}

tn_spatial_bar tn_patch_rows_vjp(const tn_kinematics_bar *bar, const tn_problem_bar *problem_bar,
                                 const tn_contact_rows *contacts, const tn_patch *patch) {
    tn_patch_bar patch_bar = {.model_bar = bar->model_bar};
    for (int t = patch->first_touch; t < patch->first_touch + patch->touch_count; t++)
        if (!is_open(problem_bar, &contacts->touches[t]))
            touch_vjp(bar, &patch_bar, problem_bar, &contacts->touches[t]);
    describe_patch_vjp(&patch_bar, patch);
    return patch_bar.twist;
}

/* The same by the short cut. */
static tn_spatial_bar respond(const tn_kinematics_bar *bar, const tn_response *response,
                              const tn_spatial_bar *wrench_bar, const tn_patch *patch) {
    for (int side = 0; side < 2; side++) {
        const tn_spatial_bar pose_bar = tn_spatial_bar_combine(response->poses[side], wrench_bar);
        tn_bar_gain(&bar->geoms[patch->manifold->geom[side]].pos, pose_bar.linear);
        tn_bar_gain(&bar->geoms[patch->manifold->geom[side]].turn, pose_bar.angular);
    }
    return tn_spatial_bar_combine(response->twist_before, wrench_bar);
}

void tn_add_contacts_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar, const tn_problem_bar *problem_bar,
                         const tn_contact_rows *contacts, const double *qvel) {
    for (const tn_patch *patch = contacts->patches; patch < contacts->patches + contacts->patch_count;
         patch++) {
        const ptrdiff_t group = patch->group - problem_bar->problem->groups;
        tn_spatial_bar *basis_bar = problem_bar->bases[group];
        if (!basis_bar) continue;
        const tn_spatial_bar twist_bar =
            problem_bar->responses
                ? respond(bar, problem_bar->responses[group], &problem_bar->wrenches[group], patch)
                : tn_patch_rows_vjp(bar, problem_bar, contacts, patch);
        tn_group_twist_vjp(basis_bar, qvel_bar, &twist_bar, patch->group, qvel);
        basis_vjp(bar, basis_bar, patch);
    }
}
