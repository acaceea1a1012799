/* A recording, laid against a model's signals and its clock. */
#ifndef TN_IDENTIFY_RECORDING_H
#define TN_IDENTIFY_RECORDING_H

#include <tenon/trajectory.h>

#include "base/arena.h"
#include "step/signal.h"

/* A row lies `share` of the way from state `step` to the next. */
typedef struct {
    int step;
    double share;
} tn_instant;

/* A channel is a column that is compared: any but a control or an input. Tables are [rows][channel_count]. */
typedef struct {
    const tn_trajectory *trajectory;
    const char *name;
    int rows;
    int fitted_rows;   /* The rest are held out. */
    int shortest_rows; /* Of a window. */
    int channel_count;
    int *columns, *signals; /* Of each channel. */
    int quaternion_count;   /* Whole quaternions come first among the channels, as w x y z. */
    tn_instant *instants;
    double *controls;    /* [last step + 1][nu] */
    bool *is_driven;     /* Of each row: whether every control is known on the way from the row before. */
    bool *gives;         /* By control: whether it is an input that has a column. */
    int unknown_control; /* One that is not, somewhere. */
    bool is_passive;     /* It has no ctrl column, though the model has actuators. */
    double *measured;    /* NaN where a cell is empty. */
    /* [rows][state size]: */
    double *measured_states; /* What the columns say of each row's state; NaN where they are silent. */
    double *states;          /* The best guess so far. */
} tn_recording;

/* `ignored` marks the model's signals that are not to be compared. */
tn_status tn_recording_bind(tn_recording *recording, const tn_model *model, const tn_trajectory *trajectory,
                            const bool *ignored, tn_arena *arena, tn_error *err);

static inline tn_signal_set tn_recording_signals(const tn_recording *recording, const tn_model *model) {
    return (tn_signal_set){model, recording->signals, recording->channel_count};
}

/* Turn a row's simulated values, in place, into simulated less measured. A quaternion becomes NaN and the
 * turn 2 vec(measured* simulated), signed for the shorter way. If `rows` is not NULL, the values' derivatives
 * [channel_count][width] in it are turned likewise. */
void tn_recording_compare(const tn_recording *recording, int row, double *values, double *rows, int width);

#endif
