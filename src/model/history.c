#include "model/history.h"

#include <math.h>

static double age_of(const double *ages, int sample) {
    return ages ? ages[sample] : sample + 1;
}

/* The oldest sample that is no older than `age`, which lies within the history. */
static int sample_before(const tn_history *history, const double *ages, double age) {
    if (!ages) return (int)fmax(0, floor(age + TN_AGE_SLACK) - 1);
    int sample = 0;
    while (sample + 1 < history->samples && ages[sample + 1] <= age + TN_AGE_SLACK) sample++;
    return sample;
}

/* Add `weight` times the spline's tangent at a sample: the slope between its neighbours, or 0 at an end. */
static void add_tangent(tn_taps *taps, const tn_history *history, const double *ages, int sample,
                        double weight, double slope) {
    if (sample == 0 || sample == history->samples - 1) return;
    const double span = age_of(ages, sample + 1) - age_of(ages, sample - 1);
    for (int side = -1; side <= 1; side += 2) {
        taps->weights[sample + side - taps->first] += side * weight / span;
        taps->slopes[sample + side - taps->first] += side * slope / span;
    }
}

/* A Catmull-Rom spline in Hermite's form, at the share t of the way from sample `near` to the next. */
static tn_taps cubic_taps(const tn_history *history, const double *ages, int near, double t, double span) {
    tn_taps taps = {.first = near > 0 ? near - 1 : 0};
    taps.count = (near + 2 < history->samples ? near + 3 : near + 2) - taps.first;
    const int i = near - taps.first;
    taps.weights[i + 1] = t * t * (3 - 2 * t);
    taps.weights[i] = 1 - taps.weights[i + 1];
    taps.slopes[i + 1] = 6 * t * (1 - t) / span;
    taps.slopes[i] = -taps.slopes[i + 1];
    add_tangent(&taps, history, ages, near, span * t * (1 - t) * (1 - t), (1 - t) * (1 - 3 * t));
    add_tangent(&taps, history, ages, near + 1, span * t * t * (t - 1), t * (3 * t - 2));
    return taps;
}

tn_taps tn_history_taps(const tn_history *history, const double *ages, double age) {
    const int last = history->samples - 1;
    if (last == 0 || age < age_of(ages, 0) - TN_AGE_SLACK) return (tn_taps){.count = 1, .weights = {1}};
    if (!(age <= age_of(ages, last) + TN_AGE_SLACK))
        return (tn_taps){.first = last, .count = 1, .weights = {1}};
    const int before = sample_before(history, ages, age), near = before < last ? before : last - 1;
    const bool on_sample = age <= age_of(ages, before) + TN_AGE_SLACK;
    const double span = age_of(ages, near + 1) - age_of(ages, near),
                 t = on_sample ? before - near : (age - age_of(ages, near)) / span;
    switch (history->interpolation) {
    case TN_INTERP_HOLD: return (tn_taps){near, 2, {t == 0, t > 0}, {0}, t == 0};
    case TN_INTERP_LINEAR: return (tn_taps){near, 2, {1 - t, t}, {-1 / span, 1 / span}, on_sample};
    default: return cubic_taps(history, ages, near, t, span);
    }
}
