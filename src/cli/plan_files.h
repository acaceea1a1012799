/* What `optimize` writes: the plan, its gains and its figure. */
#ifndef TN_CLI_PLAN_FILES_H
#define TN_CLI_PLAN_FILES_H

#include "invocation.h"

enum { MOST_REPORTS = 1024 };

typedef struct {
    double iterations[MOST_REPORTS], log_costs[MOST_REPORTS];
    int count;
} cost_history;

void cost_history_add(cost_history *history, const tn_plan *so_far);
/* Those that the flags ask for, of call->plan. */
tn_status write_plan_files(const invocation *call, const cost_history *history, tn_error *err);

#endif
