/* System identification: fit named parameters to recordings. */
#ifndef TENON_IDENTIFY_H
#define TENON_IDENTIFY_H

#include "sim.h"
#include "trajectory.h"

/* A fit so far, or a finished one. The library owns it and all that it points to. */
typedef struct {
    size_t size;
    int converged;
    int iterations;
    double cost;          /* Mean robust loss per residual. */
    double progress;      /* Share of the work that is done, from 0 to 1. */
    const double *values; /* In the order asked for. */
    /* Only in a finished fit: */
    const double *standard_errors; /* Infinite where the recordings do not fix the parameter. */
    const char *stop_reason;
    int warning_count;
    const char *const *warnings;
    const tn_trajectory *const
        *fitted; /* Each recording's times and columns, as the fitted model has them. */
} tn_fit;

typedef struct {
    size_t size;
    int parameter_count;
    const char *const *parameters;
    int recording_count;
    const tn_trajectory *const *recordings;
    int threads; /* 0 for OpenMP's default. The result does not depend on it. */
    /* May be NULL. Called on the calling thread after each iteration; return nonzero to stop early. */
    int (*on_progress)(const tn_fit *fit, void *user);
    void *user;
} tn_fit_request;

/* Fit from the model's current values, and leave the best ones in it. TN_NOT_CONVERGED means that the
 * fit gave up or was stopped; *fit is set then too. */
TN_API tn_status tn_identify(tn_model *model, const tn_options *options, const tn_fit_request *request,
                             tn_fit **fit, tn_error *err);
TN_API void tn_fit_free(tn_fit *fit);

#endif
