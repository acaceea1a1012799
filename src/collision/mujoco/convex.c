/* Any two convex solids, as MuJoCo's single-shot multicontact treats them. Their deepest point is the only
 * one, unless a face there lies nearly flat on a face or an edge of the other solid. Then one is clipped to
 * the other, and up to four corners of the overlap take its place. */
#include "collision/mujoco/convex.h"

#include "collision/distance/proof.h"
#include "collision/mujoco/clip.h"
#include "collision/mujoco/flats.h"
#include "collision/mujoco/quad.h"
#include "shapes/support.h"

/* Nearly flat is within about 5 degrees: the cosine between two faces, and an edge's slope over a face. */
static const double LEAST_COSINE = 0.996, MOST_SLOPE = 0.0888;
/* In a regular polygon many areas tie within this fraction. MuJoCo leaves those to rounding, which most often
 * favours the later corner on a reference cap. That leaves a square, on which a cylinder stands upright. */
static const double AREA_TIE = 1e-11;

/* Of two normals that should oppose each other. Unlike their cosine, it tells small angles apart. */
static double misfit(tn_vec3 a, tn_vec3 b) {
    return tn_norm(tn_add(a, b));
}

/* The pair that lies flattest. The first geom's face is the reference. */
static bool choose_faces(tn_point_source *source, tn_pair *pair, const tn_flats faces[2]) {
    double least = INFINITY, runner_up = INFINITY, cosine = 0;
    for (int i = 0; i < faces[0].count; i++)
        for (int k = 0; k < faces[1].count; k++) {
            const double own_cosine = -tn_dot(faces[0].directions[i], faces[1].directions[k]);
            if (own_cosine < LEAST_COSINE - TN_KINK_WIDTH) continue;
            const double angle = misfit(faces[0].directions[i], faces[1].directions[k]);
            runner_up = tn_min(runner_up, tn_max(least, angle));
            if (!(angle < least)) continue;
            least = angle;
            cosine = own_cosine;
            source->feature[0] = faces[0].features[i];
            source->feature[1] = faces[1].features[k];
        }
    pair->on_kink |= tn_is_marginal(runner_up - least);
    source->solved.clip.reference = 0;
    return tn_passes(pair, cosine - LEAST_COSINE);
}

/* The first edge that is nearly level; -1 if there is none. One that is exactly level is as deep as the
 * vertex that it leaves, and goes before the rest. */
static int level_edge(tn_pair *pair, const tn_flats *edges, tn_vec3 up) {
    int first = -1;
    for (int i = 0; i < edges->count; i++) {
        const double slope = fabs(tn_dot(edges->directions[i], up));
        if (slope < TN_EXACT_MISS) return i;
        if (first < 0 && tn_passes(pair, MOST_SLOPE - slope)) first = i;
    }
    return first;
}

/* The least tilt makes one end of a level edge the deepest, and another edge there may then be chosen. */
static bool has_rival(const tn_shape *mesh, tn_feature edge, tn_vec3 up) {
    if (!tn_is_marginal(tn_dot(tn_direction(mesh, edge), up))) return false;
    tn_flats edges;
    for (int end = 0; end < 2; end++) {
        tn_edges_at(&edges, mesh, tn_clip_corner(mesh, edge, end));
        for (int i = 0; i < edges.count; i++)
            if (edges.features[i].to != (end ? edge.from : edge.to) &&
                fabs(tn_dot(edges.directions[i], up)) < MOST_SLOPE)
                return true;
    }
    return false;
}

/* An edge of the geom on `side`, and the face of the other that is nearest to being across the normal. */
static bool choose_edge(tn_point_source *source, tn_pair *pair, const tn_deepest *deepest,
                        const tn_flats *faces, int side) {
    const tn_vec3 outward = tn_scale(tn_outward(side), deepest->witness.normal);
    tn_flats edges;
    edges.count = -1; /* They are listed once a face needs them. */
    double least = INFINITY;
    for (int i = 0; i < faces->count; i++) {
        if (!tn_passes(pair, -tn_dot(faces->directions[i], outward) - LEAST_COSINE)) continue;
        if (edges.count < 0) tn_edges_at(&edges, &pair->shape[side], deepest->source.feature[side]);
        const int edge = level_edge(pair, &edges, faces->directions[i]);
        const double angle = misfit(faces->directions[i], outward);
        if (edge < 0 || !tn_passes(pair, least - angle)) continue;
        least = angle;
        if (pair->shape[side].hull)
            pair->on_kink |= has_rival(&pair->shape[side], edges.features[edge], faces->directions[i]);
        source->feature[side] = edges.features[edge];
        source->feature[!side] = faces->features[i];
    }
    source->solved.clip.reference = !side;
    return least < INFINITY;
}

static inline tn_vec3 outline_corner(const void *corners, int index) {
    const tn_clip *clip = corners;
    return clip->nodes[clip->outline[index]];
}

/* A node p at the height h has its foot x in the reference's plane. Along the normal n, the distance is
 * d = h n . up, and the point is x + n d / 2. */
