#include "dynamics/constants.h"

#include <string.h>

#include "base/error.h"
#include "dynamics/anchors.h"
#include "dynamics/armature.h"
#include "dynamics/fluid.h"
#include "dynamics/inverse.h"
#include "dynamics/mass.h"
#include "dynamics/rotor.h"
#include "dynamics/servo.h"
#include "dynamics/transmission.h"
#include "dynamics/tumble.h"
#include "dynamics/wrap_chain.h"
#include "model/fluid_shape.h"
#include "model/geom_shape.h"
#include "model/integers.h"
#include "model/parameters.h"
#include "model/state.h"

static void derive_geometry(tn_model *model) {
    tn_derive_rotors(model);
    for (int b = 0; b < model->body_count; b++) {
        tn_placement_derive(&model->bodies[b].frame);
        tn_placement_derive(&model->bodies[b].inertial);
        tn_derive_fluid_box(&model->bodies[b]);
    }
    for (int j = 0; j < model->joint_count; j++)
        if (!tn_joint_has_quaternion(model->joints[j].type))
            model->joints[j].unit_axis = tn_unit(model->joints[j].axis);
    for (int j = 0; j < model->joint_count; j++) model->polynomial |= model->joints[j].has_polynomials;
    for (int t = 0; t < model->tendon_count; t++) model->polynomial |= model->tendons[t].has_polynomials;
    for (int s = 0; s < model->fluid_shape_count; s++) tn_derive_fluid_shape(model, &model->fluid_shapes[s]);
    for (int s = 0; s < model->site_count; s++) tn_placement_derive(&model->sites[s].frame);
    for (int g = 0; g < model->geom_count; g++) {
        tn_placement_derive(&model->geoms[g].frame);
        tn_geom_derive(model, &model->geoms[g]);
    }
}

tn_status tn_reference_pose_compute(tn_reference_pose *reference, const tn_model *model, tn_arena *arena,
                                    tn_error *err) {
    double *qpos = tn_arena_array(arena, double, model->nq);
    reference->factor = tn_arena_array(arena, double, model->mass_entries);
    if (arena->failed) return tn_out_of_memory(err);
    tn_reference_qpos(model, qpos);
    if (!tn_kinematics_compute(&reference->kinematics, model, qpos, arena) ||
        !tn_mass_matrix(reference->factor, &reference->kinematics, arena))
        return tn_out_of_memory(err);
    reference->tendons = tn_tendons_compute(&reference->kinematics, arena);
    if (arena->failed) return tn_out_of_memory(err);
    reference->transmissions = tn_transmissions_compute(&reference->kinematics, reference->tendons, arena);
    if (arena->failed) return tn_out_of_memory(err);
    tn_add_armature_mass(model, reference->tendons, reference->factor);
    const int singular = tn_mass_factor(model, reference->factor);
    if (singular < 0) return TN_OK;
    return tn_fail(err, TN_BAD_INPUT,
                   "joint '%s' moves no inertia of its own; give its body mass, or the joint armature",
                   tn_dof_name(model, singular));
}

tn_tendon_path *tn_spring_pose_compute(tn_kinematics *kinematics, const tn_model *model, tn_arena *arena) {
    double *qpos = tn_arena_array(arena, double, model->nq);
    if (arena->failed) return NULL;
    tn_reference_qpos(model, qpos);
    for (const tn_joint *joint = model->joints; joint < model->joints + model->joint_count; joint++)
        if (!tn_joint_has_quaternion(joint->type)) qpos[joint->first_qpos] = joint->spring_reference;
    return tn_kinematics_compute(kinematics, model, qpos, arena) ? tn_tendons_compute(kinematics, arena)
                                                                 : NULL;
}

void tn_path_response(const tn_reference_pose *reference, const tn_tendon_path *path, double *response) {
    const tn_model *model = reference->kinematics.model;
    const tn_tree all = tn_whole_model(model);
    memset(response, 0, (size_t)model->nv * sizeof *response);
    tn_tendon_apply(path, 1, response);
    tn_mass_solve(model, &all, reference->factor, response);
}

tn_spatial tn_centre_twist(const tn_kinematics *kinematics, int body, int dof) {
    const tn_spatial *twist = &kinematics->dof_twists[dof];
    return tn_spatial_of(tn_velocity_at(twist, tn_centre_arm(kinematics, body)), twist->angular);
}

/* The mean diagonal of the linear and of the angular block of J M^-1 J', at the centre of mass. */
static void derive_body_weights(tn_model *model, const tn_reference_pose *reference, int index,
                                tn_spatial *response) {
    tn_body *body = &model->bodies[index];
    body->inverse_weight[0] = body->inverse_weight[1] = 0;
    if (body->tree < 0) return;
    if (tn_is_plain_slider(model, index)) {
        body->inverse_weight[0] = 1 / body->mass;
        return;
    }
    const tn_tree *tree = &model->trees[body->tree];
    memset(response, 0, (size_t)tree->dof_count * sizeof *response);
    for (int i = body->last_dof; i >= 0; i = model->dofs[i].parent)
        response[i - tree->first_dof] = tn_centre_twist(&reference->kinematics, index, i);
    tn_mass_solve_six(model, tree, reference->factor, response);
    for (int i = body->last_dof; i >= 0; i = model->dofs[i].parent) {
        const tn_spatial twist = tn_centre_twist(&reference->kinematics, index, i);
        body->inverse_weight[0] += tn_dot(twist.linear, response[i - tree->first_dof].linear) / 3;
        body->inverse_weight[1] += tn_dot(twist.angular, response[i - tree->first_dof].angular) / 3;
    }
}

