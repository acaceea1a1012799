/* A tn_fit, with all that it points to. */
#ifndef TN_IDENTIFY_RESULT_H
#define TN_IDENTIFY_RESULT_H

#include "identify/estimation.h"

typedef struct {
    tn_fit fit;
    tn_arena arena; /* Running out of it is noticed once, at the end. */
    TN_LIST(const char *) warnings;
} tn_fit_result;

void tn_fit_warn(tn_fit_result *result, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Make room for the fitted trajectories, and list the signals. */
tn_status tn_result_start(tn_fit_result *result, const tn_estimation *e, tn_error *err);
/* Write the windows' rows of the fitted trajectories, and their errors by signal. Steps that failed get a
 * warning, and `reached` is the share of rows that came before any. */
tn_status tn_result_add_windows(tn_fit_result *result, const tn_estimation *e, const double **errors,
                                double *reached, tn_error *err);

#endif
