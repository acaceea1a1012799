/* Sensors with a history. Each step that a sensor is due in pushes its reading at the step's start.
 *
 * Without an interval it is due in every step. With one, tick j falls at first + j period, and is taken by
 * the first step that starts then or later. The state counts the steps, from which the samples' ages follow.
 */
#ifndef TN_STEP_SENSOR_HISTORY_H
#define TN_STEP_SENSOR_HISTORY_H

#include "step/signal.h"

bool tn_sensor_is_due(const tn_model *model, const tn_sensor *sensor, const double *state);
/* Whether a tick falls on the very start of this step, so that a shorter time step would put it off. */
bool tn_tick_is_tied(const tn_model *model, const tn_sensor *sensor, const double *state);
/* Whether its signals come from its history, and not from the present state. */
bool tn_sensor_recalls(const tn_model *model, const tn_sensor *sensor, const double *state);
/* How a sensor that recalls reads its history. */
tn_taps tn_sensor_taps(const tn_sensing *at, const tn_sensor *sensor);
double tn_sense_recalled(const tn_sensing *at, const tn_sensor *sensor, int component);

/* The signals of the sensors that are due. Sets arena->failed if memory runs out. */
tn_signal_set tn_due_signals(const tn_model *model, const double *state, tn_arena *arena);
/* Whether any of those needs the solution of the step. */
bool tn_sampling_needs_solve(const tn_model *model, const double *state);

static inline const double *tn_act_of(const tn_model *model, const double *state) {
    return state + model->nq + model->nv;
}

#endif
