#include "step/step.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "dynamics/actuation.h"
#include "dynamics/delay.h"
#include "model/state.h"
#include "step/bounce.h"
#include "step/free_spin.h"
#include "step/options.h"
#include "step/report.h"
#include "step/runge_kutta.h"
#include "step/sampling.h"
#include "step/swing.h"

/* What the integration and its adjoint share. */
static tn_status prepare_integration(tn_sim *sim, tn_real *known_factor, tn_error *err) {
    if (tn_stage_count(sim->model) > 1) return tn_mean_derivative(sim) ? TN_OK : tn_out_of_memory(err);
    return tn_implicit_prepare(&sim->implicit, &sim->step.forces, sim->step.problem.mass, known_factor,
                               &sim->arena, err);
}

/* The velocity first, then the position with that velocity. */
static void advance_first_order(const tn_sim *sim) {
    const tn_model *model = sim->model;
    const tn_step_data *step = &sim->step;
    tn_real *qpos = step->next_state, *qvel = qpos + model->nq;
    tn_implicit_velocity(&sim->implicit, &step->forces, step->solution.velocity, qvel);
    if (tn_is_discrete(model)) tn_spin_free_bodies(step, qvel);
    memcpy(qpos, step->qpos, (size_t)model->nq * sizeof *qpos);
    tn_qpos_move(model, qpos, model->timestep, qvel);
    tn_advance_activations(&step->forces, step->forces.act_rates, qvel + model->nv);
}

/* Once next_state has its position. */
static tn_status prepare_coriolis(tn_sim *sim, tn_error *err) {
    const tn_step_data *step = &sim->step;
    sim->coriolis.balances = NULL;
    if (!tn_needs_coriolis(sim->model)) return TN_OK;
    sim->coriolis = (tn_coriolis){
        .forces = &step->forces,
        .solved = step->solution.velocity,
        .factor = step->problem.factor,
        .part = tn_splat(1),
        .bounced = step->bounce.split,
        .moved = tn_next_pose_compute(&sim->next_pose, sim->model, step->next_state, step->ctrl)};
    return sim->coriolis.moved && tn_coriolis_prepare(&sim->coriolis, &sim->arena) ? TN_OK
                                                                                   : tn_out_of_memory(err);
}

/* Lanes keep their sensors' histories as they are, for the pack to sample. */
static tn_status advance_histories(tn_sim *sim, tn_error *err) {
    const tn_model *model = sim->model;
    const tn_step_data *step = &sim->step;
    const int sensed = tn_sensor_history_size(model), first = tn_state_size(model) - sensed;
    tn_push_controls(model, step->forces.act, step->ctrl, step->next_state + model->nq + model->nv);
    if (TN_WIDTH == 1 && sensed > 0)
        return tn_sample_sensors(sim, step, step->qpos, step->ctrl, step->next_state, err);
    memcpy(step->next_state + first, step->qpos + first, (size_t)sensed * sizeof(tn_real));
    return TN_OK;
}

static tn_status integrate(tn_sim *sim, const tn_step_data *last, tn_error *err) {
    const int size = tn_state_size(sim->model);
    sim->step.next_state = tn_arena_array(&sim->arena, tn_real, size);
    if (sim->arena.failed) return tn_out_of_memory(err);
    TN_TRY(prepare_integration(sim, NULL, err));
    if (tn_stage_count(sim->model) > 1)
        tn_runge_kutta_advance(sim);
    else
        advance_first_order(sim);
    tn_finish_tumbling(&sim->step.forces, sim->step.solution.velocity, tn_splat(1), sim->step.next_state);
    tn_swing_positions(&sim->step.forces, sim->model->timestep, sim->step.next_state);
    if (TN_WIDTH == 1 && sim->step.next) tn_bounces_advance(&sim->step, last);
    TN_TRY(prepare_coriolis(sim, err));
    tn_coriolis_correct(&sim->coriolis, sim->step.next_state + sim->model->nq);
    if (sim->model->history_size > 0) TN_TRY(advance_histories(sim, err));
    /* Work that one lane skips may turn its 0 into -0 beside another, and adding 0 turns that back. */
    for (int i = 0; i < size; i++) sim->step.next_state[i] += 0.0;
    return tn_check_bounded(sim->model, sim->step.next_state, 0, size, err);
}

static void clear_reports(tn_report reports[TN_WIDTH]) {
    for (int lane = 0; lane < TN_WIDTH; lane++) reports[lane] = (tn_report){.size = sizeof *reports};
}

static tn_status solve_later_stage(tn_sim *sim, int stage, tn_report *reports, tn_error *err) {
    TN_TRY(tn_stage_remember(sim, sim->stage_cache, tn_stage_of(sim, stage - 1), err));
    const tn_real *state = tn_stage_state(sim, stage);
    if (!state) return tn_out_of_memory(err);
    tn_report own[TN_WIDTH];
    clear_reports(own);
    const tn_stage_context context = tn_stage_context_of(sim, stage, TN_PLAIN);
    TN_TRY(tn_stage_solve(sim, &context, state, sim->step.ctrl, own, err));
    TN_FOR_LANES(lane, tn_live_lanes(sim)) tn_report_add(&reports[lane], &own[lane]);
    return TN_OK;
}

tn_status tn_step_run(tn_sim *sim, const tn_real *state, const tn_real *ctrl, tn_report reports[TN_WIDTH],
                      tn_error *err) {
    const int stages = tn_stage_count(sim->model);
    clear_reports(reports);
    sim->deferred = 0;
    TN_TRY(tn_options_heed_stop(&sim->options, err));
    sim->timestep = sim->model->timestep;
    const tn_stage_context context = tn_first_context(sim);
    TN_TRY(tn_stage_solve(sim, &context, state, ctrl, reports, err));
    for (int stage = 1; stage < stages; stage++) TN_TRY(solve_later_stage(sim, stage, reports, err));
    const tn_step_data *last = tn_stage_of(sim, stages - 1);
    if (tn_may_bounce(&sim->step)) TN_TRY(tn_bounces_solve(sim, &last, reports, err));
    TN_TRY(integrate(sim, last, err));
    TN_TRY(tn_stage_remember(sim, sim->cache, last, err));
    if (TN_WIDTH > 1 || reports->converged) return TN_OK;
    return tn_fail(err, TN_NOT_CONVERGED,
                   "the contact solve did not converge: residual %.3g is above the tolerance %g after %d "
                   "sweeps and %d Newton iterations",
                   reports->residual, sim->options.tolerance, reports->sweeps, reports->newton_iterations);
}

tn_status tn_step_resume(tn_sim *sim, tn_real *next_state, tn_real *known_factor, tn_error *err) {
    sim->step.next_state = next_state;
    TN_TRY(prepare_coriolis(sim, err));
    return prepare_integration(sim, known_factor, err);
}

void tn_sim_release(tn_sim *sim) {
    tn_arena_free(&sim->arena);
    tn_next_pose_free(&sim->next_pose);
    tn_contact_set_free(&sim->gripped);
    for (int lane = 0; lane < TN_WIDTH; lane++) {
        free(sim->cache[lane].items);
        free(sim->stage_cache[lane].items);
        for (int stage = 0; stage < TN_MAX_STAGES; stage++)
            tn_contact_set_free(&tn_found_in(sim, stage)[lane]);
    }
}
