/* Two geoms under examination, and the searches that choose their features. */
#ifndef TN_COLLISION_PAIR_H
#define TN_COLLISION_PAIR_H

#include "collision/collision.h"
#include "collision/witness.h"

/* Faces within 0.01 rad of a direction lie flat on each other. */
#define TN_FLAT_COSINE 0.99995

/* Edges must beat a face by this many metres, so that rounding does not choose between equal axes. */
#define TN_FACE_ADVANTAGE 1e-10

/* Under the mujoco law, no pair of solids comes near this. */
enum { TN_MOST_CANDIDATE_POINTS = 40 };

typedef struct {
    tn_shape shape[2];
    bool speculative; /* The points are the coulomb law's, and not MuJoCo's; see model/law.h. */
    bool one_point;   /* MuJoCo's multiccd is off, so its general collider gives only the deepest point. */
    /* Points are wanted up to this distance. A search may leave out those beyond it, but must choose the
     * others regardless of it. */
    double margin;
    bool on_kink;          /* Concerns every point; a source's own flag counts only if its point is kept. */
    bool is_within_margin; /* Under the coulomb law, with or without points. */
    tn_vec3 nearest_way;   /* The normal of their distance then. */
    bool is_inner[2];
    tn_view view;
    tn_point_source deepest; /* Set only where the view, the blend or the sweep reads it. */
    tn_blend_record blend;
    tn_sweep_record sweep;
    tn_sources *sources;
    tn_arena *scratch; /* Its `failed` also tells that the sources could not grow. */
    int count;
    tn_contact_point *points; /* Room for TN_MAX_MANIFOLD_POINTS, as yet without tangents. */
} tn_pair;

/* Forget all that a search has found. */
static inline void tn_pair_clear(tn_pair *pair) {
    pair->on_kink = pair->is_within_margin = pair->is_inner[0] = pair->is_inner[1] = false;
    pair->view = (tn_view){.type = TN_VIEW_NONE};
    pair->blend = (tn_blend_record){0};
    pair->sweep = (tn_sweep_record){0};
    pair->count = 0;
}
/* Give a manifold what its adjoint needs of the search. */
static inline void tn_pair_describe(tn_manifold *manifold, const tn_pair *pair) {
    static const tn_point_source UNUSED;
    for (int side = 0; side < 2; side++) manifold->is_inner[side] = pair->is_inner[side];
    manifold->point_count = pair->count;
    manifold->view = pair->view;
    manifold->blend = pair->blend;
    manifold->sweep = pair->sweep;
    const bool reads_deepest = pair->view.type == TN_VIEW_DEEPEST || pair->blend.used || pair->sweep.used;
    manifold->deepest = *(reads_deepest ? &pair->deepest : &UNUSED);
}
/* Add a point whose witness is known, if there is room. */
void tn_pair_append(tn_pair *pair, const tn_point_source *source, const tn_witness *witness, double share);
/* Keep a source for the adjoint. */
static inline void tn_pair_keep_source(tn_pair *pair, double time, const tn_point_source *source) {
    if (!tn_list_push(pair->sources, (tn_timed_source){time, *source})) pair->scratch->failed = true;
}
/* Add the point that these features give. */
void tn_pair_add(tn_pair *pair, const tn_point_source *source);
/* Keep the points within the margin, in their order. */
void tn_pair_keep_nearest(tn_pair *pair);

/* Add a point whose geometry is known, if there is room. Returns its source, whose features are yet to be
 * set. */
TN_KERNEL tn_point_source *tn_pair_add_placed(tn_pair *pair, tn_pairing pairing, tn_vec3 pos, tn_vec3 normal,
                                              double distance) {
    tn_contact_point *point = &pair->points[pair->count];
    point->pos = pos;
    point->normal = normal;
    point->distance = point->gap = distance;
    point->share = 1;
    /* Field by field, since clearing the whole would call the C library. */
    tn_point_source *source = &point->source;
    source->pairing = pairing;
    source->share_rule = TN_SHARE_OWN;
    source->tangent_follows_axis = source->on_kink = false;
    source->seam_edges = 0;
    source->solved = (tn_solved_point){.frozen = {.gap = 0}};
    pair->count += pair->count < TN_MOST_CANDIDATE_POINTS;
    return source;
}

/* A point of the core on `side`, at a height over a face of the other, whose outward normal is `up`. */
TN_KERNEL tn_point_source *tn_pair_add_over_face(tn_pair *pair, int side, tn_feature vertex, tn_vec3 point,
                                                 tn_feature face, tn_vec3 up, double height) {
    const double own = pair->shape[side].radius, other = pair->shape[!side].radius;
    tn_point_source *source =
        tn_pair_add_placed(pair, TN_POINT_PLANE, tn_add_scaled(point, -(height + own - other) / 2, up),
                           tn_scale(tn_outward(!side), up), height - own - other);
    source->feature[side] = vertex;
    source->feature[!side] = face;
    return source;
}

/* A vertex of the geom on `side`, with a feature of the other geom. */
static inline tn_point_source tn_vertex_source(tn_pairing pairing, int side, tn_feature vertex,
                                               tn_feature other) {
    return (tn_point_source){.feature = {side ? other : vertex, side ? vertex : other}, .pairing = pairing};
}

/* Two lines, where the second lies `gap` beyond the first along first x second. */
static inline tn_point_source tn_lines_source(tn_feature first, tn_feature second, double gap) {
    return (tn_point_source){.feature = {first, gap < 0 ? tn_reversed(second) : second},
                             .pairing = TN_LINE_LINE};
}

static inline bool tn_is_marginal(double lead) {
    return fabs(lead) < TN_KINK_WIDTH;
}

/* Whether lead >= 0. The points jump where the answer changes. */
static inline bool tn_passes(tn_pair *pair, double lead) {
    pair->on_kink |= tn_is_marginal(lead);
    return lead >= 0;
}

/* The searches of the mujoco law. The coulomb law shares those of a box, a capsule or a round shape on a
 * plane, and blends the rest: see collision/coulomb/blend.h. */
void tn_search_plane_sphere(tn_pair *pair);
void tn_search_plane_capsule(tn_pair *pair);
void tn_search_plane_cylinder(tn_pair *pair);
void tn_search_plane_box(tn_pair *pair);
void tn_search_plane_mesh(tn_pair *pair);
void tn_search_sphere_sphere(tn_pair *pair);
void tn_search_sphere_capsule(tn_pair *pair);
void tn_search_sphere_cylinder(tn_pair *pair);
void tn_search_sphere_box(tn_pair *pair);
void tn_search_capsule_capsule(tn_pair *pair);
void tn_search_capsule_box(tn_pair *pair);
void tn_search_box_box(tn_pair *pair);
/* These two know the solids only by their descriptors. */
void tn_search_plane_convex(tn_pair *pair);
void tn_search_convex(tn_pair *pair);

#endif
