/* What a step does for the histories of sensors. It runs at width 1, so lanes do it one by one afterwards. */
#ifndef TN_STEP_SAMPLING_H
#define TN_STEP_SAMPLING_H

#include "step/step.h"

/* Write those histories, and the count of steps, into next_state. `solved` is the step's first stage, or NULL
 * if no sensor that is due needs it. ctrl may be NULL. */
tn_status tn_sample_sensors(tn_sim *sim, const tn_step_data *solved, const tn_real *state,
                            const tn_real *ctrl, tn_real *next_state, tn_error *err);

#endif
