/* The solref and solimp of two surfaces in series, for MJCF's solmix="series".
 *
 * Each solref stands for a stiffness k and a damping b. With the first surface's share of the strain,
 * p = k_2 / (k_1 + k_2), the contact has
 *     k = 2 p k_1,      b = p sqrt(2 p) b_1 + (1 - p) sqrt(2 (1 - p)) b_2,
 * which weighs the two damping ratios by those shares. Its impedances are the harmonic means. */
#ifndef TN_CONSTRAINT_SERIES_H
#define TN_CONSTRAINT_SERIES_H

#include "model/model.h"

typedef struct {
    tn_real stiffness[2], damping[2]; /* Of each surface. */
    tn_mask elastic;                  /* Both have a stiffness. */
    tn_mask timed;                    /* Both solrefs are a time constant and a damping ratio. */
    tn_real shares[2];                /* Of the strain; where neither has a stiffness, of the strain rate. */
    tn_real weights[2];               /* Of the two dampings. */
    tn_real mixed_stiffness, mixed_damping;
} tn_series;

tn_series tn_series_of(const tn_softness *a, const tn_softness *b);
tn_softness tn_softness_in_series(const tn_softness *a, const tn_softness *b);

/* The part of a load's displacement that a spring takes in series with another; a half if both are 0. */
static inline tn_real tn_series_share(tn_real own, tn_real other) {
    return tn_select(own + other > 0, other / (own + other), 0.5);
}

#endif
