/* MuJoCo's soft constraints: solref and solimp as a spring, a damper and an impedance.
 *
 * A row at position r (negative when violated) and velocity u aims for the acceleration -B u - K d r, and
 * has the compliance (1 - d) / d times an estimate of its J M^-1 J'. */
#ifndef TN_CONSTRAINT_SOFTNESS_H
#define TN_CONSTRAINT_SOFTNESS_H

#include "model/model.h"

/* MuJoCo's floor for compliances and divisors, and its bounds on impedances. */
#define TN_TINY 1e-15
#define TN_LEAST_IMPEDANCE 1e-4
#define TN_MOST_IMPEDANCE 0.9999

typedef struct {
    double stiffness, damping; /* K and B */
    double time_constant;      /* solref[0], but at least two steps unless refsafe is off. */
    double top_impedance;
} tn_spring;

/* d = low + rise (high - low), where the rise is a sigmoid of depth = |r| / width. */
typedef struct {
    double value;
    double low, high, midpoint, power; /* solimp, within its bounds. */
    double depth, rise;
    bool rising; /* False where the rise is constant. */
} tn_impedance;

tn_spring tn_spring_of(const tn_softness *softness, const tn_model *model);
tn_impedance tn_impedance_at(const tn_softness *softness, double position);

static inline double tn_soft_compliance(double impedance, double inverse_weight) {
    return tn_max(TN_TINY, (1 - impedance) / impedance * inverse_weight);
}
/* The velocity after one step at the reference acceleration. */
static inline double tn_soft_target(const tn_spring *spring, double impedance, double position,
                                    double velocity, double timestep) {
    return velocity - timestep * (spring->damping * velocity + spring->stiffness * impedance * position);
}

#endif
