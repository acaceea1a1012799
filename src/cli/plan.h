/* The rollout that the flags ask for: its length, its start and its controls. */
#ifndef TN_CLI_PLAN_H
#define TN_CLI_PLAN_H

#include "invocation.h"

extern const flag PLAN_FLAGS[];

typedef struct {
    int steps;
    double *start;            /* A state. */
    bool starts_at_reference; /* No flag chose the start, so it moves with the model's parameters. */
    double *controls;         /* [steps][nu], and one row even without steps. */
} plan;

/* A resumed run also gets its warm start, in call->sim. */
tn_status plan_rollout(invocation *call, plan *planned, tn_error *err);
/* The controls of a step. After the last step, its controls hold on. */
const double *plan_controls(const invocation *call, const plan *planned, int step);
/* The times of the start and of each step's end: [steps + 1]. */
const double *plan_times(const invocation *call, const plan *planned);

#endif
