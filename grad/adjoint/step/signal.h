/* The adjoint of signals. */
#ifndef TN_ADJOINT_STEP_SIGNAL_H
#define TN_ADJOINT_STEP_SIGNAL_H

#include "adjoint/model/model.h"
#include "step/signal.h"

/* Add to the tangent state_bar, ctrl_bar[nu] and the model's adjoint. False if memory runs out. */
bool tn_signals_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                    const tn_bar *values_bar, const tn_signal_set *signals, const double *state,
                    tn_arena *scratch);

#endif
