/* The adjoint of what a step does for the histories of sensors, at width 1. */
#ifndef TN_ADJOINT_STEP_SAMPLING_H
#define TN_ADJOINT_STEP_SAMPLING_H

#include "adjoint/model/model.h"
#include "step/sampling.h"

/* Before the rest of the step's adjoint: take those histories in the tangent state_bar from after the step to
 * before it. Returns the adjoints of the new samples, or NULL if memory runs out. */
tn_bar *tn_shift_samples_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_sim *sim);
/* After it: add what those samples owe to state_bar, ctrl_bar and the model. False if memory runs out. */
bool tn_samples_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                    const tn_bar *samples_bar, tn_sim *sim);

#endif
