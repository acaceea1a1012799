#include "identify/estimation.h"

#include <omp.h>

#include "base/error.h"

tn_status tn_in_parallel(const tn_estimation *e, int items, tn_job *job, void *context, tn_error *err) {
    int failures = 0;
#pragma omp parallel for schedule(dynamic) num_threads(e->worker_count) reduction(+ : failures)
    for (int item = 0; item < items; item++) {
        tn_worker *worker = &e->workers[omp_get_thread_num()];
        tn_arena_reset(&worker->scratch);
        failures += !job(e, worker, item, context);
    }
    return failures ? tn_out_of_memory(err) : TN_OK;
}
