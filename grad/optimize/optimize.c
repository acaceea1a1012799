/* The public face of trajectory optimisation. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "jacobian.h"
#include "model/inputs.h"
#include "model/state.h"
#include "optimize/request.h"

static const double SMALL_SHARE = 1e-6;
enum { FINAL_ITERATIONS = 1000 };

static const char *const STOP_REASONS[] = {
    [TN_ILQR_GOING] = "the cost was still falling when the iterations ran out",
    [TN_ILQR_FLAT] = "the gradient vanishes",
    [TN_ILQR_STALLED] = "the cost has stopped falling",
    [TN_ILQR_KINK] = "it stands on a kink, where no descent remains",
    [TN_ILQR_REFUSED] = "a step of the plan, or its cost, has no derivative",
};

typedef struct {
    tn_plan plan;
    tn_arena arena;
} plan_result;

/* Without limits, a large control is one that half rivals gravity, or moves a joint by 2 within the horizon.
 */
static tn_status measure_controls(tn_search *search, tn_error *err) {
    tn_goal *goal = &search->goal;
    const tn_model *model = goal->model;
    const int width = goal->tangent_size + goal->nu;
    double *jacobian = tn_arena_zeros(&search->arena, double, (size_t)goal->tangent_size *width);
    if (search->arena.failed) return tn_out_of_memory(err);
    tn_sim *sim = search->team.workers->sim;
    tn_report report;
    tn_status status = tn_step_run(sim, goal->start, NULL, &report, NULL);
    if (status == TN_OK) status = tn_step_jacobian(sim, &(tn_directions){0}, jacobian, NULL);
    if (status == TN_NO_SPACE) return tn_out_of_memory(err);
    const double wanted =
        model->timestep * (tn_norm(model->gravity) / 2 + 4 / pow(goal->steps * model->timestep, 2));
    for (int i = 0; i < goal->chosen; i++) {
        const double *range = tn_ctrl_range(model, i);
        double response = 0;
        for (int dof = 0; dof < model->nv; dof++)
            response = tn_max(response, fabs(jacobian[(model->nv + dof) * width + goal->tangent_size + i]));
        goal->low[i] = range ? range[0] : -INFINITY;
        goal->high[i] = range ? range[1] : INFINITY;
        goal->unit[i] = range                      ? (goal->high[i] - goal->low[i]) / 2
                        : response > 1e-6 * wanted ? wanted / response
                                                   : 1;
    }
    return TN_OK;
}

static tn_status set_goal(tn_search *search, const tn_model *model, const tn_plan_request *request,
                          tn_error *err) {
    tn_arena *arena = &search->arena;
    int *indices = tn_arena_array(arena, int, request->signal_count);
    tn_goal *goal = &search->goal;
    *goal = (tn_goal){.model = model,
                      .request = request,
                      .steps = request->steps,
                      .nu = tn_control_count(model),
                      .chosen = model->nu,
                      .state_size = tn_state_size(model),
                      .tangent_size = tn_tangent_size(model),
                      .signals = {model, indices, request->signal_count},
                      .start = tn_arena_array(arena, double, tn_state_size(model)),
                      .low = tn_arena_array(arena, double, model->nu),
                      .high = tn_arena_array(arena, double, model->nu),
                      .unit = tn_arena_array(arena, double, model->nu)};
    if (arena->failed) return tn_out_of_memory(err);
    for (int i = 0; i < request->signal_count; i++)
        TN_TRY(tn_model_find(model, TN_SIGNAL, request->signals[i], &indices[i], err));
    TN_TRY(tn_model_start(model, NULL, goal->start, NULL, err));
    if (request->start) memcpy(goal->start, request->start, (size_t)goal->state_size * sizeof(double));
    for (int step = 0; step < (request->guess ? request->steps : 1); step++)
        TN_TRY(tn_state_check(model, goal->start,
                              request->guess ? request->guess + (size_t)step * goal->nu : NULL, err));
    return measure_controls(search, err);
}

