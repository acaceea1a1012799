/* Threads that share out numbered items. */
#ifndef TN_TEAM_H
#define TN_TEAM_H

#include "step/step.h"

typedef struct {
    tn_sim *sim;
    tn_arena scratch;
} tn_worker;

typedef struct {
    tn_worker *workers;
    int count;
} tn_team;

/* threads is 0 for OpenMP's default. Free the team even if this fails. It keeps OpenBLAS on one thread. */
tn_status tn_team_start(tn_team *team, const tn_model *model, const tn_options *options, int threads,
                        tn_error *err);
void tn_team_free(tn_team *team);

/* A job writes only what belongs to its item, so results do not depend on threads. What it takes from the
 * scratch arena is given back after it. It fails only for lack of memory. */
typedef bool tn_job(tn_worker *worker, int item, void *context);
bool tn_team_run(const tn_team *team, int items, tn_job *job, void *context);

#endif
