/* MuJoCo's soft constraints: solref and solimp as a spring, a damper and an impedance.
 *
 * A row at position r (negative when violated) and velocity u aims for the acceleration -B u - K d r, and
 * has the compliance (1 - d) / d times an estimate of its J M^-1 J'. */
#ifndef TN_CONSTRAINT_SOFTNESS_H
#define TN_CONSTRAINT_SOFTNESS_H

#include "base/kernel.h"
#include "model/law.h"

/* MuJoCo's floor for compliances and divisors, and its bounds on impedances. */
#define TN_TINY 1e-15
#define TN_LEAST_IMPEDANCE 1e-4
#define TN_MOST_IMPEDANCE 0.9999

typedef struct {
    tn_real stiffness, damping; /* K and B */
    tn_real time_constant;      /* solref[0], but usually at least two steps. */
    tn_real top_impedance;
} tn_spring;

/* d = low + rise (high - low), where the rise is a sigmoid of depth = |r| / width. */
typedef struct {
    tn_real value;
    tn_real low, high, midpoint, power; /* solimp, within its bounds. */
    tn_real depth, rise;
    tn_mask rising; /* Not where the rise is constant. */
} tn_impedance;

tn_spring tn_spring_of(const tn_softness *softness, const tn_model *model);

static inline tn_real tn_bounded_impedance(tn_real impedance) {
    return tn_clamp(impedance, TN_LEAST_IMPEDANCE, TN_MOST_IMPEDANCE);
}

/* x^p / m^(p - 1) */
static inline tn_real tn_power_law(tn_real x, tn_real midpoint, tn_real power) {
    const tn_real ratio = x / midpoint;
    return x * (tn_all(power == 2) ? ratio : tn_select(power == 2, ratio, tn_each2(pow, ratio, power - 1)));
}

TN_KERNEL tn_impedance tn_impedance_at(const tn_softness *softness, tn_real position) {
    const tn_real *solimp = softness->solimp;
    const tn_mask has_width = solimp[2] > TN_TINY;
    tn_impedance d = {.low = tn_bounded_impedance(solimp[0]),
                      .high = tn_bounded_impedance(solimp[1]),
                      .midpoint = tn_bounded_impedance(solimp[3]),
                      .power = tn_max(1, solimp[4]),
                      .depth = tn_select(has_width, tn_abs(position) / solimp[2], 0)};
    d.rising = (d.depth > 0) & (d.depth < 1);
    d.rise = tn_select(has_width, tn_min(d.depth, 1), 0.5);
    if (tn_any(d.rising)) {
        const tn_mask lower = d.depth <= d.midpoint;
        const tn_real part = tn_power_law(tn_select(lower, d.rise, 1 - d.rise),
                                          tn_select(lower, d.midpoint, 1 - d.midpoint), d.power);
        d.rise = tn_select(d.rising, tn_select(lower, part, 1 - part), d.rise);
    }
    d.value = d.low + d.rise * (d.high - d.low);
    return d;
}

static inline tn_real tn_soft_compliance(tn_real impedance, tn_real inverse_weight) {
    return tn_max(TN_TINY, (1 - impedance) / impedance * inverse_weight);
}
/* The velocity after one step at the reference acceleration. */
static inline tn_real tn_soft_target(const tn_spring *spring, tn_real impedance, tn_real position,
                                     tn_real velocity, tn_real timestep) {
    return velocity - timestep * (spring->damping * velocity + spring->stiffness * impedance * position);
}

#endif
