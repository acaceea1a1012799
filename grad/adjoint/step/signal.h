/* The adjoint of signals. */
#ifndef TN_ADJOINT_STEP_SIGNAL_H
#define TN_ADJOINT_STEP_SIGNAL_H

#include "adjoint/model/model.h"
#include "step/signal.h"

/* Add to the tangent state_bar, ctrl_bar[nu] and the model's adjoint. The rest is as for tn_signals_read. */
tn_status tn_signals_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                         const tn_bar *values_bar, tn_sim *sim, const tn_signal_set *signals,
                         const double *state, const double *ctrl, tn_error *err);
/* The same for what has been opened. */
tn_status tn_sensing_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                         const tn_bar *values_bar, const tn_sensing *at, const tn_signal_set *signals,
                         tn_error *err);

#endif
