/* Rollouts under feedback, and their costs. */
#ifndef TN_OPTIMIZE_TRAJECTORY_H
#define TN_OPTIMIZE_TRAJECTORY_H

#include <tenon/optimize.h>

#include "step/signal.h"
#include "team.h"

/* What is to be optimised. */
typedef struct {
    const tn_model *model;
    const tn_plan_request *request;
    int steps, nu, state_size, tangent_size;
    int chosen; /* How many of the nu controls are to be found. The rest are inputs, and stay as guessed. */
    tn_signal_set signals;
    double *start;
    double *low, *high; /* Of each control; infinite without a limit. */
    double *unit;       /* A large value of each control. */
    double small_cost;  /* Beside that of the guess. */
} tn_goal;

typedef struct {
    double *states;   /* [steps + 1][state_size] */
    double *controls; /* [steps][nu] */
    double cost;      /* Infinite if a step failed or did not converge. */
    double last_cost; /* The last state's part of it. */
    int *bounces;     /* [steps + 1]: how many steps before each state had a bounce. */
} tn_plan_trajectory;

/* u = controls + step_size feedforward + gains (x - states), within the limits. */
typedef struct {
    const tn_plan_trajectory *trajectory;
    const double *feedforward; /* [steps][nu], or NULL. */
    const double *gains;       /* [steps][nu][tangent_size], or NULL. */
    double step_size;
} tn_policy;

enum { TN_DEFAULT_STARTS = 16 };

static inline int tn_start_count(const tn_plan_request *request) {
    return request->starts ? request->starts : TN_DEFAULT_STARTS;
}

/* False if memory runs out, here and below. */
bool tn_plan_trajectory_open(tn_plan_trajectory *trajectory, const tn_goal *goal, tn_arena *arena);
void tn_plan_trajectory_copy(tn_plan_trajectory *to, const tn_plan_trajectory *from, const tn_goal *goal);
/* A rollout of a policy into `result`. Without gains, that may be the policy's own trajectory. */
typedef struct {
    tn_plan_trajectory *result;
    tn_policy policy;
    tn_error *failure; /* Describes a failed step; may be NULL. */
} tn_policy_run;

/* Run them in lockstep, one in each lane of the worker's pack. There may be as many as it has lanes. */
bool tn_run_policies(const tn_policy_run *runs, int count, const tn_goal *goal, tn_worker *worker);

/* A run of a trajectory's own controls, without feedback. */
static inline tn_policy_run tn_open_loop(tn_plan_trajectory *trajectory, tn_error *failure) {
    return (tn_policy_run){trajectory, {.trajectory = trajectory}, failure};
}

static inline double *tn_state_at(const tn_plan_trajectory *trajectory, const tn_goal *goal, int state) {
    return trajectory->states + (size_t)state * goal->state_size;
}
static inline double *tn_ctrl_at(const tn_plan_trajectory *trajectory, const tn_goal *goal, int state) {
    return trajectory->controls + (size_t)(state < goal->steps ? state : state - 1) * goal->nu;
}

#endif
