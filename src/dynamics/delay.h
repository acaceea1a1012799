/* Delayed controls. Each step pushes the controls into their histories, and an actuator with a delay obeys
 * what its history holds at the age delay / h. */
#ifndef TN_DYNAMICS_DELAY_H
#define TN_DYNAMICS_DELAY_H

#include "base/arena.h"
#include "model/model.h"

/* The controls that act `progress` of the way through a step, given ctrl, which may be NULL for zeros. NULL
 * if memory runs out. */
const tn_real *tn_delay_controls(const tn_model *model, const tn_real *act, const tn_real *ctrl,
                                 double progress, tn_arena *arena);
/* Write the controls' histories after a step into next_act. ctrl may be NULL. */
void tn_push_controls(const tn_model *model, const tn_real *act, const tn_real *ctrl, tn_real *next_act);

static inline tn_taps tn_control_taps(const tn_model *model, const tn_actuator *actuator, double progress,
                                      int lane) {
    return tn_history_taps(&actuator->history, NULL,
                           TN_LANE(actuator->delay, lane) / TN_LANE(model->timestep, lane) - progress);
}

/* Loop over the actuators that have a history. */
#define TN_FOR_KEPT_CONTROLS(actuator, model)                                                                \
    for (const tn_actuator *(actuator) = (model)->actuators;                                                 \
         (actuator) < (model)->actuators + (model)->actuator_count; (actuator)++)                            \
        if ((actuator)->history.samples > 0)

#endif
