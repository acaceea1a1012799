/* The adjoint of a point's weight. Every fade has a continuous slope. */
#ifndef TN_ADJOINT_COLLISION_TERRAIN_WEIGHT_H
#define TN_ADJOINT_COLLISION_TERRAIN_WEIGHT_H

#include "adjoint/collision/coulomb/share.h"
#include "adjoint/collision/terrain/search.h"
#include "collision/terrain/weight.h"

typedef struct {
    tn_vec3_bar place, normal;
    tn_bar sunk, size;
} tn_footprint_bar;

/* The adjoint of a fade's argument, from that of the logarithm of a product that holds the fade. */
static inline tn_bar tn_factor_vjp(tn_bar log_bar, double argument) {
    return (argument > 0 ? tn_fade_derivative(argument) / tn_fade(argument) : 0) * log_bar;
}

/* Of the logarithm of the weight, which is above 0. */
void tn_part_weight_vjp(const tn_part_bar *bar, tn_footprint_bar *at_bar, tn_bar log_bar,
                        const tn_footprint *at);
/* From the adjoints of a ridge's middle, unit direction and length to its two ends. */
void tn_ridge_vjp(const tn_part_bar *bar, tn_vec3_bar middle_bar, tn_vec3_bar direction_bar,
                  tn_bar length_bar, const tn_ridge *ridge);

#endif
