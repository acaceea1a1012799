#include "step/stage.h"

#include <string.h>

#include "base/error.h"
#include "constraint/carried.h"
#include "constraint/damper.h"
#include "constraint/tendon_spring.h"
#include "dynamics/actuation.h"
#include "dynamics/adhesion.h"
#include "dynamics/armature.h"
#include "dynamics/damping.h"
#include "dynamics/mass.h"
#include "dynamics/tumble.h"
#include "model/state.h"
#include "solver/solve.h"
#include "solver/warm_start.h"
#include "step/arrival.h"
#include "step/contact_search.h"
#include "step/row_weights.h"
#include "step/swing.h"
#if TN_WIDTH == 1
#include "step/noslip.h"
#endif

tn_status tn_check_bounded(const tn_model *model, const tn_real *values, int first, int count,
                           tn_error *err) {
    for (int i = 0; i < count; i++)
        if (!tn_all(tn_abs(values[i]) <= TN_LARGEST_STATE))
            return tn_fail(err, TN_NOT_FINITE,
                           "the simulation blew up: %s became %g; try a shorter time step",
                           model->text + model->signals[first + i].name, tn_first(values[i]));
    return TN_OK;
}

static tn_real *copy_of(tn_arena *arena, const tn_real *values, int count) {
    tn_real *copy = values ? tn_arena_array(arena, tn_real, count) : NULL;
    return copy ? memcpy(copy, values, (size_t)count * sizeof *copy) : NULL;
}

/* What follows from the pose alone. `before` is the last stage in a chain of bounces, or NULL. False if
 * memory runs out. */
static bool place(tn_step_data *step, tn_sim *sim, const tn_real *state, const tn_real *ctrl,
                  const tn_step_data *before) {
    const tn_model *model = sim->model;
    tn_arena *arena = &sim->arena;
    *step = (tn_step_data){.model = model, .qpos = copy_of(arena, state, tn_state_size(model))};
    step->ctrl = copy_of(arena, ctrl, tn_control_count(model));
    step->margins = tn_arena_array(arena, tn_real, model->geom_count);
    step->solution.velocity = tn_arena_array(arena, tn_real, model->nv);
    if (arena->failed) return false;
    if (before && tn_mocap_may_move(model))
        tn_kinematics_after(&step->kinematics, model, step->qpos, step->ctrl,
                            before->kinematics.elapsed + before->bounce.part, arena);
    else
        tn_next_pose_reuse(&sim->next_pose, &step->kinematics, model, step->qpos, step->ctrl, arena);
    if (arena->failed) return false;
    if (TN_WIDTH == 1 && model->has_adhesion && !tn_find_grips(&step->kinematics, &sim->gripped, arena))
        return false;
    step->qvel = step->qpos + model->nq;
    step->tendons = tn_tendons_compute(&step->kinematics, arena);
    return !arena->failed;
}

tn_real *tn_stage_mass(const tn_step_data *step, tn_arena *arena) {
    tn_real *mass = tn_arena_array(arena, tn_real, step->model->mass_entries);
    if (arena->failed || !tn_mass_matrix(mass, &step->kinematics, arena)) return NULL;
    tn_add_armature_mass(step->model, step->tendons, mass);
    return mass;
}

tn_status tn_stage_open_problem(tn_step_data *step, const tn_real *mass, tn_arena *arena, tn_error *err) {
    tn_real *factor = copy_of(arena, mass, step->model->mass_entries);
    if (!factor) return tn_out_of_memory(err);
    step->problem = (tn_problem){.model = step->model, .mass = mass, .factor = factor};
    const int singular = tn_mass_factor(step->model, factor);
    if (singular < 0) return TN_OK;
    return tn_fail(err, TN_NOT_FINITE,
                   "the mass matrix is singular at joint '%s' in this pose; give that joint some armature",
                   tn_dof_name(step->model, singular));
}

tn_status tn_step_begin(tn_sim *sim, const tn_real *state, const tn_real *ctrl, tn_error *err) {
    tn_arena_reset(&sim->arena);
    if (!place(&sim->step, sim, state, ctrl, NULL)) return tn_out_of_memory(err);
    return tn_stage_open_problem(&sim->step, tn_stage_mass(&sim->step, &sim->arena), &sim->arena, err);
}

