#include "optimize/trajectory.h"

#include <string.h>

#include "base/error.h"

bool tn_plan_trajectory_open(tn_plan_trajectory *trajectory, const tn_goal *goal, tn_arena *arena) {
    *trajectory =
        (tn_plan_trajectory){tn_arena_zeros(arena, double, ((size_t)goal->steps + 1) * goal->state_size),
                             tn_arena_zeros(arena, double, (size_t)goal->steps * goal->nu), INFINITY,
                             INFINITY, tn_arena_zeros(arena, int, goal->steps + 1)};
    return !arena->failed;
}

void tn_plan_trajectory_copy(tn_plan_trajectory *to, const tn_plan_trajectory *from, const tn_goal *goal) {
    memcpy(to->states, from->states, ((size_t)goal->steps + 1) * goal->state_size * sizeof(double));
    memcpy(to->controls, from->controls, (size_t)goal->steps * goal->nu * sizeof(double));
    memcpy(to->bounces, from->bounces, ((size_t)goal->steps + 1) * sizeof(int));
    to->cost = from->cost;
    to->last_cost = from->last_cost;
}

static void steer(const tn_plan_trajectory *trajectory, const tn_goal *goal, const tn_policy *policy,
                  int step, double *offset) {
    const int size = goal->tangent_size;
    /* Where one trajectory has bounced and the other is about to, their difference is no small error. */
    const bool feeds_back = policy->gains && trajectory->bounces[step] == policy->trajectory->bounces[step];
    if (feeds_back)
        tn_state_difference(goal->model, tn_state_at(policy->trajectory, goal, step),
                            tn_state_at(trajectory, goal, step), offset);
    for (int i = 0; i < goal->nu; i++) {
        const size_t entry = (size_t)step * goal->nu + i;
        double ctrl = policy->trajectory->controls[entry];
        if (policy->feedforward) ctrl += policy->step_size * policy->feedforward[entry];
        for (int j = 0; feeds_back && j < size; j++) ctrl += policy->gains[entry * size + j] * offset[j];
        trajectory->controls[entry] = i < goal->chosen ? tn_clamp(ctrl, goal->low[i], goal->high[i]) : ctrl;
    }
}

typedef struct {
    const tn_policy_run *runs;
    const tn_goal *goal;
    tn_pack *pack;
    tn_lane_set live;
    double *offset, *values;
    bool out_of_memory;
} lockstep;

static void fail_run(lockstep *all, int lane, int step, tn_status status) {
    tn_error_prefix(all->runs[lane].failure, "step %d: ", step);
    all->runs[lane].result->cost = INFINITY;
    all->out_of_memory |= status == TN_NO_SPACE;
    all->live &= ~(1U << lane);
}

/* Choose the controls at a state, add its cost, and aim the lane at the next. */
static void visit_state(lockstep *all, int lane, int k) {
    const tn_goal *goal = all->goal;
    const tn_policy_run *run = &all->runs[lane];
    tn_plan_trajectory *result = run->result;
    tn_lane *own = &all->pack->lanes[lane];
    if (k < goal->steps) steer(result, goal, &run->policy, k, all->offset);
    own->state = tn_state_at(result, goal, k);
    own->ctrl = tn_ctrl_at(result, goal, k);
    own->next_state = tn_state_at(result, goal, k + 1);
    const tn_status status =
        tn_signals_read(own->sim, &goal->signals, own->state, own->ctrl, all->values, run->failure);
    if (status != TN_OK) {
        fail_run(all, lane, k, status);
        return;
    }
    result->last_cost = goal->request->cost(k, all->values, NULL, NULL, goal->request->cost_user);
    result->cost += result->last_cost;
}

static void take_step(lockstep *all, int k) {
    const tn_lane_set stepped = all->live;
    tn_pack_step(all->pack, stepped);
    TN_FOR_PACK(lane, stepped) {
        const tn_lane *own = &all->pack->lanes[lane];
        int *bounces = all->runs[lane].result->bounces;
        if (own->status == TN_OK)
            bounces[k + 1] = bounces[k] + own->bounced;
        else
            fail_run(all, lane, k, tn_fail(all->runs[lane].failure, own->status, "%s", own->error.message));
    }
}

bool tn_run_policies(const tn_policy_run *runs, int count, const tn_goal *goal, tn_worker *worker) {
    const tn_arena_mark mark = worker->scratch.top;
    lockstep all = {.runs = runs,
                    .goal = goal,
                    .pack = &worker->pack,
                    .live = tn_first_lanes(count),
                    .offset = tn_arena_array(&worker->scratch, double, goal->tangent_size),
                    .values = tn_arena_array(&worker->scratch, double, goal->signals.count)};
    if (worker->scratch.failed) return false;
    for (int lane = 0; lane < count; lane++) {
        tn_pack_start(all.pack, lane, goal->model);
        memcpy(runs[lane].result->states, goal->start, (size_t)goal->state_size * sizeof(double));
        runs[lane].result->cost = 0;
    }
    for (int k = 0; k <= goal->steps && all.live; k++) {
        TN_FOR_PACK(lane, all.live) visit_state(&all, lane, k);
        if (k < goal->steps) take_step(&all, k);
    }
    TN_FOR_PACK(lane, all.live) {
        double *cost = &runs[lane].result->cost;
        if (isfinite(*cost)) continue;
        tn_error_write(runs[lane].failure, "the cost is %g", *cost);
        *cost = INFINITY;
    }
    tn_arena_release(&worker->scratch, mark);
    return !all.out_of_memory;
}
