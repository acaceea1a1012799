#include "identify/estimation.h"

#include "base/error.h"

typedef struct {
    const tn_estimation *e;
    tn_fit_job *job;
    void *context;
} bound_job;

static bool run_bound(tn_worker *worker, int item, void *context) {
    const bound_job *bound = context;
    return bound->job(bound->e, worker, item, bound->context);
}

tn_status tn_in_parallel(const tn_estimation *e, int items, tn_fit_job *job, void *context, tn_error *err) {
    return tn_team_run(&e->team, items, run_bound, &(bound_job){e, job, context}) ? TN_OK
                                                                                  : tn_out_of_memory(err);
}