/* free_velocity = v + h M^-1 (applied - bias), less the swing of jointed trees. */
static tn_status move_freely(tn_step_data *step, tn_arena *arena, tn_error *err) {
    const tn_model *model = step->model;
    tn_real *velocity = tn_arena_array(arena, tn_real, model->nv);
    if (arena->failed) return tn_out_of_memory(err);
    for (int i = 0; i < model->nv; i++) velocity[i] = step->forces.applied[i] - step->forces.bias.forces[i];
    const tn_tree all = tn_whole_model(model);
    tn_mass_solve(model, &all, step->problem.factor, velocity);
    for (int i = 0; i < model->nv; i++) velocity[i] = step->qvel[i] + model->timestep * velocity[i];
    tn_swing_velocities(&step->forces, -model->timestep, velocity);
    step->problem.free_velocity = velocity;
    return tn_check_bounded(model, velocity, model->nq, model->nv, err);
}

static bool add_constraints(tn_step_data *step, const tn_contact_set *found, tn_arena *arena) {
    const tn_model *model = step->model;
    const tn_constraint_input input = {&step->kinematics, step->tendons, step->qvel, step->extra_margin};
    const bool has_passive_rows = tn_damps_in_solve(model);
    const int passive_rows = has_passive_rows ? tn_damper_count(model) + tn_tendon_spring_bound(model) : 0;
    if (!tn_problem_reserve(
            &step->problem, tn_contact_group_bound(found) + tn_constraint_group_bound(model) + passive_rows,
            tn_contact_row_bound(model, found) + tn_constraint_row_bound(model) + passive_rows, arena) ||
        !tn_add_constraints(&step->constraints, &step->problem, &input, arena) ||
        (has_passive_rows && !tn_add_damper_rows(&step->problem, &step->forces, arena)) ||
        (tn_law_of(model)->conserving && !tn_add_tendon_springs(&step->problem, &step->forces, arena)) ||
        !tn_add_contacts(&step->contacts, &step->problem, found, &step->kinematics, step->qvel, arena) ||
        (step->role == TN_SUBSTEP && !tn_withhold_fast_points(step, arena)))
        return false;
    tn_swing_linkages(step);
    if (tn_mocap_may_move(model)) {
        tn_carry_contacts(&step->problem, &step->contacts, &step->kinematics);
        tn_carry_linkages(&step->problem, &step->constraints);
    }
    if (tn_weighs_rows(model) && !tn_weigh_rows(step, arena)) return false;
    if (!tn_problem_finish(&step->problem, arena)) return false;
    step->solution.impulses = tn_arena_zeros(arena, tn_real, step->problem.row_count);
    return !arena->failed;
}

tn_status tn_stage_pose_motion(tn_step_data *step, tn_arena *arena, tn_error *err) {
    const tn_model *model = step->model;
    tn_real *mass = tn_stage_mass(step, arena);
    if (arena->failed || (tn_damps_in_solve(model) && !tn_add_damping(&step->forces, mass, arena)))
        return tn_out_of_memory(err);
    TN_TRY(tn_stage_open_problem(step, mass, arena, err));
    return move_freely(step, arena, err);
}

tn_status tn_stage_start(tn_sim *sim, const tn_stage_context *context, const tn_real *state,
                         const tn_real *ctrl, double extra_margin, tn_error *err) {
    const tn_model *model = sim->model;
    tn_step_data *step = context->step;
    tn_arena *arena = &sim->arena;
    if (step == &sim->step) tn_arena_reset(arena);
    if (!place(step, sim, state, ctrl, context->before)) return tn_out_of_memory(err);
    step->extra_margin = extra_margin;
    step->role = context->role;
    step->bounce.before = context->before;
    if (arena->failed ||
        !tn_forces_compute(&step->forces, &step->kinematics, step->tendons, step->ctrl, context->progress,
                           arena) ||
        (tn_law_of(model)->conserving &&
         !(tn_add_tumbling(&step->forces, arena) && tn_find_centres(&step->forces, arena))))
        return tn_out_of_memory(err);
    return TN_OK;
}

tn_status tn_stage_pose(tn_sim *sim, const tn_stage_context *context, const tn_real *state,
                        const tn_real *ctrl, double extra_margin, tn_error *err) {
    const tn_model *model = sim->model;
    const tn_cached_forward *cached = context->cached;
    tn_step_data *step = context->step;
    tn_arena *arena = &sim->arena;
    TN_TRY(tn_stage_start(sim, context, state, ctrl, extra_margin, err));
    if (cached && cached->mass)
        step->problem = (tn_problem){.model = model,
                                     .mass = cached->mass,
                                     .factor = cached->factor,
                                     .free_velocity = cached->free_velocity};
    else
        TN_TRY(tn_stage_pose_motion(step, arena, err));
    if (!cached) TN_TRY(tn_stage_collide(sim, step, context->found, err));
    return add_constraints(step, cached ? cached->found : context->found, arena) ? TN_OK
                                                                                 : tn_out_of_memory(err);
}

