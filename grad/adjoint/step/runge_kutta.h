/* The adjoint of an RK4 step. */
#ifndef TN_ADJOINT_STEP_RUNGE_KUTTA_H
#define TN_ADJOINT_STEP_RUNGE_KUTTA_H

#include "adjoint/step/step.h"
#include "step/runge_kutta.h"

/* As tn_step_vjp. */
bool tn_runge_kutta_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                        const tn_step_adjoint *adjoint);

#endif
