#include "adjoint/dynamics/muscle_scale.h"

typedef struct {
    tn_bar offset, slope, peak;
} scale_bar;

static void scale_vjp(const tn_model_bar *model_bar, const tn_actuator *actuator,
                      const tn_muscle_scale *scale, scale_bar bar) {
    const double *const *given = scale->numbers, *acceleration = &actuator->unit_acceleration;
    const tn_bar span_bar = (bar.slope - actuator->length_range[0] * bar.offset) / scale->width;
    tn_bar *lengths_bar = tn_field_bar(model_bar, actuator->length_range);
    *tn_field_bar(model_bar, given[TN_MUSCLE_RANGE]) += bar.offset - span_bar;
    *tn_field_bar(model_bar, given[TN_MUSCLE_RANGE + 1]) += span_bar;
    lengths_bar[0] += scale->slope * (span_bar - bar.offset);
    lengths_bar[1] -= scale->slope * span_bar;
    if (*given[TN_MUSCLE_FORCE] >= 0) {
        *tn_field_bar(model_bar, given[TN_MUSCLE_FORCE]) += bar.peak;
        return;
    }
    *tn_field_bar(model_bar, given[TN_MUSCLE_SCALE]) +=
        bar.peak / tn_max(*acceleration, TN_LEAST_MUSCLE_SCALE);
    if (*acceleration > TN_LEAST_MUSCLE_SCALE)
        *tn_field_bar(model_bar, acceleration) -= scale->peak / *acceleration * bar.peak;
}

static void gain_vjp(const tn_model_bar *model_bar, const tn_actuator *actuator) {
    const tn_muscle_scale scale = tn_muscle_scale_of(actuator, false);
    const tn_bar *gain_bar = tn_field_bar(model_bar, actuator->gain),
                 paced_bar = gain_bar[TN_ACTIVE_PACE] / actuator->muscle[TN_MUSCLE_VMAX];
    tn_bar *muscle_bar = tn_field_bar(model_bar, actuator->muscle);
    muscle_bar[TN_MUSCLE_VMAX] -= actuator->gain[TN_ACTIVE_PACE] * paced_bar;
    muscle_bar[TN_MUSCLE_LMIN] += gain_bar[TN_ACTIVE_LMIN];
    muscle_bar[TN_MUSCLE_LMAX] += gain_bar[TN_ACTIVE_LMAX];
    muscle_bar[TN_MUSCLE_FVMAX] += gain_bar[TN_ACTIVE_FVMAX];
    scale_vjp(model_bar, actuator, &scale,
              (scale_bar){gain_bar[TN_ACTIVE_OFFSET], gain_bar[TN_ACTIVE_SLOPE] + paced_bar,
                          gain_bar[TN_ACTIVE_PEAK]});
}

static void bias_vjp(const tn_model_bar *model_bar, const tn_actuator *actuator) {
    const tn_muscle_scale scale = tn_muscle_scale_of(actuator, true);
    const double *lmax = scale.numbers[TN_MUSCLE_LMAX], *fpmax = scale.numbers[TN_MUSCLE_FPMAX],
                 half = (*lmax - 1) / 2;
    const tn_bar *bias_bar = tn_field_bar(model_bar, actuator->bias);
    const scale_bar bar = {bias_bar[TN_PASSIVE_OFFSET] / half, bias_bar[TN_PASSIVE_SLOPE] / half,
                           *fpmax * bias_bar[TN_PASSIVE_PEAK]};
    *tn_field_bar(model_bar, lmax) -=
        (actuator->bias[TN_PASSIVE_OFFSET] * bar.offset + actuator->bias[TN_PASSIVE_SLOPE] * bar.slope) / 2;
    *tn_field_bar(model_bar, fpmax) += scale.peak * bias_bar[TN_PASSIVE_PEAK];
    scale_vjp(model_bar, actuator, &scale, bar);
}

void tn_derive_muscle_vjp(const tn_model_bar *model_bar, const tn_actuator *actuator) {
    if (actuator->gain_type == TN_GAIN_MUSCLE) gain_vjp(model_bar, actuator);
    if (actuator->bias_type == TN_BIAS_MUSCLE) bias_vjp(model_bar, actuator);
}