static tn_status run(tn_search *search, plan_result *result, tn_error *err) {
    const tn_goal *goal = &search->goal;
    const tn_plan_request *request = goal->request;
    tn_ilqr *best = &search->best;
    tn_plan *plan = search->report;
    if (!tn_ilqr_open(best, goal, &result->arena)) return tn_out_of_memory(err);
    *plan = (tn_plan){.size = sizeof *plan,
                      .steps = goal->steps,
                      .controls = best->trajectory.controls,
                      .states = best->trajectory.states};
    if (request->guess)
        memcpy(best->trajectory.controls, request->guess, (size_t)goal->steps * goal->nu * sizeof(double));
    for (int step = 0; step < goal->steps; step++) {
        double *ctrl = tn_ctrl_at(&best->trajectory, goal, step);
        if (!request->guess) tn_controls_at_rest(goal->model, ctrl);
        tn_fill_blank_quaternions(goal->model, ctrl);
    }
    tn_error failure = {""};
    const tn_policy_run guess = tn_open_loop(&best->trajectory, &failure);
    if (!tn_run_policies(&guess, 1, goal, search->team.workers)) return tn_out_of_memory(err);
    search->goal.small_cost =
        SMALL_SHARE * (isnormal(best->trajectory.cost) ? fabs(best->trajectory.cost) : 1);
    if (!request->refine_iterations) TN_TRY(tn_search_widely(search, err));
    if (isinf(best->trajectory.cost))
        return tn_fail(err, TN_NOT_CONVERGED, "no rollout could be completed; in the first, %.900s",
                       failure.message);
    TN_TRY(tn_search_refine(search,
                            request->refine_iterations ? request->refine_iterations : FINAL_ITERATIONS, err));
    plan->converged = best->end != TN_ILQR_GOING && best->end != TN_ILQR_REFUSED;
    plan->stop_reason =
        best->end == TN_ILQR_GOING && search->interrupted ? "it was asked to stop" : STOP_REASONS[best->end];
    plan->cost = best->trajectory.cost;
    plan->progress = 1;
    plan->gains = best->feedback.gains;
    return TN_OK;
}

static tn_status prepare_and_run(tn_search *search, const tn_model *model, const tn_options *options,
                                 const tn_plan_request *request, tn_plan **plan, tn_error *err) {
    if (!model || !plan) return tn_fail(err, TN_BAD_INPUT, "the model or the place for the plan is NULL");
    TN_TRY(tn_plan_request_check(model, request, err));
    plan_result *result = calloc(1, sizeof *result);
    if (!result) return tn_out_of_memory(err);
    search->report = &result->plan;
    TN_TRY(tn_team_start(&search->team, model, options, request->threads, err));
    TN_TRY(set_goal(search, model, request, err));
    TN_TRY(tn_plan_request_compare(search, err));
    return run(search, result, err);
}

tn_status tn_optimize(const tn_model *model, const tn_options *options, const tn_plan_request *request,
                      tn_plan **plan, tn_error *err) {
    if (plan) *plan = NULL;
    TN_TRY(tn_check_struct(request, "request", err));
    tn_search search = {0};
    TN_TRY(tn_sharing_start(&search.sharing, request->ranks, err));
    tn_error failure = {""}; /* Other ranks need the message even if the caller does not. */
    const tn_status own = prepare_and_run(&search, model, options, request, plan, &failure),
                    status = tn_sharing_end(&search.sharing, &search.team, own, &failure);
    tn_team_free(&search.team);
    tn_arena_free(&search.arena);
    if (own != TN_OK || status != TN_OK) {
        tn_plan_free(search.report);
        return tn_fail(err, status, "%s", failure.message);
    }
    *plan = search.report;
    return search.report->converged
               ? TN_OK
               : tn_fail(err, TN_NOT_CONVERGED, "the plan did not converge: %s", search.report->stop_reason);
}

void tn_plan_free(tn_plan *plan) {
    plan_result *result = (plan_result *)plan;
    if (result) tn_arena_free(&result->arena);
    free(result);
}
