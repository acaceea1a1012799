/* What `optimize` writes: the plan, its gains and its figure. */
#ifndef TN_CLI_COMMANDS_PLAN_FILES_H
#define TN_CLI_COMMANDS_PLAN_FILES_H

#include "setup/inputs.h"

enum { MOST_REPORTS = 1024 };

/* What is kept of a search while it runs. */
typedef struct {
    double iterations[MOST_REPORTS], log_costs[MOST_REPORTS];
    int count;
    const invocation *call;
    pose_links links;
    double *final_ctrl;   /* [nu] */
    tn_trajectory motion; /* Of the best plan so far. */
    double *motion_values;
} search_record;

void search_record_open(search_record *record, const invocation *call);
/* It takes no memory. */
void search_record_add(search_record *record, const tn_plan *so_far);
/* Those that the flags ask for, of call->plan. */
tn_status write_plan_files(const invocation *call, search_record *record, tn_error *err);

#endif
