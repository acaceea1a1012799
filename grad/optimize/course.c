#include "optimize/course.h"

#include <string.h>

#include "base/error.h"

bool tn_course_open(tn_course *course, const tn_goal *goal, tn_arena *arena) {
    *course = (tn_course){tn_arena_zeros(arena, double, ((size_t)goal->steps + 1) * goal->state_size),
                          tn_arena_zeros(arena, double, (size_t)goal->steps * goal->nu), INFINITY, INFINITY,
                          tn_arena_zeros(arena, int, goal->steps + 1)};
    return !arena->failed;
}

void tn_course_copy(tn_course *to, const tn_course *from, const tn_goal *goal) {
    memcpy(to->states, from->states, ((size_t)goal->steps + 1) * goal->state_size * sizeof(double));
    memcpy(to->controls, from->controls, (size_t)goal->steps * goal->nu * sizeof(double));
    memcpy(to->bounces, from->bounces, ((size_t)goal->steps + 1) * sizeof(int));
    to->cost = from->cost;
    to->last_cost = from->last_cost;
}

static void steer(const tn_course *course, const tn_goal *goal, const tn_policy *policy, int step,
                  double *offset) {
    const int size = goal->tangent_size;
    /* Where one course has bounced and the other is about to, their difference is no small error. */
    const bool feeds_back = policy->gains && course->bounces[step] == policy->course->bounces[step];
    if (feeds_back)
        tn_state_difference(goal->model, tn_course_state(policy->course, goal, step),
                            tn_course_state(course, goal, step), offset);
    for (int i = 0; i < goal->nu; i++) {
        const size_t entry = (size_t)step * goal->nu + i;
        double ctrl = policy->course->controls[entry];
        if (policy->nudges) ctrl += policy->stride * policy->nudges[entry];
        for (int j = 0; feeds_back && j < size; j++) ctrl += policy->gains[entry * size + j] * offset[j];
        course->controls[entry] = tn_clamp(ctrl, goal->low[i], goal->high[i]);
    }
}

static tn_status run(tn_course *course, const tn_goal *goal, const tn_policy *policy, tn_worker *worker,
                     tn_error *err) {
    tn_sim *sim = worker->sim;
    double *offset = tn_arena_array(&worker->scratch, double, goal->tangent_size),
           *values = tn_arena_array(&worker->scratch, double, goal->signals.count);
    if (worker->scratch.failed) return tn_out_of_memory(err);
    const size_t bytes = (size_t)goal->state_size * sizeof(double);
    memcpy(course->states, goal->start, bytes);
    course->cost = 0;
    tn_sim_reset(sim);
    for (int k = 0; k <= goal->steps; k++) {
        const double *state = tn_course_state(course, goal, k), *ctrl = tn_course_ctrl(course, goal, k);
        if (k < goal->steps) steer(course, goal, policy, k, offset);
        tn_report report;
        tn_status status = tn_signals_read(sim, &goal->signals, state, ctrl, values, err);
        if (status == TN_OK && k < goal->steps) status = tn_step_run(sim, state, ctrl, &report, err);
        if (status != TN_OK) {
            tn_error_prefix(err, "step %d: ", k);
            return status;
        }
        course->last_cost = goal->request->cost(k, values, NULL, NULL, goal->request->cost_user);
        course->cost += course->last_cost;
        if (k == goal->steps) break;
        memcpy(tn_course_state(course, goal, k + 1), sim->step.next_state, bytes);
        course->bounces[k + 1] = course->bounces[k] + (sim->step.next != NULL);
    }
    return isfinite(course->cost) ? TN_OK : tn_fail(err, TN_NOT_FINITE, "the cost is %g", course->cost);
}

bool tn_course_run(tn_course *course, const tn_goal *goal, const tn_policy *policy, tn_worker *worker,
                   tn_error *failure) {
    const tn_arena_mark mark = worker->scratch.top;
    const tn_status status = run(course, goal, policy, worker, failure);
    tn_arena_release(&worker->scratch, mark);
    if (status != TN_OK) course->cost = INFINITY;
    return status != TN_NO_SPACE;
}
