/* An inverse weight is a mean of terms j' M^-1 j. With x = M^-1 j, each changes by 2 dj' x - x' dM x. Trees
 * are independent, so one pass takes a term from each of them. */
#include "adjoint/dynamics/constants.h"

#include "adjoint/dynamics/anchors.h"
#include "adjoint/dynamics/armature.h"
#include "adjoint/dynamics/fluid.h"
#include "adjoint/dynamics/inverse.h"
#include "adjoint/dynamics/rotor.h"
#include "adjoint/dynamics/servo.h"
#include "adjoint/dynamics/transmission.h"
#include "adjoint/dynamics/tumble.h"
#include "adjoint/model/fluid_shape.h"
#include "adjoint/model/state.h"
#include "base/error.h"
#include "dynamics/mass.h"

typedef struct {
    const tn_model *model;
    const tn_model_bar *model_bar;
    tn_arena *scratch;
    tn_reference_pose reference;
    tn_kinematics_bar bar;
    tn_tendon_path_bar *tendons_bar;
    double *response;   /* x */
    tn_bar *forces_bar; /* Of M x. */
    bool pending;       /* Whether any tree has a term in this pass. */
} weight_pass;

/* pass->response holds j on this tree, and receives x. */
static void add_term(weight_pass *pass, const tn_tree *tree, tn_bar term_bar) {
    tn_mass_solve(pass->model, tree, pass->reference.factor, pass->response);
    for (int i = tree->first_dof; i < tree->first_dof + tree->dof_count; i++)
        pass->forces_bar[i] = -pass->response[i] * term_bar;
    pass->pending = true;
}

/* forces_bar' M x, for the bodies' and joints' part of M. Clears the pass. */
static bool rigid_mass_vjp(weight_pass *pass) {
    const tn_arena_mark mark = pass->scratch->top;
    tn_motion motion = {.qacc = pass->response};
    if (!tn_inverse_dynamics(&motion, &pass->reference.kinematics, pass->scratch) ||
        !tn_inverse_dynamics_vjp(&pass->bar, NULL, NULL, pass->forces_bar, &motion, pass->scratch))
        return false;
    tn_arena_release(pass->scratch, mark);
    for (int i = 0; i < pass->model->nv; i++) {
        pass->response[i] = 0;
        pass->forces_bar[i] = (tn_bar){0};
    }
    pass->pending = false;
    return true;
}

static bool finish_pass(weight_pass *pass) {
    if (!pass->pending) return true;
    tn_add_armature_mass_vjp(pass->model_bar, pass->tendons_bar,
                             &(tn_product_bar){pass->forces_bar, pass->response, NULL},
                             pass->reference.tendons);
    return rigid_mass_vjp(pass);
}

/* j is one of the six components of the twist of the body's centre of mass. */
static void add_body_term(weight_pass *pass, int index, int component) {
    const tn_model *model = pass->model;
    const tn_kinematics *kinematics = &pass->reference.kinematics;
    const tn_body *body = &model->bodies[index];
    const tn_bar term_bar = *tn_field_bar(pass->model_bar, &body->inverse_weight[component / 3]) / 3;
    if (tn_bars_are_zero(&term_bar, 1)) return;
    if (tn_is_plain_slider(model, index)) {
        if (component < 3)
            *tn_field_bar(pass->model_bar, &body->mass) -= term_bar / (body->mass * body->mass);
        return;
    }
    for (int i = body->last_dof; i >= 0; i = model->dofs[i].parent)
        pass->response[i] = tn_centre_twist(kinematics, index, i).at[component];
    add_term(pass, &model->trees[body->tree], term_bar);
    const tn_vec3 arm = tn_centre_arm(kinematics, index);
    for (int i = body->last_dof; i >= 0; i = model->dofs[i].parent) {
        tn_spatial_bar twist_bar = {0};
        twist_bar.at[component] = 2 * pass->response[i] * term_bar;
        tn_bar_accumulate(&pass->bar.dof_twists[i].angular, twist_bar.angular);
        tn_bar_accumulate(
            &pass->bar.inertials[index].pos,
            tn_velocity_at_vjp(&pass->bar.dof_twists[i], twist_bar.linear, &kinematics->dof_twists[i], arm));
    }
}

/* A plain slider's weight is 1 / mass only while its tendons have no armature. From above, it is M^-1 again.
 */
