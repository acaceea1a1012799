#include "step/implicit.h"

#include <string.h>

#include "base/error.h"
#include "dynamics/damping.h"
#include "dynamics/gyration.h"
#include "dynamics/mass.h"
#include "math/dense.h"

static void fill_spinner(tn_spinner *spinner, const tn_forces *forces, const tn_tree *tree,
                         const double *damped) {
    const tn_kinematics *kinematics = forces->kinematics;
    const tn_model *model = kinematics->model;
    for (int i = 0; i < 6; i++)
        for (int j = 0; j <= i; j++)
            spinner->matrix[6 * i + j] = spinner->matrix[6 * j + i] =
                damped[model->dofs[tree->first_dof + i].mass_row + j];
    const tn_spatial *twists = kinematics->dof_twists + tree->first_dof;
    const tn_spatial spin = tn_spin_twist(kinematics, tree, forces->qvel);
    for (int j = 3; j < 6; j++) {
        const tn_spatial wrench =
            tn_gyration_change(&kinematics->inertias[tree->first_body], &spin, &twists[j]);
        for (int i = 0; i < 6; i++)
            spinner->matrix[6 * i + j] += model->timestep * tn_spatial_dot(&twists[i], &wrench);
    }
    memcpy(spinner->factor, spinner->matrix, sizeof spinner->factor);
}

static tn_status refuse(const tn_model *model, int dof, tn_error *err) {
    return tn_fail(
        err, TN_NOT_FINITE,
        "an actuator's negative damping outweighs the inertia of joint '%s'; try a shorter time step",
        tn_dof_name(model, dof));
}

/* implicit->factor holds M + hD itself. */
static tn_status prepare_spinners(tn_implicit *implicit, const tn_forces *forces, tn_arena *arena,
                                  tn_error *err) {
    const tn_model *model = forces->kinematics->model;
    implicit->spinners = tn_arena_zeros(arena, tn_spinner *, model->tree_count);
    for (int t = 0; !arena->failed && t < model->tree_count; t++) {
        const tn_tree *tree = &model->trees[t];
        if (!tn_is_lone_body(model, tree)) continue;
        tn_spinner *spinner = implicit->spinners[t] = tn_arena_array(arena, tn_spinner, 1);
        if (!spinner) break;
        fill_spinner(spinner, forces, tree, implicit->factor);
        if (!tn_lu_factor(spinner->factor, spinner->pivots, 6)) return refuse(model, tree->first_dof, err);
    }
    return arena->failed ? tn_out_of_memory(err) : TN_OK;
}

tn_status tn_implicit_prepare(tn_implicit *implicit, const tn_forces *forces, const double *mass,
                              double *known_factor, tn_arena *arena, tn_error *err) {
    const tn_model *model = forces->kinematics->model;
    *implicit = (tn_implicit){0};
    if (model->law != TN_LAW_MUJOCO || !tn_has_damping(model)) return TN_OK;
    implicit->factor = tn_arena_array(arena, double, model->mass_entries);
    if (arena->failed) return tn_out_of_memory(err);
    memcpy(implicit->factor, mass, (size_t)model->mass_entries * sizeof *mass);
    if (!tn_add_damping(forces, implicit->factor, arena)) return tn_out_of_memory(err);
    if (model->integrator == TN_IMPLICIT_FAST) TN_TRY(prepare_spinners(implicit, forces, arena, err));
    if (known_factor) {
        implicit->factor = known_factor;
        return TN_OK;
    }
    const int singular = tn_mass_factor(model, implicit->factor);
    return singular < 0 ? TN_OK : refuse(model, singular, err);
}

void tn_implicit_solve(const tn_implicit *implicit, const tn_model *model, double *x) {
    for (int t = 0; t < model->tree_count; t++) {
        const tn_spinner *spinner = tn_spinner_of(implicit, t);
        if (spinner)
            tn_lu_solve(spinner->factor, spinner->pivots, 6, x + model->trees[t].first_dof);
        else
            tn_mass_solve(model, &model->trees[t], implicit->factor, x);
    }
}
