#include "step/implicit.h"

#include <string.h>

#include "base/error.h"
#include "dynamics/bias_derivative.h"
#include "dynamics/damping.h"
#include "dynamics/fluid_ellipsoid.h"
#include "dynamics/gyration.h"
#include "dynamics/mass.h"
#include "math/dense.h"

void tn_spinner_fill(tn_spinner *spinner, const tn_forces *forces, const tn_tree *tree, const tn_real *damped,
                     const tn_real *skew) {
    const tn_kinematics *kinematics = forces->kinematics;
    const tn_model *model = kinematics->model;
    for (int i = 0; i < 6; i++)
        for (int j = 0, k = model->dofs[tree->first_dof + i].mass_row; j <= i; j++, k++) {
            spinner->matrix[6 * i + j] = skew ? damped[k] + skew[k] : damped[k];
            spinner->matrix[6 * j + i] = skew ? damped[k] - skew[k] : damped[k];
        }
    const tn_spatial *twists = kinematics->dof_twists + tree->first_dof;
    const tn_spatial spin = tn_spin_twist(kinematics, tree, forces->qvel);
    const tn_inertia inertia = tn_lone_inertia(kinematics, tree);
    tn_spatial wrenches[3];
    for (int j = 0; j < 3; j++) wrenches[j] = tn_gyration_change(&inertia, &spin, &twists[3 + j]);
    for (int i = 0; i < 6; i++) {
        tn_real row[3];
        for (int j = 0; j < 3; j++) {
            row[j] = model->timestep * tn_spatial_dot(&twists[i], &wrenches[j]);
            spinner->matrix[6 * i + 3 + j] += row[j];
        }
        spinner->gyration[i] = tn_vec3_load(row);
    }
    memcpy(spinner->factor, spinner->matrix, sizeof spinner->factor);
}

static tn_status refuse(const tn_model *model, int dof, tn_error *err) {
    return tn_fail(
        err, TN_NOT_FINITE,
        "an actuator's negative damping outweighs the inertia of joint '%s'; try a shorter time step",
        tn_dof_name(model, dof));
}

static bool has_lone_body(const tn_model *model) {
    for (int t = 0; t < model->tree_count; t++)
        if (tn_is_lone_body(model, &model->trees[t])) return true;
    return false;
}

/* `damped` is M + hD. */
static tn_status prepare_spinners(tn_implicit *implicit, const tn_forces *forces, const tn_real *damped,
                                  tn_arena *arena, tn_error *err) {
    const tn_model *model = forces->kinematics->model;
    implicit->skew = tn_ellipsoid_skew(forces, arena);
    implicit->spinners = tn_arena_zeros(arena, tn_spinner *, model->tree_count);
    for (int t = 0; !arena->failed && t < model->tree_count; t++) {
        const tn_tree *tree = &model->trees[t];
        if (!tn_is_lone_body(model, tree)) continue;
        tn_spinner *spinner = implicit->spinners[t] = tn_arena_array(arena, tn_spinner, 1);
        if (!spinner) break;
        tn_spinner_fill(spinner, forces, tree, damped, implicit->skew);
        if (!tn_lu_factor(spinner->factor, spinner->pivots, 6)) return refuse(model, tree->first_dof, err);
    }
    return arena->failed ? tn_out_of_memory(err) : TN_OK;
}

static tn_status prepare_whole(tn_implicit *implicit, const tn_forces *forces, const tn_real *mass,
                               tn_arena *arena, tn_error *err) {
    const tn_model *model = forces->kinematics->model;
    const size_t bytes = (size_t)model->mass_entries * sizeof *mass;
    tn_real *lower = tn_arena_array(arena, tn_real, 2 * model->mass_entries);
    implicit->change = tn_arena_array(arena, tn_real, model->nv);
    if (arena->failed || !tn_add_damping(forces, memcpy(lower, mass, bytes), arena))
        return tn_out_of_memory(err);
    implicit->mass = mass;
    implicit->factor = lower;
    implicit->whole = (tn_tree_matrix){lower, memcpy(lower + model->mass_entries, lower, bytes)};
    const tn_real *skew = tn_ellipsoid_skew(forces, arena);
    for (int k = 0; skew && k < model->mass_entries; k++) {
        implicit->whole.lower[k] += skew[k];
        implicit->whole.upper[k] -= skew[k];
    }
    if (arena->failed ||
        !tn_add_bias_derivative(&implicit->whole, model->timestep, &forces->bias, forces->kinematics, arena))
        return tn_out_of_memory(err);
    const int singular = tn_tree_matrix_factor(model, &implicit->whole);
    if (singular < 0) return TN_OK;
    return tn_fail(err, TN_NOT_FINITE, "the implicit step is singular at joint '%s'; try a shorter time step",
                   tn_dof_name(model, singular));
}