static void slider_tendons_vjp(const weight_pass *pass, int dof, tn_bar mass_bar) {
    for (int t = 0; t < pass->model->tendon_count; t++) {
        const tn_tendon_path *path = &pass->reference.tendons[t];
        const int k = tn_tendon_place_of(path, dof);
        if (k < path->dof_count && path->dofs[k] == dof)
            *tn_field_bar(pass->model_bar, &pass->model->tendons[t].armature) +=
                path->moments[k] * path->moments[k] * mass_bar;
    }
}

/* j picks out the dof, whose term is shared by all weights of its group. */
static void add_dof_term(weight_pass *pass, int dof) {
    const tn_model *model = pass->model;
    const int count = tn_dof_group_size(model, dof);
    const int first = dof - (dof - model->joints[model->dofs[dof].joint].first_dof) % count;
    tn_bar term_bar = {0};
    for (int i = first; i < first + count; i++)
        term_bar += *tn_field_bar(pass->model_bar, &model->dofs[i].inverse_weight) / count;
    if (tn_bars_are_zero(&term_bar, 1)) return;
    if (tn_is_plain_slider(model, model->dofs[dof].body)) {
        const double *mass = &model->bodies[model->dofs[dof].body].mass;
        *tn_field_bar(pass->model_bar, mass) -= term_bar / (*mass * *mass);
        slider_tendons_vjp(pass, dof, -term_bar / (*mass * *mass));
        return;
    }
    pass->response[dof] = 1;
    add_term(pass, &model->trees[model->dofs[dof].tree], term_bar);
}

static bool add_all_terms(weight_pass *pass) {
    const tn_model *model = pass->model;
    bool any_left = true;
    for (int term = 0; any_left; term++) {
        any_left = false;
        for (const tn_tree *tree = model->trees; tree < model->trees + model->tree_count; tree++) {
            const int dof = term - 6 * tree->body_count;
            if (dof >= tree->dof_count) continue;
            any_left = true;
            if (dof < 0)
                add_body_term(pass, tree->first_body + term / 6, term % 6);
            else
                add_dof_term(pass, tree->first_dof + dof);
        }
        if (!finish_pass(pass)) return false;
    }
    return true;
}

/* j is the tendon's Jacobian, which may span trees, so each takes a pass of its own. */
static bool add_tendon_terms(weight_pass *pass) {
    const tn_model *model = pass->model;
    const tn_tree all = tn_whole_model(model);
    for (int t = 0; t < model->tendon_count; t++) {
        const tn_tendon_path *path = &pass->reference.tendons[t];
        const tn_bar term_bar = *tn_field_bar(pass->model_bar, &model->tendons[t].inverse_weight);
        pass->tendons_bar[t].length += *tn_field_bar(pass->model_bar, &model->tendons[t].reference_length);
        if (tn_bars_are_zero(&term_bar, 1)) continue;
        tn_tendon_apply(path, 1, pass->response);
        add_term(pass, &all, term_bar);
        tn_tendon_velocity_vjp(&pass->tendons_bar[t], NULL, 2 * term_bar, path, pass->response);
        if (!finish_pass(pass)) return false;
    }
    return true;
}

static bool actuators_vjp(weight_pass *pass, tn_bar *qpos_bar) {
    const tn_model *model = pass->model;
    const tn_tendon_path_bar *transmissions_bar =
        tn_transmissions_bar_open(model, pass->reference.transmissions, pass->scratch);
    if (pass->scratch->failed) return false;
    for (int a = 0; a < model->actuator_count; a++) {
        tn_derive_actuator_vjp(pass->model_bar, &model->actuators[a]);
        pass->pending = tn_actuator_weight_vjp(pass->model_bar, &transmissions_bar[a], pass->forces_bar,
                                               pass->response, &pass->reference, a);
        if (!finish_pass(pass)) return false;
    }
    tn_transmissions_vjp(&pass->bar, qpos_bar, pass->tendons_bar, transmissions_bar, pass->reference.tendons);
    return true;
}

