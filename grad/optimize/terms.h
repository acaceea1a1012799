/* A task's cost: a sum of weight (signal - target)^2. */
#ifndef TN_OPTIMIZE_TERMS_H
#define TN_OPTIMIZE_TERMS_H

#include <tenon/optimize.h>

#include "base/list.h"

typedef struct {
    int signal;      /* Its place among the task's signals. */
    int first, last; /* The states at which it counts. */
    double weight, target;
    const double *targets; /* [steps + 1] in place of `target`, with NaN where it does not count; or NULL. */
} tn_term;

typedef struct {
    TN_LIST(tn_term) terms;
    TN_LIST(const char *) signals;
} tn_terms;

/* `user` is a tn_terms. */
tn_cost tn_terms_cost;

#endif