tn_status tn_implicit_prepare(tn_implicit *implicit, const tn_forces *forces, const tn_real *mass,
                              tn_real *known_factor, tn_arena *arena, tn_error *err) {
    const tn_model *model = forces->kinematics->model;
    *implicit = (tn_implicit){0};
    if (tn_damps_in_solve(model) || !tn_has_damping(model)) return TN_OK;
    if (model->integrator == TN_IMPLICIT) return prepare_whole(implicit, forces, mass, arena, err);
    implicit->factor = known_factor;
    const bool spins = model->integrator == TN_IMPLICIT_FAST && has_lone_body(model);
    if (known_factor && !spins) return TN_OK;
    tn_real *damped = tn_arena_array(arena, tn_real, model->mass_entries);
    implicit->damping = tn_arena_zeros(arena, tn_real, model->mass_entries);
    implicit->change = tn_arena_array(arena, tn_real, model->nv);
    if (arena->failed || !tn_add_damping(forces, implicit->damping, arena)) return tn_out_of_memory(err);
    for (int k = 0; k < model->mass_entries; k++) damped[k] = mass[k] + implicit->damping[k];
    if (spins) TN_TRY(prepare_spinners(implicit, forces, damped, arena, err));
    if (known_factor) return TN_OK;
    implicit->factor = damped;
    const int singular = tn_mass_factor(model, damped);
    return singular < 0 ? TN_OK : refuse(model, singular, err);
}

static void add_skew_product(const tn_model *model, const tn_real *skew, const tn_real *x, tn_real *product) {
    for (int i = 0; i < model->nv; i++)
        for (int j = model->dofs[i].parent; j >= 0; j = model->dofs[j].parent) {
            const tn_real entry = skew[model->dofs[i].mass_row + model->dofs[j].depth];
            product[i] += entry * x[j];
            product[j] -= entry * x[i];
        }
}

void tn_implicit_velocity(const tn_implicit *implicit, const tn_forces *forces, const tn_real *solved,
                          tn_real *next_qvel) {
    const tn_model *model = forces->kinematics->model;
    if (!implicit->factor) {
        memcpy(next_qvel, solved, (size_t)model->nv * sizeof *solved);
        return;
    }
    tn_real *change = implicit->change, *lost = next_qvel;
    for (int i = 0; i < model->nv; i++) change[i] = solved[i] - forces->qvel[i];
    if (implicit->whole.lower) {
        const tn_tree all = tn_whole_model(model);
        tn_mass_multiply(model, &all, implicit->mass, change, next_qvel);
        tn_tree_matrix_solve(model, &implicit->whole, next_qvel);
        for (int i = 0; i < model->nv; i++) next_qvel[i] += forces->qvel[i];
        return;
    }
    tn_damping_multiply(forces, implicit->damping, change, lost);
    if (implicit->skew) add_skew_product(model, implicit->skew, change, lost);
    for (int t = 0; t < model->tree_count; t++) {
        const tn_spinner *spinner = tn_spinner_of(implicit, t);
        const int first = model->trees[t].first_dof;
        if (spinner) {
            for (int i = 0; i < 6; i++)
                lost[first + i] += tn_dot(spinner->gyration[i], tn_vec3_load(change + first + 3));
            tn_lu_solve(spinner->factor, spinner->pivots, 6, lost + first);
        } else {
            tn_mass_solve(model, &model->trees[t], implicit->factor, lost);
        }
    }
    for (int i = 0; i < model->nv; i++) next_qvel[i] = solved[i] - lost[i];
}
