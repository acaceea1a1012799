/* Jacobians of a step and of signals.
 *
 * Every row is laid out as: tangent of the state, controls, directions in parameter space. */
#ifndef TN_JACOBIAN_H
#define TN_JACOBIAN_H

#include "directions.h"
#include "step/signal.h"
#include "step/step.h"

static inline int tn_jacobian_width(const tn_model *model, const tn_directions *directions) {
    return tn_tangent_size(model) + tn_control_count(model) + directions->count;
}

/* Of the converged step that sim has just run: a row for each entry of the next state's tangent. */
tn_status tn_step_jacobian(tn_sim *sim, const tn_directions *directions, double *rows, tn_error *err);
/* A row for each signal. */
tn_status tn_signals_jacobian(tn_sim *sim, const tn_signal_set *signals, const double *state,
                              const double *ctrl, const tn_directions *directions, double *rows,
                              tn_error *err);

#endif