/* The diagonal of M^-1, averaged over each group of dofs. */
static void derive_dof_weights(tn_model *model, const tn_reference_pose *reference, tn_spatial *response) {
    for (int first = 0, count; first < model->nv; first += count) {
        const tn_tree *tree = &model->trees[model->dofs[first].tree];
        tn_spatial *own = response + (first - tree->first_dof);
        count = tn_dof_group_size(model, first);
        if (tn_is_plain_slider(model, model->dofs[first].body)) {
            model->dofs[first].inverse_weight = 1 / model->bodies[model->dofs[first].body].mass;
            continue;
        }
        memset(response, 0, (size_t)tree->dof_count * sizeof *response);
        for (int k = 0; k < count; k++) own[k].at[k] = 1;
        tn_mass_solve_six(model, tree, reference->factor, response);
        double sum = 0;
        for (int k = 0; k < count; k++) sum += own[k].at[k];
        for (int k = 0; k < count; k++) model->dofs[first + k].inverse_weight = sum / count;
    }
}

static void derive_tendons(tn_model *model, const tn_reference_pose *reference, const tn_tendon_path *resting,
                           double *response) {
    for (int t = 0; t < model->tendon_count; t++) {
        tn_tendon *tendon = &model->tendons[t];
        tn_path_response(reference, &reference->tendons[t], response);
        tendon->inverse_weight = tn_tendon_velocity(&reference->tendons[t], response);
        tendon->reference_length = reference->tendons[t].length;
        for (int end = 0; end < 2; end++)
            tendon->spring_length[end] =
                tendon->has_spring_length ? tendon->given_spring_length[end] : resting[t].length;
    }
}

/* Writes nothing unless it succeeds. */
static void derive_spools(tn_model *model, const tn_kinematics *kinematics) {
    for (const tn_tendon_term *term = model->tendon_terms;
         term < model->tendon_terms + model->tendon_term_count; term++) {
        if (term->wrap_count == 0 || model->tendon_wraps[term->first_wrap].hinge < 0) continue;
        tn_wrap_chain chain;
        tn_belt belt;
        tn_wrap_chain_place(&chain, kinematics, term);
        tn_wrap_chain_solve(&belt, &chain, model, term, 0);
        model->tendon_wraps[term->first_wrap].wound = -chain.sense * belt.winding / (2 * M_PI);
    }
}

static tn_status derive_from_poses(tn_model *model, tn_arena *arena, tn_error *err) {
    tn_reference_pose reference;
    TN_TRY(tn_reference_pose_compute(&reference, model, arena, err));
    derive_spools(model, &reference.kinematics);
    tn_spatial *response = tn_arena_array(arena, tn_spatial, model->nv);
    double *path_response = tn_arena_array(arena, double, model->nv);
    tn_kinematics spring_pose;
    const tn_tendon_path *resting =
        model->tendon_count ? tn_spring_pose_compute(&spring_pose, model, arena) : NULL;
    if (arena->failed) return tn_out_of_memory(err);
    for (int b = 0; b < model->body_count; b++) derive_body_weights(model, &reference, b, response);
    derive_dof_weights(model, &reference, response);
    if (resting) derive_tendons(model, &reference, resting, path_response);
    tn_derive_actuators(model, &reference, path_response);
    tn_derive_anchors(model, &reference.kinematics);
    tn_derive_rigid_trees(model, &reference.kinematics);
    return TN_OK;
}

tn_status tn_model_derive(tn_model *model, tn_error *err) {
    derive_geometry(model);
    tn_arena arena = {0};
    const tn_status status = derive_from_poses(model, &arena, err);
    tn_arena_free(&arena);
    return status;
}

tn_status tn_model_set(tn_model *model, const char *parameter, double value, tn_error *err) {
    if (tn_integer_find(model, parameter)) return tn_integer_store(model, parameter, value, err);
    int index;
    TN_TRY(tn_model_find(model, TN_PARAMETER, parameter, &index, err));
    TN_TRY(tn_parameter_check_law(model, index, value, err));
    const double previous = tn_parameter_value(model, index);
    TN_TRY(tn_parameter_store(model, index, value, err));
    const tn_status status = tn_model_derive(model, err);
    if (status == TN_OK) return TN_OK;
    /* The geometry is all that needs restoring. */
    ((double *)model)[model->parameters[index].slot] = previous;
    derive_geometry(model);
    tn_error_prefix(err, "%s = %g: ", parameter, value);
    return status;
}
