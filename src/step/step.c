#include "step/step.h"

#include <string.h>

#include "base/error.h"
#include "dynamics/actuation.h"
#include "dynamics/mass.h"
#include "model/state.h"
#include "step/runge_kutta.h"
#include "step/stage.h"

/* What the integration and its adjoint share. */
static tn_status prepare_integration(tn_sim *sim, tn_error *err) {
    if (tn_stage_count(sim->model) > 1) return tn_mean_slope(sim) ? TN_OK : tn_out_of_memory(err);
    return tn_implicit_prepare(&sim->implicit, &sim->step.forces, sim->step.problem.mass, &sim->arena, err);
}

/* The velocity first, then the position with that velocity. next_state's qpos serves as scratch. */
static void advance_first_order(const tn_sim *sim) {
    const tn_model *model = sim->model;
    const tn_step_data *step = &sim->step;
    double *qpos = step->next_state, *qvel = qpos + model->nq;
    if (sim->implicit.factor) {
        const tn_tree all = tn_whole_model(model);
        for (int i = 0; i < model->nv; i++) qpos[i] = step->solution.velocity[i] - step->qvel[i];
        tn_mass_multiply(model, &all, step->problem.mass, qpos, qvel);
        tn_implicit_solve(&sim->implicit, model, qvel);
        for (int i = 0; i < model->nv; i++) qvel[i] += step->qvel[i];
    } else {
        memcpy(qvel, step->solution.velocity, (size_t)model->nv * sizeof *qvel);
    }
    memcpy(qpos, step->qpos, (size_t)model->nq * sizeof *qpos);
    tn_qpos_move(model, qpos, model->timestep, qvel);
    tn_advance_activations(&step->forces, step->forces.act, step->forces.act_rates, qvel + model->nv);
}

static tn_status integrate(tn_sim *sim, tn_error *err) {
    const int size = tn_state_size(sim->model);
    sim->step.next_state = tn_arena_array(&sim->arena, double, size);
    if (sim->arena.failed) return tn_out_of_memory(err);
    TN_TRY(prepare_integration(sim, err));
    if (tn_stage_count(sim->model) > 1)
        tn_runge_kutta_advance(sim);
    else
        advance_first_order(sim);
    return tn_check_bounded(sim->model, sim->step.next_state, 0, size, err);
}

static double worse(double residual, double other) {
    return isnan(residual) ? residual : tn_max(residual, other);
}

/* Work is summed and residuals are the worst. Contacts and islands stay those of the first stage. */
static void add_report(tn_report *report, const tn_report *stage) {
    report->residual = worse(report->residual, stage->residual);
    report->stationarity = worse(report->stationarity, stage->stationarity);
    report->primal_feasibility = worse(report->primal_feasibility, stage->primal_feasibility);
    report->dual_feasibility = worse(report->dual_feasibility, stage->dual_feasibility);
    report->complementarity = worse(report->complementarity, stage->complementarity);
    report->regime_margin = tn_min(report->regime_margin, stage->regime_margin);
    report->converged = report->converged && stage->converged;
    report->sweeps += stage->sweeps;
    report->manifold_passes += stage->manifold_passes;
    report->newton_iterations += stage->newton_iterations;
    report->cache_hits += stage->cache_hits;
    report->cache_misses += stage->cache_misses;
}

static tn_status solve_later_stage(tn_sim *sim, int stage, tn_report *report, tn_error *err) {
    TN_TRY(tn_stage_remember(&sim->stage_cache, tn_stage_of(sim, stage - 1), err));
    const double *state = tn_stage_state(sim, stage);
    if (!state) return tn_out_of_memory(err);
    tn_report own = {.size = sizeof own};
    TN_TRY(tn_stage_solve(sim, stage, state, sim->step.ctrl, &own, err));
    add_report(report, &own);
    return TN_OK;
}

tn_status tn_step_run(tn_sim *sim, const double *state, const double *ctrl, tn_report *report,
                      tn_error *err) {
    const int stages = tn_stage_count(sim->model);
    *report = (tn_report){.size = sizeof *report};
    TN_TRY(tn_stage_solve(sim, 0, state, ctrl, report, err));
    for (int stage = 1; stage < stages; stage++) TN_TRY(solve_later_stage(sim, stage, report, err));
    TN_TRY(integrate(sim, err));
    TN_TRY(tn_stage_remember(&sim->cache, tn_stage_of(sim, stages - 1), err));
    if (report->converged) return TN_OK;
    return tn_fail(err, TN_NOT_CONVERGED,
                   "the contact solve did not converge: residual %.3g is above the tolerance %g after %d "
                   "sweeps and %d Newton iterations",
                   report->residual, sim->options.tolerance, report->sweeps, report->newton_iterations);
}

/* Each stage's part of a record is its extra reach, its velocities and its impulses. */
static int stage_record_size(const tn_step_data *stage) {
    return 1 + stage->model->nv + stage->problem.row_count;
}

int tn_step_record_size(tn_sim *sim) {
    int size = 0;
    for (int stage = 0; stage < tn_stage_count(sim->model); stage++)
        size += stage_record_size(tn_stage_of(sim, stage));
    return size;
}

void tn_step_record(tn_sim *sim, double *record) {
    const int nv = sim->model->nv;
    for (int stage = 0; stage < tn_stage_count(sim->model); stage++) {
        const tn_step_data *step = tn_stage_of(sim, stage);
        record[0] = step->extra_reach;
        memcpy(record + 1, step->solution.velocity, (size_t)nv * sizeof *record);
        memcpy(record + 1 + nv, step->solution.impulses, (size_t)step->problem.row_count * sizeof *record);
        record += stage_record_size(step);
    }
}

tn_status tn_step_replay(tn_sim *sim, const double *state, const double *ctrl, double *record,
                         double *next_state, tn_error *err) {
    for (int stage = 0; stage < tn_stage_count(sim->model); stage++) {
        tn_step_data *step = tn_stage_of(sim, stage);
        if (stage > 0) state = tn_stage_state(sim, stage);
        if (!state) return tn_out_of_memory(err);
        TN_TRY(tn_stage_pose(sim, stage, state, ctrl, record[0], err));
        step->solution = (tn_solution){record + 1, record + 1 + sim->model->nv};
        record += stage_record_size(step);
    }
    sim->step.next_state = next_state;
    return prepare_integration(sim, err);
}
