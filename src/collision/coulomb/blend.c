#include "collision/coulomb/blending.h"

/* A cylinder's cap is outlined by a power of two of corners, between these bounds. */
enum { MOST_CAP_CORNERS = 64 };
/* Many-faced hulls look less far ahead once they have this many pairs of features, or the manifold is full.
 * They still look this many metres beyond their deepest point. */
enum { MOST_PAIRINGS = 4096 };
static const double LEAST_SPAN = 2e-4;

/* The other geom covers few corners of a cap that is much wider than itself, so that cap can afford more. */
static int cap_corners_of(tn_pair *pair, int side) {
    const tn_shape *other = &pair->shape[!side];
    if (other->type == TN_PLANE) return TN_FEWEST_CAP_CORNERS;
    double span = 2 * tn_shape_size(other);
    int count = TN_FEWEST_CAP_CORNERS;
    while (count < MOST_CAP_CORNERS && tn_passes(pair, 2 * pair->shape[side].half[0] - span)) {
        count *= 2;
        span *= 2;
    }
    return count;
}

const tn_deepest *tn_blend_guide(tn_blending *blend) {
    if (blend->guide) return blend->guide;
    tn_pair *pair = blend->pair, inner;
    tn_pair_clear(&inner);
    inner.margin = INFINITY;
    for (int side = 0; side < 2; side++)
        inner.shape[side] = tn_shrunk(pair->shape[side], tn_shrinkage(&blend->gauge));
    blend->guide = tn_deepest_find(&blend->shrunk, &inner) ? &blend->shrunk : blend->deepest;
    return blend->guide;
}

/* List the faces and crossings that could give a point within `span` of the pair's distance. */
static void list_for_points(tn_blending *blend, tn_vec3 direction, double span) {
    tn_pairings *list = &blend->pairings;
    list->count = 0;
    list->farthest = blend->gauge.distance + span;
    list->direction = direction;
    list->least_cosine = TN_FACING_COSINE;
    list->least_separation = -INFINITY;
    tn_list_faces_and_crossings(list);
}

/* List the features that could give a point within `span` of the pair's distance, or a vote. */
static bool list_near(tn_blending *blend, double span) {
    tn_pair *pair = blend->pair;
    const double depth = tn_max(span, -blend->gauge.distance) + 3 * blend->gauge.width + TN_SEAM_WIDTH;
    for (int side = 0; side < 2; side++) {
        const tn_shape *shape = &pair->shape[side];
        tn_near_query query = {tn_scale(tn_outward(side), blend->deepest->witness.normal), depth,
                               blend->direction_is_sure, false, 0};
        query.only_vertices = pair->shape[!side].type == TN_PLANE;
        if (tn_has_rims(shape) && (!query.facing || tn_cap_presence(shape, query.outward) > 0))
            query.cap_corners = cap_corners_of(pair, side);
        if (!tn_near_find(&blend->near[side], shape, &query, pair->scratch)) return false;
    }
    return true;
}

/* Returns the span, which is NaN if memory runs out. */
static double list_affordable(tn_blending *blend, double least_span) {
    /* A twin takes from points that are a little deeper, and those must not depend on the margin. */
    const double farthest = tn_max(blend->pair->margin, 1.5 * blend->gauge.width);
    for (double span = farthest - blend->gauge.distance;; span = tn_max(span / 2, least_span)) {
        const tn_arena_mark mark = blend->pair->scratch->top;
        if (!list_near(blend, span)) return NAN;
        if (span <= least_span ||
            (long)blend->near[0].edges.count * blend->near[1].edges.count <= MOST_PAIRINGS)
            return span;
        tn_arena_release(blend->pair->scratch, mark);
    }
}

void tn_blend_manifold(tn_pair *pair, const tn_deepest *deepest, const tn_seam *seam) {
    const bool round = tn_is_round(&pair->shape[0]) || tn_is_round(&pair->shape[1]);
    tn_point_source source = pair->deepest = deepest->source;
    const bool hidden = tn_seam_hides(seam, pair, &source, &deepest->witness);
    if (round && !seam->over_surface) {
        if (!hidden) tn_pair_append(pair, &source, &deepest->witness, 1);
        return;
    }
    tn_blending blend = {.pair = pair,
                         .seam = seam,
                         .deepest = deepest,
                         .gauge = tn_gauge_of(pair->shape, tn_witness_distance(&deepest->witness)),
                         .gap_tolerance = tn_gap_tolerance(pair->shape)};
    blend.pairings = (tn_pairings){.shapes = pair->shape,
                                   .near = blend.near,
                                   .nearest = blend.gauge.distance - 2 * blend.gauge.width,
                                   .overhang = blend.gauge.width,
                                   .scratch = pair->scratch};
    const bool on_surface = seam->over_surface || pair->shape[0].type == TN_PLANE;
    blend.direction_is_sure = !hidden && (on_surface || deepest->stands_alone || blend.gauge.apart == 1 ||
                                          tn_blend_is_one_sided(&blend));
    pair->blend = (tn_blend_record){.used = true, .first_voter = pair->sources->count, .guide = -1};
    const bool shrinks = blend.gauge.apart < 1 && !on_surface &&
                         (tn_has_rims(&pair->shape[0]) || tn_has_rims(&pair->shape[1]));
    if (!shrinks) blend.guide = deepest;
    const double least_span = tn_max(LEAST_SPAN, -2 * blend.gauge.distance),
                 span = round ? 0 : list_affordable(&blend, least_span);
    if (isnan(span)) return;
    /* One list then serves both the votes and the points. */
    if (blend.direction_is_sure)
        list_for_points(&blend, deepest->witness.normal, tn_max(span, blend.gauge.width));

    if (hidden || seam->over_surface)
        pair->view = tn_view_of_face(seam->side, seam->face);
    else if (pair->shape[0].type == TN_PLANE)
        pair->view = tn_view_of_face(0, tn_z_feature());
    else
        tn_blend_elect_normal(&blend);
    if (pair->view.type == TN_VIEW_FACES) blend.gauge.normal = tn_view_vector(pair->shape, &pair->view);

    if (!round && !blend.direction_is_sure) list_for_points(&blend, blend.gauge.normal, span);
    if (!round) tn_blend_add_points(&blend, span, least_span);
    if (!hidden) tn_blend_add_deepest(&blend, &source);
    pair->on_kink |=
        (blend.points_read_distance || blend.guide == &blend.shrunk) && tn_distance_has_kink(&blend);
    if (blend.guide != &blend.shrunk) return;
    pair->blend.guide = pair->sources->count;
    tn_pair_keep_source(pair, pair->sweep.time, &blend.shrunk.source);
}
