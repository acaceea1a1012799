/* Simulated recordings, to be fitted. */
#ifndef TN_TESTS_RECORDING_H
#define TN_TESTS_RECORDING_H

#include "support/check.h"

enum { MOST_COLUMNS = 64 };

typedef struct {
    tn_trajectory table;
    const char *names[MOST_COLUMNS];
    double *times, *values;
} test_recording;

typedef struct {
    const char *key; /* The start; NULL for the reference pose. */
    int rows, steps_per_row;
    const char *signals;                       /* A pattern. */
    double (*ctrl)(int actuator, double time); /* Held over a row; NULL for the key's. */
} recording_plan;

/* The model must outlive it. */
test_recording *record(const tn_model *model, recording_plan plan);
void recording_free(test_recording *recording);
/* Add Gaussian noise, with this correlation from row to row, to every column but the controls. */
void add_noise(test_recording *recording, double deviation, double correlation, unsigned long seed);
/* Fit to one recording; the rest of the request is the caller's. The fit must converge. */
tn_fit *fit_to(tn_model *model, const test_recording *recording, const char *pattern, tn_fit_request request);

#endif
