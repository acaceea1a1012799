/* Overlap removal. Each round takes the least move, in the norm of M, that opens every linearised gap. That
 * is a frictionless contact problem with displacements for velocities, and its answer is unique: so it keeps
 * the centre of mass, moves heavy bodies less, and does not depend on the order of the bodies. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "model/state.h"
#include "solver/solve.h"
#include "step/contact_search.h"
#include "step/stage.h"

enum { MAX_ROUNDS = 200 };
/* Aim for this gap, in metres, so that rounding leaves no overlap. */
static const double CLEARANCE = 1e-9;
/* Rows yield by this part of their inverse mass; later rounds take up what that leaves. */
static const double COMPLIANCE = 1e-6;
/* The linearised gaps hold for small turns only. In radians. */
static const double LARGEST_TURN = 0.2;

static const tn_manifold *deepest_overlap(const tn_contact_set *found, double *depth) {
    const tn_manifold *deepest = NULL;
    *depth = 0;
    for (int m = 0; m < found->manifolds.count; m++) {
        const tn_manifold *manifold = &found->manifolds.items[m];
        for (int p = manifold->first_point; p < manifold->first_point + manifold->point_count; p++) {
            if (-found->points.items[p].distance <= *depth) continue;
            *depth = -found->points.items[p].distance;
            deepest = manifold;
        }
    }
    return deepest;
}

static bool pose_gaps(tn_sim *sim) {
    tn_problem *problem = &sim->step.problem;
    const tn_contact_set *found = sim->found;
    problem->free_velocity = tn_arena_zeros(&sim->arena, double, sim->model->nv);
    sim->step.solution.impulses = tn_arena_zeros(&sim->arena, double, found->points.count);
    if (!tn_problem_reserve(problem, found->manifolds.count, found->points.count, &sim->arena)) return false;
    for (int m = 0; m < found->manifolds.count; m++) {
        const tn_manifold *manifold = &found->manifolds.items[m];
        const tn_contact_point *points = found->points.items + manifold->first_point;
        if (!tn_add_manifold_group(problem, manifold, &sim->step.kinematics,
                                   (tn_vec3[]){points->pos, points->pos}, &sim->arena))
            return false;
        for (int p = 0; p < manifold->point_count; p++)
            *tn_problem_add_block(problem, TN_HALF_LINE, 1) =
                (tn_row){.wrench = tn_force_at(points[p].normal, tn_sub(points[p].pos, points->pos)),
                         .target = CLEARANCE - points[p].distance,
                         .compliance = TN_TINY};
    }
    if (!tn_problem_finish(problem, &sim->arena)) return false;
    for (int r = 0; r < problem->row_count; r++)
        problem->rows[r].compliance = COMPLIANCE * problem->rows[r].scale;
    return true;
}

static bool move_apart(tn_sim *sim, double *state) {
    const tn_model *model = sim->model;
    const tn_step_data *step = &sim->step;
    tn_options options;
    tn_options_default(&options, sizeof options);
    tn_report report = {0};
    tn_spatial *twists = tn_arena_array(&sim->arena, tn_spatial, model->body_count);
    if (!pose_gaps(sim) ||
        !tn_solve(&step->problem, &options, &step->solution, TN_ALL_LANES, &report, &sim->arena))
        return false;
    tn_body_twists(&step->kinematics, step->solution.velocity, twists);
    double turn = LARGEST_TURN;
    for (int b = 0; b < model->body_count; b++) turn = tn_max(tn_norm(twists[b].angular), turn);
    tn_qpos_move(model, state, LARGEST_TURN / turn, step->solution.velocity);
    return true;
}

static tn_status look_within(tn_sim *sim, double margin, tn_error *err) {
    for (int g = 0; g < sim->model->geom_count; g++) sim->step.margins[g] = margin;
    return tn_collide(sim->found, sim->model, sim->step.kinematics.geoms, sim->step.margins, &sim->arena)
               ? TN_OK
               : tn_collision_failure(sim->found, err);
}

static tn_status separate(tn_sim *sim, double *state, const double *ctrl, tn_error *err) {
    for (int round = 0;; round++) {
        TN_TRY(tn_step_begin(sim, state, ctrl, err));
        TN_TRY(tn_stage_place_geoms(&sim->step, &sim->arena, err));
        TN_TRY(look_within(sim, 0, err));
        double depth;
        const tn_manifold *deepest = deepest_overlap(sim->found, &depth);
        if (!deepest) return TN_OK;
        if (round == MAX_ROUNDS)
            return tn_fail(
                err, TN_NOT_CONVERGED,
                "geoms '%s' and '%s' still overlap by %.3g m; their joints or neighbours leave no room",
                tn_model_name(sim->model, TN_GEOM, deepest->geom[0]),
                tn_model_name(sim->model, TN_GEOM, deepest->geom[1]), depth);
        /* Include the neighbours that the move may run into. */
        TN_TRY(look_within(sim, depth + CLEARANCE, err));
        if (!move_apart(sim, state)) return tn_out_of_memory(err);
    }
}

tn_status tn_separate(tn_sim *sim, double *state, tn_error *err) {
    return tn_separate_under(sim, state, NULL, err);
}

tn_status tn_separate_under(tn_sim *sim, double *state, const double *ctrl, tn_error *err) {
    if (!sim) return tn_fail(err, TN_BAD_INPUT, "the workspace is NULL");
    TN_TRY(tn_state_check(sim->model, state, ctrl, err));
    const size_t bytes = (size_t)tn_state_size(sim->model) * sizeof *state;
    double *moved = malloc(bytes + 1);
    if (!moved) return tn_out_of_memory(err);
    const tn_status status = separate(sim, memcpy(moved, state, bytes), ctrl, err);
    if (status == TN_OK) memcpy(state, moved, bytes);
    free(moved);
    return status;
}
