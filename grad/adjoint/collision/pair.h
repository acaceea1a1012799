/* Points of a pair of shapes, found again from their sources. */
#ifndef TN_ADJOINT_COLLISION_PAIR_H
#define TN_ADJOINT_COLLISION_PAIR_H

#include "adjoint/collision/witness.h"

/* Two shapes, with their adjoints. */
typedef struct {
    tn_shape shapes[2];
    tn_shape_bar bars[2];
} tn_pair_bar;

/* A point, with the adjoints of what it was made from. */
typedef struct {
    const tn_point_source *source;
    tn_witness witness;
    tn_witness_bar bar;
} tn_retraced;

static inline void tn_retrace(tn_retraced *point, const tn_pair_bar *pair, const tn_point_source *source) {
    point->source = source;
    point->bar = (tn_witness_bar){0};
    tn_witness_find(&point->witness, pair->shapes, source);
}

/* From its witness back to the shapes. */
static inline void tn_retraced_vjp(tn_pair_bar *pair, tn_retraced *point) {
    tn_witness_find_vjp(pair->bars, &point->bar, &point->witness, pair->shapes, point->source);
}

static inline void tn_witness_distance_vjp(tn_pair_bar *pair, tn_retraced *point, tn_bar distance_bar) {
    tn_distance_vjp(pair->bars, &point->bar, distance_bar, &point->witness, point->source);
}

static inline void tn_witness_middle_vjp(tn_pair_bar *pair, tn_retraced *point, tn_vec3_bar pos_bar) {
    tn_middle_vjp(pair->bars, &point->bar, pos_bar, &point->witness, point->source);
}

/* From the adjoints of a manifold's points, but for their tangents. */
void tn_pair_points_vjp(tn_pair_bar *pair, tn_manifold_bar *bar);

#endif
