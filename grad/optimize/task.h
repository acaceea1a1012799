/* What the parts of the task reader share. Its messages name a line and a place in the JSON, such as
 * final[1]. */
#ifndef TN_OPTIMIZE_TASK_H
#define TN_OPTIMIZE_TASK_H

#include <tenon/trajectory.h>

#include "base/arena.h"
#include "io/json.h"
#include "optimize/terms.h"

typedef struct {
    tn_task task;
    tn_plan_request request;
    tn_terms cost;
    tn_arena arena;
    TN_LIST(const char *) files, notices; /* The texts lie in the arena. */
    /* While it is read: */
    const char *path;
    tn_json_file json;
    bool follows_reference;
    const double *start_state;
    tn_trajectory *start, *guess, *inputs, *reference;
    int *places;                      /* [signal_count] In cost.signals, plus 1. */
    int *reference_columns;           /* [signal_count] By quantity, plus 1. */
    int *last_orientations;           /* [signal_count] By the signal of a quaternion's w, plus 1. */
    const double **reference_targets; /* [reference columns][2] Those interpolated, as written and wrapped. */
} tn_task_file;

/* Refuse anything but an object whose keys are all in the list, which ends with NULL. */
tn_status tn_task_check_keys(tn_task_file *file, json_t *object, const char *const *keys, tn_error *err);
/* *value stays as it is if the key is absent. */
tn_status tn_task_number(const json_t *object, const char *key, double *value, tn_error *err);
/* Read the lists "final", "running" and "timed", once the model and the steps are known. */
tn_status tn_task_read_terms(tn_task_file *file, tn_error *err);

#endif
