/* The past values of a control or of a sensor, from which a delayed value is read.
 *
 * A history is a shift register in the state, after the actuators' activations: its newest sample comes
 * first, and a new one pushes the oldest out. An age is a time in steps before the present step's start. */
#ifndef TN_MODEL_HISTORY_H
#define TN_MODEL_HISTORY_H

#include <stdbool.h>

/* Two times that differ by less than this many steps count as equal, since decimal times are rounded. */
#define TN_AGE_SLACK 1e-9

typedef enum { TN_INTERP_HOLD, TN_INTERP_LINEAR, TN_INTERP_CUBIC } tn_interp;
#define TN_INTERPOLATIONS "zoh linear cubic"

typedef struct {
    int samples; /* 0 if there is no history. */
    tn_interp interpolation;
    /* Set by the compiler: */
    int width; /* The numbers in one sample. */
    int first; /* Where the newest sample starts in act. */
} tn_history;

/* A value between samples is a weighted sum of up to four neighbours. */
typedef struct {
    int first, count;
    double weights[4];
    double slopes[4]; /* The weights' derivatives by the age. */
    bool on_kink;     /* The value has a corner or a jump at this age; then there are two taps. */
} tn_taps;

/* The taps for an age, given the samples' rising ages, or NULL for 1, 2, 3 and so on. Beyond either end the
 * value is that end's. The slopes at a sample are those toward greater ages, except at the oldest. */
tn_taps tn_history_taps(const tn_history *history, const double *ages, double age);

/* The entry in act of one number of one sample. */
static inline int tn_history_entry(const tn_history *history, int sample, int component) {
    return history->first + sample * history->width + component;
}

#endif
