/* The values of named signals. */
#ifndef TN_STEP_SIGNAL_H
#define TN_STEP_SIGNAL_H

#include "dynamics/kinematics.h"

/* Signals to be read together, by their indices in the model. */
typedef struct {
    const tn_model *model;
    const int *indices;
    int count;
} tn_signal_set;

static inline bool tn_signal_needs_kinematics(const tn_signal *signal) {
    return signal->type == TN_SIGNAL_BODY_POSITION;
}

/* values[count] at state under ctrl, which may be NULL. False if memory runs out. */
bool tn_signals_read(const tn_signal_set *signals, const double *state, const double *ctrl, double *values,
                     tn_arena *scratch);

#endif
