/* The values of named signals. Each is a function of one state and its controls, whatever came before. */
#ifndef TN_STEP_SIGNAL_H
#define TN_STEP_SIGNAL_H

#include "step/sensor.h"

/* Signals to be read together, by their indices in the model. */
typedef struct {
    const tn_model *model;
    const int *indices;
    int count;
} tn_signal_set;

/* values[count] at state under ctrl, which may be NULL. The workspace's last step and warm start stay as they
 * are. Fails with TN_NOT_CONVERGED if a sensor needs a solve that does not converge. */
tn_status tn_signals_read(tn_sim *sim, const tn_signal_set *signals, const double *state, const double *ctrl,
                          double *values, tn_error *err);

/* Of the last solve for a sensor. There must have been one. */
const tn_report *tn_sensor_report(const tn_sim *sim);

/* Compute as much as the signals need. It lies in sim->arena, and any solve in sim->probe. */
tn_status tn_sensing_open(tn_sensing *at, tn_sim *sim, const tn_signal_set *signals, const double *state,
                          const double *ctrl, tn_error *err);
/* The same for the samples that a step takes, from its own first stage. That may be NULL if they need no
 * solve. */
tn_status tn_sensing_open_samples(tn_sensing *at, tn_sim *sim, const tn_signal_set *signals,
                                  const tn_step_data *solved, const double *state, const double *ctrl,
                                  tn_error *err);
/* Whether it is read from a sensor's history. */
bool tn_signal_is_recalled(const tn_sensing *at, const tn_signal *signal);

#endif
