/* Exact gradients of whole rollouts: record the signals that a loss depends on, then pull the loss's
 * derivatives back to the start, the controls and every parameter. */
#ifndef TENON_GRADIENT_H
#define TENON_GRADIENT_H

#include "sim.h"

/* A recorded rollout with its own workspace: one per thread. Its model must outlive it. */
typedef struct tn_tape tn_tape;

typedef struct {
    size_t size;
    int steps;
    const double *start;    /* A state, or NULL for the reference pose, which then follows the parameters. */
    const double *controls; /* [steps][nu], or NULL for zeros. The last row holds at the final state. */
    int signal_count;
    const char *const *signals;
} tn_rollout;

/* The caller supplies the arrays; any may be NULL. */
typedef struct {
    size_t size;
    double *start;      /* A tangent. */
    double *controls;   /* [steps][nu] */
    double *parameters; /* In the order of TN_PARAMETER. */
    /* Set by tn_tape_reverse: */
    double regime_margin; /* The least over all steps. */
    int kink_steps;       /* Steps that sat on a kink, and were differentiated on one side of it. */
    int first_kink;       /* The first of them, counted from 0, or -1. */
} tn_gradient;

TN_API tn_status tn_tape_create(const tn_model *model, const tn_options *options, tn_tape **tape,
                                tn_error *err);
TN_API void tn_tape_free(tn_tape *tape);

/* Roll out from a cold start, and write the signals at the start and after each step to
 * values[steps + 1][signal_count]. Stops with TN_NOT_CONVERGED at the first unconverged step, naming it
 * and its residual; the tape then has no gradient. */
TN_API tn_status tn_tape_record(tn_tape *tape, const tn_rollout *rollout, double *values, tn_error *err);
/* Given d(loss)/d(values) in values_bar[steps + 1][signal_count], write the loss's gradient. May be
 * called many times for one recording, until the model changes. On failure nothing is written. */
TN_API tn_status tn_tape_reverse(tn_tape *tape, const double *values_bar, tn_gradient *gradient,
                                 tn_error *err);

#endif
