/* Jacobians of a step and of signals.
 *
 * Every row is laid out as: tangent of the state, controls, directions in parameter space. */
#ifndef TN_JACOBIAN_H
#define TN_JACOBIAN_H

#include "step/signal.h"
#include "step/step.h"

/* A unit move along `direction` changes the model's `slot` by `slope`. */
typedef struct {
    int slot, direction;
    double slope;
} tn_slot_slope;

/* How a few directions in parameter space move the model's parameters and derived constants. */
typedef struct {
    int count;
    TN_LIST(tn_slot_slope) slopes;
} tn_directions;

/* weights[parameter_count][count] says how far each direction moves each of `parameters`. The result holds
 * until the model changes; release it with free(directions->slopes.items). */
tn_status tn_directions_set(tn_directions *directions, const tn_model *model, const int *parameters,
                            int parameter_count, const double *weights, int count, tn_error *err);

static inline int tn_jacobian_width(const tn_model *model, const tn_directions *directions) {
    return tn_tangent_size(model) + model->nu + directions->count;
}

/* Of the converged step that sim has just run: a row for each entry of the next state's tangent. */
tn_status tn_step_jacobian(tn_sim *sim, const tn_directions *directions, double *rows, tn_error *err);
/* A row for each signal. */
tn_status tn_signals_jacobian(tn_sim *sim, const tn_signal_set *signals, const double *state,
                              const double *ctrl, const tn_directions *directions, double *rows,
                              tn_error *err);

#endif
