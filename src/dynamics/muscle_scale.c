#include "dynamics/muscle_scale.h"

tn_muscle_scale tn_muscle_scale_of(const tn_actuator *actuator, bool passive) {
    const double *lengths = actuator->length_range;
    tn_muscle_scale scale = {.width = tn_max(lengths[1] - lengths[0], TN_LEAST_MUSCLE_SCALE)};
    const double **given = scale.numbers;
    for (int k = 0; k < TN_MUSCLE_NUMBERS; k++)
        given[k] = passive ? tn_passive_number(actuator, k) : &actuator->muscle[k];
    scale.slope = (*given[TN_MUSCLE_RANGE + 1] - *given[TN_MUSCLE_RANGE]) / scale.width;
    scale.offset = *given[TN_MUSCLE_RANGE] - scale.slope * lengths[0];
    scale.peak = *given[TN_MUSCLE_FORCE] >= 0
                     ? *given[TN_MUSCLE_FORCE]
                     : *given[TN_MUSCLE_SCALE] / tn_max(actuator->unit_acceleration, TN_LEAST_MUSCLE_SCALE);
    return scale;
}

static void derive_gain(tn_actuator *actuator) {
    const tn_muscle_scale scale = tn_muscle_scale_of(actuator, false);
    double *gain = actuator->gain;
    gain[TN_ACTIVE_OFFSET] = scale.offset;
    gain[TN_ACTIVE_SLOPE] = scale.slope;
    gain[TN_ACTIVE_PACE] = scale.slope / actuator->muscle[TN_MUSCLE_VMAX];
    gain[TN_ACTIVE_PEAK] = scale.peak;
    gain[TN_ACTIVE_LMIN] = actuator->muscle[TN_MUSCLE_LMIN];
    gain[TN_ACTIVE_LMAX] = actuator->muscle[TN_MUSCLE_LMAX];
    gain[TN_ACTIVE_FVMAX] = actuator->muscle[TN_MUSCLE_FVMAX];
}

/* The passive stretch is 0 at the optimal length, and 1 half way from there to lmax. */
static void derive_bias(tn_actuator *actuator) {
    const tn_muscle_scale scale = tn_muscle_scale_of(actuator, true);
    const double half = (*scale.numbers[TN_MUSCLE_LMAX] - 1) / 2;
    actuator->bias[TN_PASSIVE_OFFSET] = (scale.offset - 1) / half;
    actuator->bias[TN_PASSIVE_SLOPE] = scale.slope / half;
    actuator->bias[TN_PASSIVE_PEAK] = scale.peak * *scale.numbers[TN_MUSCLE_FPMAX];
}

void tn_derive_muscle(tn_actuator *actuator) {
    if (actuator->gain_type == TN_GAIN_MUSCLE) derive_gain(actuator);
    if (actuator->bias_type == TN_BIAS_MUSCLE) derive_bias(actuator);
}