static tn_status reference_pose_vjp(const tn_model_bar *model_bar, tn_arena *scratch, tn_error *err) {
    const tn_model *model = model_bar->model;
    weight_pass pass = {.model = model, .model_bar = model_bar, .scratch = scratch};
    TN_TRY(tn_reference_pose_compute(&pass.reference, model, scratch, err));
    pass.response = tn_arena_zeros(scratch, double, model->nv);
    pass.forces_bar = tn_arena_zeros(scratch, tn_bar, model->nv);
    tn_bar *qpos_bar = tn_arena_zeros(scratch, tn_bar, model->nv);
    pass.tendons_bar = tn_tendons_bar_open(model, pass.reference.tendons, scratch);
    if (!tn_kinematics_bar_open(&pass.bar, &pass.reference.kinematics, model_bar, scratch) ||
        !add_all_terms(&pass) || !add_tendon_terms(&pass) || !actuators_vjp(&pass, qpos_bar))
        return tn_out_of_memory(err);
    tn_derive_anchors_vjp(&pass.bar);
    tn_derive_rigid_trees_vjp(&pass.bar);
    tn_tendons_vjp(&pass.bar, qpos_bar, pass.tendons_bar, pass.reference.tendons);
    tn_kinematics_vjp(&pass.bar, qpos_bar);
    tn_reference_qpos_vjp(model_bar, qpos_bar);
    return TN_OK;
}

static bool spring_lengths_vjp(const tn_model_bar *model_bar, tn_arena *scratch) {
    const tn_model *model = model_bar->model;
    tn_kinematics kinematics;
    tn_kinematics_bar bar;
    const tn_tendon_path *resting = tn_spring_pose_compute(&kinematics, model, scratch);
    if (!resting) return false;
    tn_tendon_path_bar *resting_bar = tn_tendons_bar_open(model, resting, scratch);
    tn_bar *qpos_bar = tn_arena_zeros(scratch, tn_bar, model->nv);
    if (!tn_kinematics_bar_open(&bar, &kinematics, model_bar, scratch)) return false;
    for (int t = 0; t < model->tendon_count; t++) {
        const tn_tendon *tendon = &model->tendons[t];
        for (int end = 0; end < 2; end++)
            *(tendon->has_spring_length ? tn_field_bar(model_bar, &tendon->given_spring_length[end])
                                        : &resting_bar[t].length) +=
                *tn_field_bar(model_bar, &tendon->spring_length[end]);
    }
    tn_tendons_vjp(&bar, qpos_bar, resting_bar, resting);
    tn_kinematics_vjp(&bar, qpos_bar);
    for (const tn_joint *joint = model->joints; joint < model->joints + model->joint_count; joint++) {
        if (tn_joint_has_quaternion(joint->type)) continue;
        *tn_field_bar(model_bar, &joint->spring_reference) += qpos_bar[joint->first_dof];
        qpos_bar[joint->first_dof] = (tn_bar){0};
    }
    tn_reference_qpos_vjp(model_bar, qpos_bar);
    return true;
}

static void placement_vjp(const tn_model_bar *model_bar, const tn_placement *placement) {
    tn_quat_field_accumulate(model_bar, &placement->quat,
                             tn_bar_load(tn_field_bar(model_bar, &placement->unit_quat.v.x)));
}

static void geometry_vjp(const tn_model_bar *model_bar) {
    const tn_model *model = model_bar->model;
    for (int b = 0; b < model->body_count; b++) {
        placement_vjp(model_bar, &model->bodies[b].frame);
        placement_vjp(model_bar, &model->bodies[b].inertial);
        tn_derive_fluid_box_vjp(model_bar, &model->bodies[b]);
    }
    for (const tn_joint *joint = model->joints; joint < model->joints + model->joint_count; joint++) {
        if (tn_joint_has_quaternion(joint->type)) continue;
        const tn_vec3_bar unit_bar = tn_bar_load(tn_field_bar(model_bar, &joint->unit_axis.x));
        tn_field_accumulate(model_bar, &joint->axis,
                            tn_unit_vjp(unit_bar, joint->unit_axis, tn_norm(joint->axis)));
    }
    for (int s = 0; s < model->fluid_shape_count; s++)
        tn_derive_fluid_shape_vjp(model_bar, &model->fluid_shapes[s]);
    for (int s = 0; s < model->site_count; s++) placement_vjp(model_bar, &model->sites[s].frame);
    for (int g = 0; g < model->geom_count; g++) placement_vjp(model_bar, &model->geoms[g].frame);
}

tn_status tn_model_derive_vjp(const tn_model_bar *model_bar, tn_arena *scratch, tn_error *err) {
    const tn_arena_mark mark = scratch->top;
    TN_TRY(reference_pose_vjp(model_bar, scratch, err));
    if (model_bar->model->tendon_count > 0 && !spring_lengths_vjp(model_bar, scratch))
        return tn_out_of_memory(err);
    tn_arena_release(scratch, mark);
    geometry_vjp(model_bar);
    tn_derive_rotors_vjp(model_bar);
    return TN_OK;
}
