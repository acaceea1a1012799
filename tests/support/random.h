/* Seeded random numbers for property tests. */
#ifndef TN_TESTS_RANDOM_H
#define TN_TESTS_RANDOM_H

#include <gsl/gsl_randist.h>

#include "math/quat.h"

/* Release with gsl_rng_free. */
static inline gsl_rng *seeded_rng(unsigned long seed) {
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(rng, seed + 1); /* GSL replaces seed 0 with its default. */
    return rng;
}

static inline tn_vec3 random_vec3(gsl_rng *rng, double half_width) {
    double components[3];
    for (int i = 0; i < 3; i++) components[i] = gsl_ran_flat(rng, -half_width, half_width);
    return tn_vec3_load(components);
}

static inline tn_quat random_rotation(gsl_rng *rng) {
    double components[4];
    gsl_ran_dir_nd(rng, 4, components);
    return tn_quat_load(components);
}

#endif
