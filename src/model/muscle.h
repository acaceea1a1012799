/* A muscle's dynamics, gain and bias, for the tables of actuator.c:
 *
 *     force = -peak FL(L) FV(V) act - passive_peak FP(X)
 *
 * L, V and X are its length, velocity and passive stretch in the units of those curves. */
#ifndef TN_MODEL_MUSCLE_H
#define TN_MODEL_MUSCLE_H

#include "model/actuator.h"

/* The parameters of the gain, which dynamics/muscle_scale.c derives: L = offset + slope length, and
 * V = pace velocity. */
enum {
    TN_ACTIVE_OFFSET,
    TN_ACTIVE_SLOPE,
    TN_ACTIVE_PACE,
    TN_ACTIVE_PEAK,
    TN_ACTIVE_LMIN,
    TN_ACTIVE_LMAX,
    TN_ACTIVE_FVMAX,
    TN_ACTIVE_COUNT
};
/* And of the bias: X = offset + slope length. */
enum { TN_PASSIVE_OFFSET, TN_PASSIVE_SLOPE, TN_PASSIVE_PEAK, TN_PASSIVE_COUNT };

/* The parameters are the times of activation and of deactivation, and the width of the blend between them. */
tn_real tn_muscle_rate(const tn_real *p, tn_real command, tn_real act);
void tn_muscle_rate_derivatives(tn_real *by, const tn_real *p, tn_real command, tn_real act);
tn_real tn_muscle_rate_margin(const tn_real *p, tn_real command, tn_real act);

void tn_muscle_gain(tn_actuator_term *term, const tn_real *p, tn_real length, tn_real velocity);
void tn_muscle_gain_derivatives(tn_actuator_term *by, const tn_real *p, tn_real length, tn_real velocity);
tn_real tn_muscle_gain_margin(const tn_real *p, tn_real length, tn_real velocity);

void tn_muscle_bias(tn_actuator_term *term, const tn_real *p, tn_real length, tn_real velocity);
void tn_muscle_bias_derivatives(tn_actuator_term *by, const tn_real *p, tn_real length, tn_real velocity);
tn_real tn_muscle_bias_margin(const tn_real *p, tn_real length, tn_real velocity);

#endif
