/* The adjoint of a step with bounces. Which points are struck, and in what order, is held fixed. */
#ifndef TN_ADJOINT_STEP_BOUNCE_H
#define TN_ADJOINT_STEP_BOUNCE_H

#include "adjoint/step/step.h"

/* Prepare the stages that follow the first. */
tn_status tn_bounce_adjoint_prepare(tn_step_adjoint *adjoint, tn_error *err);
/* As tn_step_vjp. */
bool tn_bounce_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                   const tn_step_adjoint *adjoint);

#endif
