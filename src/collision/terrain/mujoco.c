/* MuJoCo's points on a height field: each prism meets the solid as a mesh would. A prism's walls are mostly
 * no part of the surface, so a deepest point that lies on one is moved to the top or the bottom, or is
 * dropped. */
#include "collision/distance/distance.h"
#include "collision/mujoco/convex.h"
#include "collision/terrain/prism.h"
#include "collision/terrain/search.h"
#include "shapes/support.h"

enum { MOST_POINTS = 50 };
/* Normals within this cosine are alike. One leans away from a wall from this sine on. */
static const double ALIKE_COSINE = 0.99999, LEAST_LEAN = 1e-9;
/* A seam is a ridge from the first of these sines on, and a sharp one from the second. */
static const double RIDGE_SINE = 1e-5, SHARP_SINE = 1.745e-3;
/* A point lies on a wall within the first of these lengths, in metres. The tests for moving it allow the
 * second. */
static const double ON_WALL = 1e-9, TOLERANCE = 1e-5;
/* The solid may reach this many times as deep below a face's plane as it overlaps the prism. */
static const double MOST_DEPTH_RATIO = 7;
/* Points count as one within this part of the solid's bounding radius, and this cosine. */
static const double SAME_POINT = 1e-3, SAME_COSINE = 0.99;
/* Distances that differ by fewer metres than this are equal. */
static const double ROUNDING = 1e-12;

/* A prism and its deepest point. Vectors are in the prism's frame. */
typedef struct {
    tn_terrain_search *search;
    tn_terrain_part part;
    tn_prism *prism;
    tn_pair found;
    tn_deepest deepest;
    tn_vec3 point, normal;
} prism_hit;

/* How a wall hides a point on it. These are bits, since a point may lie on two. */
enum {
    PAST_RIDGE = 1,  /* Its normal lies beyond those of the triangles of a sharp ridge. */
    ON_FLAT = 2,     /* It leans over an edge between triangles in one plane. */
    ELSE_HIDDEN = 4, /* It is hidden in some other way. */
};

static double height_over(const tn_prism *prism, int face, tn_vec3 point) {
    const tn_vec3 anchor = prism->vertices[prism->corners[prism->faces[face].corners.first].vertex].pos;
    return tn_dot(prism->faces[face].normal, tn_sub(point, anchor));
}

/* The triangle behind the wall decides. The field's own sides hide nothing, and nor does a ridge if the
 * normal lies between those of its triangles. */
static unsigned judge_wall(const prism_hit *hit, int wall) {
    const tn_terrain *terrain = &hit->search->terrain;
    const tn_facet facet = {hit->part.node, hit->part.index};
    const tn_node from = tn_facet_node(facet, wall), to = tn_facet_node(facet, (wall + 1) % 3),
                  own = tn_facet_node(facet, (wall + 2) % 3),
                  behind = {from.row + to.row - own.row, from.column + to.column - own.column};
    if (!tn_terrain_has(terrain, behind)) return 0;
    const tn_vec3 start = tn_terrain_point(terrain, from),
                  edge = tn_unit(tn_sub(tn_terrain_point(terrain, to), start)),
                  onward = tn_unit(tn_part_across(tn_sub(tn_terrain_point(terrain, behind), start), edge));
    const double rise = tn_dot(hit->prism->faces[TN_PRISM_TOP].normal, onward);
    tn_pair *pair = hit->search->pair;
    if (tn_passes(pair, -RIDGE_SINE - rise)) {
        if (hit->normal.z > RIDGE_SINE && tn_passes(pair, -tn_dot(hit->normal, onward))) return 0;
        return rise < -SHARP_SINE ? PAST_RIDGE : ELSE_HIDDEN;
    }
    const bool is_flat = 1 - rise * rise > ALIKE_COSINE * ALIKE_COSINE;
    return is_flat && fabs(hit->normal.z) > RIDGE_SINE ? ON_FLAT : ELSE_HIDDEN;
}

