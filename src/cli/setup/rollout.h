/* The rollout that the flags ask for: its length, its start and its controls. */
#ifndef TN_CLI_SETUP_ROLLOUT_H
#define TN_CLI_SETUP_ROLLOUT_H

#include "setup/inputs.h"

extern const flag ROLLOUT_FLAGS[];

typedef struct {
    int steps;
    double *start;            /* A state. */
    bool starts_at_reference; /* No flag chose the start, so it moves with the model's parameters. */
    double *controls;         /* [steps + 1][nu]: the last row is that of the step that would follow. */
    pose_links links;
    tn_run run; /* At the start. */
} rollout_setup;

/* A resumed run also gets its warm start, in call->sim. */
tn_status setup_rollout(invocation *call, rollout_setup *setup, tn_error *err);
/* Where the run stands after some of its steps. */
tn_run setup_run_after(const invocation *call, const rollout_setup *setup, int steps);
/* The controls of a step from 0 to steps. */
const double *setup_controls(const invocation *call, const rollout_setup *setup, int step);
/* The times of the start and of each step's end: [steps + 1]. */
const double *setup_times(const invocation *call, const rollout_setup *setup);

#endif
