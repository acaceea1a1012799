#include "optimize/request.h"

#include <unistd.h>

#include "base/error.h"
#include "model/inputs.h"

enum { MOST_STARTS = 100000, MOST_SIGNALS = 1000000 };

/* The large arrays alone, so a plan that is refused could not have run. Asking for them would not do: the
 * system may promise memory that it lacks, and then end the process. */
static tn_status check_memory(const tn_model *model, const tn_plan_request *request, tn_error *err) {
    const double states = tn_tangent_size(model), size = states + tn_control_count(model),
                 trajectories = request->refine_iterations ? 1 : 1 + tn_start_count(request),
                 per_trajectory = tn_state_size(model) + tn_control_count(model) * (2 + states),
                 per_expansion = size * (states + size + 1),
                 needed = sizeof(double) * (request->steps * (trajectories * per_trajectory + per_expansion) +
                                            pow(request->signal_count, 2)),
                 present = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (present > 0 && needed > present)
        return tn_fail(err, TN_NO_SPACE,
                       "out of memory: the plan needs over %.3g GB, and this machine has %.3g; give fewer "
                       "steps, starts or signals",
                       needed / 1e9, present / 1e9);
    return TN_OK;
}

tn_status tn_plan_request_check(const tn_model *model, const tn_plan_request *request, tn_error *err) {
    if (model->nu == 0)
        return tn_fail(err, TN_BAD_INPUT, "the model has no actuators, so there are no controls to find");
    if (request->steps < 1 || request->steps > TN_MAX_STEPS)
        return tn_fail(err, TN_BAD_INPUT, "steps is %d; give 1 to %d", request->steps, TN_MAX_STEPS);
    if (request->signal_count < 1 || !request->signals || !request->cost)
        return tn_fail(err, TN_BAD_INPUT, "give a cost, and at least one signal that it depends on");
    if (request->signal_count > MOST_SIGNALS)
        return tn_fail(err, TN_BAD_INPUT, "the request counts %d signals; the limit is %d",
                       request->signal_count, MOST_SIGNALS);
    if (request->starts < 0 || request->starts > MOST_STARTS)
        return tn_fail(err, TN_BAD_INPUT, "%d starts are asked for; the limit is %d", request->starts,
                       MOST_STARTS);
    if (request->refine_iterations < 0)
        return tn_fail(err, TN_BAD_INPUT, "refine_iterations is %d; give 0 or more",
                       request->refine_iterations);
    return check_memory(model, request, err);
}

/* A function cannot be compared, but its value and derivatives at one point can, and they fix a quadratic.
 * The point is the start. */
static tn_status compare_cost(tn_search *search, tn_error *err) {
    const tn_goal *goal = &search->goal;
    const size_t count = (size_t)goal->signals.count, entries = count * (count + 1);
    double *values = tn_arena_zeros(&search->arena, double, count),
           *ctrl = tn_arena_zeros(&search->arena, double, goal->nu),
           *derivatives = tn_arena_array(&search->arena, double, entries);
    if (search->arena.failed) return tn_out_of_memory(err);
    tn_controls_at_rest(goal->model, ctrl);
    const tn_status read =
        tn_signals_read(search->team.workers->sim, &goal->signals, goal->start, ctrl, values, NULL);
    if (read == TN_NO_SPACE) return tn_out_of_memory(err);
    tn_digest digest = 0;
    for (size_t i = 0; i < count; i++) tn_digest_text(&digest, goal->request->signals[i]);
    for (int state = 0; read == TN_OK && state <= goal->steps; state++) {
        memset(derivatives, 0, entries * sizeof *derivatives);
        const double cost =
            goal->request->cost(state, values, derivatives, derivatives + count, goal->request->cost_user);
        tn_digest_list(&digest, cost);
        tn_digest_numbers(&digest, derivatives, entries);
    }
    return tn_sharing_compare(&search->sharing, digest, "the cost", err);
}

tn_status tn_plan_request_compare(tn_search *search, tn_error *err) {
    if (!tn_is_shared(&search->sharing)) return TN_OK;
    const tn_goal *goal = &search->goal;
    const tn_plan_request *request = goal->request;
    tn_digest numbers = 0, start = 0;
    tn_digest_list(&numbers, goal->steps, tn_start_count(request), request->seed, request->refine_iterations);
    tn_digest_numbers(&start, goal->start, (size_t)goal->state_size);
    tn_digest_numbers(&start, request->guess, (size_t)goal->steps * goal->nu);
    TN_TRY(tn_sharing_compare_sim(&search->sharing, search->team.workers->sim, err));
    TN_TRY(tn_sharing_compare(&search->sharing, numbers,
                              "the seed, or the number of steps, starts or iterations,", err));
    TN_TRY(tn_sharing_compare(&search->sharing, start, "the start or the guess", err));
    return compare_cost(search, err);
}