/* Only the walls that the normal leans over can hide the point, and none hides a corner of the field. */
static unsigned judge_walls(const prism_hit *hit) {
    const double *size = hit->search->terrain.size;
    const tn_vec3 place = tn_add(hit->prism->origin, hit->point);
    if (tn_min(fabs(place.x) - size[TN_HALF_X], fabs(place.y) - size[TN_HALF_Y]) > -ON_WALL &&
        tn_min(place.x * hit->normal.x, place.y * hit->normal.y) >= 0)
        return 0;
    const tn_vec3 lean = tn_part_across(hit->normal, hit->prism->faces[TN_PRISM_TOP].normal);
    unsigned verdict = 0;
    for (int wall = 0; wall < 3; wall++)
        if (height_over(hit->prism, wall, hit->point) > -ON_WALL &&
            tn_dot(lean, hit->prism->faces[wall].normal) > -LEAST_LEAN)
            verdict |= judge_wall(hit, wall);
    return verdict;
}

/* Where there is a point already, the deeper stays. */
static void add_point(prism_hit *hit, tn_contact_point point, int index) {
    tn_pair *pair = hit->search->pair;
    const double reach = SAME_POINT * hit->search->bounding_radius;
    tn_contact_point *place = pair->points;
    while (place < pair->points + pair->count &&
           !(tn_dot(place->normal, point.normal) >= SAME_COSINE &&
             tn_passes(pair, reach - tn_norm(tn_sub(place->pos, point.pos)))))
        place++;
    const bool is_new = place == pair->points + pair->count;
    if (is_new ? pair->count == MOST_POINTS : !(point.distance < place->distance - ROUNDING)) return;
    tn_part_adopt(&point, hit->search, &hit->part, &hit->found, index);
    *place = point;
    pair->count += is_new;
}

static void add_found(prism_hit *hit) {
    for (int i = 0; i < hit->found.count; i++) {
        tn_contact_point point = hit->found.points[i];
        point.source.solved.part.moved_to = 0;
        if (point.distance <= hit->found.margin) add_point(hit, point, i);
    }
}

/* Add the overlap of a face of the prism with a face or an edge at the solid's lowest point over it, if one
 * lies flat on it. */
static bool lay_flat(prism_hit *hit, int face) {
    if (hit->found.one_point || tn_is_round(&hit->found.shape[1])) return false;
    tn_deepest lowest;
    tn_lowest_over_face(&lowest, hit->found.shape, 0, tn_hull_feature(TN_HULL_FACE, face, 0));
    if (!tn_add_flat_points(&hit->found, &lowest)) return false;
    add_found(hit);
    return true;
}

static double overlap_of(const prism_hit *hit) {
    return hit->part.margin - tn_witness_distance(&hit->deepest.witness);
}

/* Whether a point of a face's plane lies in the face, for a solid whose lowest point is at that distance. */
static bool may_move_to(const prism_hit *hit, tn_vec3 foot, double lowest) {
    tn_pair *pair = hit->search->pair;
    double beyond = -INFINITY;
    for (int wall = 0; wall < 3; wall++) beyond = tn_max(beyond, height_over(hit->prism, wall, foot));
    return tn_passes(pair, TOLERANCE - beyond) &&
           tn_passes(pair, MOST_DEPTH_RATIO * overlap_of(hit) + TOLERANCE + lowest);
}

/* The first choice is the solid's lowest point over the top. */
static bool move_to_lowest(prism_hit *hit) {
    tn_deepest lowest;
    tn_lowest_over_face(&lowest, hit->found.shape, 0, tn_hull_feature(TN_HULL_FACE, TN_PRISM_TOP, 0));
    if (!may_move_to(hit, tn_to_local(&hit->prism->pose, lowest.witness.point[0]),
                     tn_witness_distance(&lowest.witness)))
        return false;
    tn_convex_points(&hit->found, &lowest);
    add_found(hit);
    return true;
}

/* Both geoms are swollen by half the margin m. The solid's deepest point w then keeps its place, and meets
 * the face of normal f and anchor a: distance = f . (w - a) + m / 2, and pos = w + f (m - distance) / 2. It
 * must lie in the half of the solid that is towards that face. */