static tn_warm_rows warm_rows_of(const tn_step_data *stage) {
    return (tn_warm_rows){&stage->contacts, &stage->constraints, tn_soft_solution(stage)->impulses};
}

static tn_status solve_posed(tn_sim *sim, const tn_step_data *step, const tn_cache *caches, int *hits,
                             tn_report *reports, tn_error *err) {
    const tn_warm_rows rows = warm_rows_of(step);
    tn_defer(sim, step->bounce.fast_lanes);
    if (!tn_warm_start_recall(caches, &sim->options, &rows, hits, &sim->arena) ||
        !tn_solve(&step->problem, &sim->options, &step->solution, tn_live_lanes(sim), reports, &sim->arena))
        return tn_out_of_memory(err);
    TN_FOR_LANES(lane, tn_live_lanes(sim)) tn_defer(sim, (tn_lane_set)!reports[lane].converged << lane);
    return tn_check_bounded(sim->model, step->solution.velocity, sim->model->nq, sim->model->nv, err);
}

/* By how much the solved motion outruns the search for contacts and limits. */
static tn_real shortfall_of(const tn_stage_context *context, tn_arena *arena) {
    const tn_step_data *step = context->step;
    if (!tn_law_of(step->model)->speculative || step->problem.row_count == 0) return tn_splat(0);
    return tn_max(tn_margin_shortfall(step, context->found, arena),
                  tn_limit_shortfall(&step->constraints, &step->problem, step->solution.velocity));
}

static void finish_reports(const tn_stage_context *context, const int *hits, tn_report *reports) {
    const tn_step_data *step = context->step;
    const tn_real unseen = tn_min(tn_min(tn_geometric_margin(step, context->found),
                                         tn_limit_margin(&step->constraints, step->solution.impulses)),
                                  tn_actuation_margin(&step->forces));
    for (int lane = 0; lane < TN_WIDTH; lane++) {
        tn_report *report = &reports[lane];
        report->contacts = step->contacts.lane_points[lane];
        report->cache_hits = hits[lane];
        report->cache_misses = report->contacts - hits[lane];
        if (!(report->regime_margin < TN_LANE(unseen, lane))) report->regime_margin = TN_LANE(unseen, lane);
    }
}

/* A collision can fling a geom further than its contacts were looked for. Then look further, and solve again
 * from that answer, which usually stands. */
tn_status tn_stage_solve(tn_sim *sim, const tn_stage_context *context, const tn_real *state,
                         const tn_real *ctrl, tn_report reports[TN_WIDTH], tn_error *err) {
    int hits[TN_WIDTH], later_hits[TN_WIDTH];
    double extra_margin = 0;
    for (bool again = false;; again = true) {
        TN_TRY(tn_stage_pose(sim, context, state, ctrl, extra_margin, err));
        TN_TRY(solve_posed(sim, context->step, again ? sim->stage_cache : context->cache,
                           again ? later_hits : hits, reports, err));
        const tn_real shortfall = shortfall_of(context, &sim->arena);
        if (sim->arena.failed) return tn_out_of_memory(err);
        tn_defer(sim, tn_lanes_of(shortfall != 0));
        if (TN_WIDTH > 1 || tn_all(shortfall == 0) || !reports->converged) break;
        extra_margin = 2 * (extra_margin + tn_first(shortfall));
        sim->stage_cache->count = 0; /* What it held is no past of this answer, and must leave no trend. */
        TN_TRY(tn_stage_remember(sim, sim->stage_cache, context->step, err));
    }
    finish_reports(context, hits, reports);
#if TN_WIDTH == 1
    if (tn_removes_slip(sim->model)) return tn_remove_slip(context->step, reports, &sim->arena, err);
#endif
    return TN_OK;
}

tn_status tn_stage_remember(const tn_sim *sim, tn_cache caches[TN_WIDTH], const tn_step_data *stage,
                            tn_error *err) {
    const tn_warm_rows rows = warm_rows_of(stage);
    return tn_warm_start_store(caches, tn_live_lanes(sim), &sim->options, &rows) ? TN_OK
                                                                                 : tn_out_of_memory(err);
}
