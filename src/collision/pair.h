/* Two geoms under examination, and the searches that choose their features. */
#ifndef TN_COLLISION_PAIR_H
#define TN_COLLISION_PAIR_H

#include "collision/collision.h"
#include "collision/shape.h"

/* Enough for a capsule against every corner and edge of a box. */
enum { TN_MAX_CANDIDATES = 24 };

typedef struct {
    tn_shape shape[2];
    tn_law law;
    double reach; /* A search may leave out points beyond it, but must choose the others regardless of it. */
    bool on_kink; /* Concerns every point; a source's own flag counts only if its point is kept. */
    tn_view view;
    tn_vec3 unit_view;
    int count;
    tn_contact_point points[TN_MAX_CANDIDATES]; /* As yet without tangents. */
} tn_pair;

/* Add the point that these features give, unless its share is next to nothing. */
void tn_pair_add(tn_pair *pair, const tn_point_source *source);
/* Keep the nearest points within reach, in their order, and give them tangents. */
void tn_pair_finish(tn_pair *pair);

/* A vertex of the geom on `side`, with a feature of the other geom. */
static inline tn_point_source tn_vertex_source(tn_pairing pairing, int side, tn_feature vertex,
                                               tn_feature other) {
    tn_point_source source = {.pairing = pairing};
    source.feature[side] = vertex;
    source.feature[!side] = other;
    return source;
}

/* Two lines, where the second lies `gap` beyond the first along first x second. */
static inline tn_point_source tn_lines_source(tn_feature first, tn_feature second, double gap) {
    return (tn_point_source){.feature = {first, gap < 0 ? tn_reversed(second) : second},
                             .pairing = TN_LINE_LINE};
}

static inline bool tn_is_marginal(double margin) {
    return fabs(margin) < TN_KINK_WIDTH;
}

void tn_search_plane_sphere(tn_pair *pair);
void tn_search_plane_capsule(tn_pair *pair);
void tn_search_plane_box(tn_pair *pair);
void tn_search_sphere_sphere(tn_pair *pair);
void tn_search_sphere_capsule(tn_pair *pair);
void tn_search_sphere_box(tn_pair *pair);
void tn_search_capsule_capsule(tn_pair *pair);
void tn_search_capsule_box(tn_pair *pair);
void tn_search_box_box(tn_pair *pair);

#endif