static void move_to_face(prism_hit *hit) {
    const tn_prism *prism = hit->prism;
    const tn_shape *solid = &hit->found.shape[1];
    tn_pair *pair = hit->search->pair;
    const double margin = hit->part.margin;
    const tn_vec3 tip = tn_add_scaled(hit->point, margin / 2 - overlap_of(hit), hit->normal);
    const int face =
        tn_passes(pair, height_over(prism, TN_PRISM_TOP, tip) - height_over(prism, TN_PRISM_BOTTOM, tip))
            ? TN_PRISM_TOP
            : TN_PRISM_BOTTOM;
    const tn_vec3 up = prism->faces[face].normal, normal = tn_apply(&prism->pose.rot, up);
    const double height = height_over(prism, face, tip), distance = height + margin / 2,
                 centre_height = height_over(prism, face, tn_to_local(&prism->pose, solid->pose->pos)),
                 lowest = centre_height - tn_extent_along(solid, tn_scale(-1, normal)) - solid->radius;
    if (!(distance <= pair->margin) || !tn_passes(pair, centre_height - height + margin + TOLERANCE) ||
        !may_move_to(hit, tn_add_scaled(tip, -height, up), lowest) || lay_flat(hit, face))
        return;
    tn_pair_append(&hit->found, &hit->deepest.source, &hit->deepest.witness, 1);
    tn_contact_point moved = hit->found.points[0];
    moved.pos = tn_to_world(&prism->pose, tn_add_scaled(tip, (margin - distance) / 2, up));
    moved.normal = normal;
    moved.distance = moved.gap = distance;
    moved.source.solved.part.moved_to = face;
    add_point(hit, moved, 0);
}

static bool find_deepest(prism_hit *hit) {
    const tn_shape *shapes = hit->found.shape;
    if (shapes[1].type == TN_SPHERE && tn_prism_top_meets_sphere(&hit->deepest, hit->prism, shapes))
        return true;
    tn_prism_outline(hit->prism);
    return tn_deepest_find(&hit->deepest, &hit->found);
}

static void meet_prism(prism_hit *hit) {
    const tn_witness *witness = &hit->deepest.witness;
    const tn_prism *prism = hit->prism;
    if (!find_deepest(hit) || !(tn_witness_distance(witness) <= hit->found.margin)) return;
    hit->point = tn_to_local(&prism->pose, witness->point[0]);
    hit->normal = tn_apply_transposed(&prism->pose.rot, witness->normal);
    const unsigned verdict = judge_walls(hit);
    const double cosine = tn_max(tn_dot(hit->normal, prism->faces[TN_PRISM_TOP].normal), -hit->normal.z);
    tn_pair *pair = hit->search->pair;
    if (!verdict || (!(verdict & PAST_RIDGE) && tn_passes(pair, cosine - ALIKE_COSINE))) {
        tn_convex_points(&hit->found, &hit->deepest);
        add_found(hit);
        return;
    }
    if (!move_to_lowest(hit) && !(verdict & ON_FLAT)) move_to_face(hit);
}

/* Whether a plane keeps the solid beyond the margin. It is in the field's frame, as the solid's centre is. */
static bool keeps_away(const tn_pair *pair, tn_vec3 centre, tn_vec3 anchor, tn_vec3 outward) {
    const tn_shape *solid = &pair->shape[1];
    const double gap = tn_dot(outward, tn_sub(centre, anchor)) - solid->radius - pair->margin;
    return gap > 0 &&
           (solid->type == TN_SPHERE ||
            gap > tn_extent_along(solid, tn_apply(&pair->shape[0].pose->rot, tn_scale(-1, outward))));
}

void tn_search_prisms(tn_terrain_search *search) {
    const tn_pose *field = search->pair->shape[0].pose;
    const double *spacing = search->terrain.spacing;
    const tn_vec3 centre = tn_to_local(field, search->pair->shape[1].pose->pos),
                  diagonal_wall = tn_unit((tn_vec3){spacing[1], -spacing[0], 0});
    tn_prism prism;
    tn_contact_point points[TN_MAX_MANIFOLD_POINTS];
    prism_hit hit;
    hit.search = search;
    hit.prism = NULL;
    TN_EACH_NODE(cell, search->cells)
        for (int half = 0; half < 2 && search->pair->count < MOST_POINTS; half++) {
            const tn_facet facet = {cell, half};
            tn_vec3 top[3];
            tn_facet_corners(top, &search->terrain, facet);
            if (!tn_reaches_down_to(search, top, 3) ||
                keeps_away(search->pair, centre, top[0], tn_scale(half ? -1 : 1, diagonal_wall)) ||
                keeps_away(search->pair, centre, top[0], tn_unit(tn_facet_area(top))))
                continue;
            if (!hit.prism) tn_prism_open(hit.prism = &prism);
            hit.part = (tn_terrain_part){TN_PART_PRISM, cell, half, -1, .margin = search->margin};
            tn_part_pair_open(&hit.found, search, tn_prism_place(&prism, &search->terrain, field, facet),
                              points);
            meet_prism(&hit);
        }
}
