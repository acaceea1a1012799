/* Two geoms under examination, and the searches that choose their features. */
#ifndef TN_COLLISION_PAIR_H
#define TN_COLLISION_PAIR_H

#include "collision/collision.h"
#include "collision/shape.h"

/* Enough for a capsule against every corner and edge of a box, or for two faces and the vertices near them.
 */
enum { TN_MAX_CANDIDATES = 40 };

/* Faces within 0.01 rad of a direction lie flat on each other. */
#define TN_FLAT_COSINE 0.99995
/* Two measures of the distance between solids agree within this fraction, plus this many metres. */
#define TN_AGREEING_FRACTION 1e-3
#define TN_AGREEING_LENGTH 1e-6

typedef struct {
    tn_shape shape[2];
    tn_law law;
    double reach; /* A search may leave out points beyond it, but must choose the others regardless of it. */
    bool on_kink; /* Concerns every point; a source's own flag counts only if its point is kept. */
    tn_view view;
    tn_vec3 unit_view;
    bool has_contest;
    tn_contest contest;
    int count;
    tn_contact_point points[TN_MAX_CANDIDATES]; /* As yet without tangents. */
} tn_pair;

/* Add the point that these features give, unless its share is next to nothing. */
void tn_pair_add(tn_pair *pair, const tn_point_source *source);
/* Add the point that spans the pair's true distance, as far as the points so far fall short of it. */
void tn_pair_add_deepest(tn_pair *pair, const tn_point_source *source);
/* Drop the points that claim to be nearer than the geoms are: their feet lie beyond an edge or face. */
void tn_pair_drop_nearer(tn_pair *pair, double distance);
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

/* The cosine changes a hundredth as fast as the angle there. */
static inline bool tn_is_barely_flat(double cosine) {
    return tn_is_marginal(100 * (cosine - TN_FLAT_COSINE));
}

/* Whether margin >= 0. The points jump where the answer changes. */
static inline bool tn_passes(tn_pair *pair, double margin) {
    pair->on_kink |= tn_is_marginal(margin);
    return margin >= 0;
}

/* How far two measures of one distance may differ. */
static inline double tn_allowance(double distance) {
    return TN_AGREEING_FRACTION * tn_max(distance, 0) + TN_AGREEING_LENGTH;
}

void tn_search_plane_sphere(tn_pair *pair);
void tn_search_plane_capsule(tn_pair *pair);
void tn_search_plane_ellipsoid(tn_pair *pair);
void tn_search_plane_cylinder(tn_pair *pair);
void tn_search_plane_box(tn_pair *pair);
void tn_search_plane_mesh(tn_pair *pair);
void tn_search_sphere_sphere(tn_pair *pair);
void tn_search_sphere_capsule(tn_pair *pair);
void tn_search_sphere_box(tn_pair *pair);
void tn_search_capsule_capsule(tn_pair *pair);
void tn_search_capsule_box(tn_pair *pair);
void tn_search_box_box(tn_pair *pair);
/* Any two solids of which one is an ellipsoid, a cylinder or a mesh. */
void tn_search_convex(tn_pair *pair);

#endif