static void add_node(tn_pair *pair, const tn_clip *clip, const tn_point_source *source, int node) {
    const double height = tn_clip_height(clip, node), distance = height * tn_dot(clip->normal, clip->up);
    const tn_vec3 foot = tn_add_scaled(clip->nodes[node], -height - clip->subject->radius, clip->up);
    tn_point_source *added =
        tn_pair_add_placed(pair, TN_CLIP_NODE, tn_add_scaled(foot, distance / 2, clip->normal),
                           tn_scale(tn_outward(source->solved.clip.reference), clip->normal), distance);
    *added = *source;
    added->solved.clip.node = node;
}

/* False if no part of the overlap is within the margin. */
static bool add_overlap(tn_pair *pair, const tn_point_source *source) {
    tn_clip clip;
    tn_clip_run(&clip, pair->shape, source);
    int kept = 0;
    for (int i = 0; i < clip.count; i++)
        if (tn_passes(pair, pair->margin - tn_clip_height(&clip, clip.outline[i])))
            clip.outline[kept++] = clip.outline[i];
    clip.count = kept;
    pair->on_kink |= clip.on_kink;
    if (kept > 4) {
        const double least_gain = tn_has_rims(clip.reference) ? -AREA_TIE : AREA_TIE;
        const tn_quad quad = tn_swept_quad(&(tn_polygon_view){&clip, outline_corner, kept, least_gain});
        /* The ties within one face hold in every pose. */
        pair->on_kink |= quad.met_tie && !tn_clip_is_one_face(&clip);
        for (int i = 0; i < 4; i++) add_node(pair, &clip, source, clip.outline[quad.index[i]]);
    } else {
        for (int i = 0; i < kept; i++) add_node(pair, &clip, source, clip.outline[i]);
    }
    return kept > 0;
}

/* Where many points are equally deep, the search may have named any of them, or none of a cylinder's. Faces
 * that it only borders on then look sideways, and are left out. */
static void list_faces(tn_flats *faces, const tn_shape *shape, const tn_deepest *deepest, int side) {
    const tn_vec3 outward = tn_scale(tn_outward(side), deepest->witness.normal);
    const bool is_unnamed = deepest->source.pairing == TN_FROZEN && tn_has_rims(shape);
    tn_faces_at(faces, shape,
                is_unnamed ? tn_support_feature(shape, outward) : deepest->source.feature[side]);
    if (!deepest->source.on_kink) return;
    int kept = 0;
    for (int i = 0; i < faces->count; i++) {
        if (tn_dot(faces->directions[i], outward) < M_SQRT1_2) continue;
        faces->features[kept] = faces->features[i];
        faces->directions[kept++] = faces->directions[i];
    }
    faces->count = kept;
}

/* Whether a face or edge lies so flat on the other's face that it matters not which of its points is deepest.
 */
static bool lies_flat(const tn_shape shapes[2], const tn_point_source *source) {
    const double cosine = fabs(
        tn_dot(tn_direction(&shapes[0], source->feature[0]), tn_direction(&shapes[1], source->feature[1])));
    return cosine > TN_FLAT_COSINE || 1 - cosine * cosine / 2 > TN_FLAT_COSINE;
}

bool tn_add_flat_points(tn_pair *pair, const tn_deepest *deepest) {
    tn_flats faces[2];
    for (int side = 0; side < 2; side++) list_faces(&faces[side], &pair->shape[side], deepest, side);
    tn_point_source source = {.pairing = TN_CLIP_NODE};
    if (!choose_faces(&source, pair, faces) && !choose_edge(&source, pair, deepest, &faces[1], 0) &&
        !choose_edge(&source, pair, deepest, &faces[0], 1))
        return false;
    /* A hull's choice of polygon follows the deepest point's feature. */
    if (deepest->source.on_kink && (pair->shape[0].hull || pair->shape[1].hull))
        pair->on_kink |= !lies_flat(pair->shape, &source);
    return add_overlap(pair, &source);
}

/* Of all the points at which parallel shafts are equally deep, take the one at which MuJoCo's search ends. */
static void settle_parallel_shafts(tn_deepest *deepest, const tn_shape shapes[2]) {
    if (tn_norm(tn_cross(shapes[0].pose->rot.axis[2], shapes[1].pose->rot.axis[2])) > TN_EXACT_MISS) return;
    tn_deepest tie = {.source = {.feature = {tn_shaft(&shapes[0]), tn_shaft(&shapes[1])},
                                 .pairing = TN_PARALLEL_SHAFTS,
                                 .on_kink = true}};
    tn_witness_find(&tie.witness, shapes, &tie.source);
    if (fabs(tie.witness.along[0]) < shapes[0].half[2] &&
        tn_dot(tie.witness.normal, deepest->witness.normal) > TN_FLAT_COSINE)
        *deepest = tie;
}

void tn_convex_points(tn_pair *pair, const tn_deepest *deepest) {
    if (pair->one_point || tn_is_round(&pair->shape[0]) || tn_is_round(&pair->shape[1]) ||
        !tn_add_flat_points(pair, deepest))
        tn_pair_append(pair, &deepest->source, &deepest->witness, 1);
}

void tn_search_convex(tn_pair *pair) {
    tn_deepest deepest;
    if (!tn_deepest_find(&deepest, pair) ||
        !tn_passes(pair, pair->margin - tn_witness_distance(&deepest.witness)))
        return;
    if (tn_has_shaft(&pair->shape[0]) && tn_has_shaft(&pair->shape[1]))
        settle_parallel_shafts(&deepest, pair->shape);
    tn_convex_points(pair, &deepest);
}
