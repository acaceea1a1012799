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
/* The slope by which a direction leans from a face's normal, to find how the solid rises towards its middle.
 */
static const double PROBE_SLOPE = 0.25;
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

static bool is_on(const prism_hit *hit, int face) {
    return height_over(hit->prism, face, hit->point) > -ON_WALL;
}

/* The triangle behind the wall decides. The field's own sides hide nothing, and nor does a ridge if the
 * normal lies between those of its triangles. All the seams of the bottom are flat. */
static unsigned judge_wall(const prism_hit *hit, int wall) {
    const tn_terrain *terrain = &hit->search->terrain;
    const tn_facet facet = {hit->part.node, hit->part.index};
    const tn_node from = tn_facet_node(facet, wall), to = tn_facet_node(facet, (wall + 1) % 3),
                  own = tn_facet_node(facet, (wall + 2) % 3),
                  behind = {from.row + to.row - own.row, from.column + to.column - own.column};
    if (!tn_terrain_has(terrain, behind)) return 0;
    if (hit->normal.z < -RIDGE_SINE && is_on(hit, TN_PRISM_BOTTOM)) return ON_FLAT;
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
    const int face = is_on(hit, TN_PRISM_BOTTOM) ? TN_PRISM_BOTTOM : TN_PRISM_TOP;
    const tn_vec3 lean = tn_part_across(hit->normal, hit->prism->faces[face].normal);
    unsigned verdict = 0;
    for (int wall = 0; wall < 3; wall++)
        if (is_on(hit, wall) && tn_dot(lean, hit->prism->faces[wall].normal) > -LEAST_LEAN)
            verdict |= judge_wall(hit, wall);
    return verdict;
}

/* Whether the point lies on a side of the field, with its normal pointing out of that. */
static bool leaves_field(const prism_hit *hit) {
    const tn_vec3 place = tn_add(hit->prism->origin, hit->point);
    const double *size = hit->search->terrain.size;
    return (fabs(place.x) - size[TN_HALF_X] > -ON_WALL && tn_sign_of(place.x) * hit->normal.x > LEAST_LEAN) ||
           (fabs(place.y) - size[TN_HALF_Y] > -ON_WALL && tn_sign_of(place.y) * hit->normal.y > LEAST_LEAN);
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

/* Whether a point of a face's plane lies in the face. */
static bool lies_within(const prism_hit *hit, tn_vec3 foot) {
    double beyond = -INFINITY;
    for (int wall = 0; wall < 3; wall++) beyond = tn_max(beyond, height_over(hit->prism, wall, foot));
    return tn_passes(hit->search->pair, TOLERANCE - beyond);
}

/* The first choice is the solid's lowest point over the face. */
static bool move_to_lowest(prism_hit *hit, int face) {
    tn_deepest lowest;
    tn_lowest_over_face(&lowest, hit->found.shape, 0, tn_hull_feature(TN_HULL_FACE, face, 0));
    if (!lies_within(hit, tn_to_local(&hit->prism->pose, lowest.witness.point[0]))) return false;
    tn_convex_points(&hit->found, &lowest);
    add_found(hit);
    return true;
}

/* Add a point on a face, in place of the last that was found. Its foot on that face is in the world's frame.
 */
static void add_moved(prism_hit *hit, int face, tn_vec3 foot, double distance) {
    const int index = hit->found.count - 1;
    tn_contact_point moved = hit->found.points[index];
    moved.normal = tn_apply(&hit->prism->pose.rot, hit->prism->faces[face].normal);
    moved.pos = tn_add_scaled(foot, distance / 2, moved.normal);
    moved.distance = moved.gap = distance;
    moved.source.solved.part.moved_to = face;
    add_point(hit, moved, index);
}

/* The swollen solid's farthest point along a unit direction. */
static tn_vec3 farthest_along(const prism_hit *hit, tn_vec3 direction) {
    const tn_shape *solid = &hit->found.shape[1];
    hit->search->pair->on_kink |=
        tn_is_marginal(tn_cone_room(solid, tn_support_feature(solid, direction), direction));
    return tn_add_scaled(tn_support_of(solid, direction).pos, solid->radius + hit->part.margin / 2,
                         direction);
}

/* The last choice is the face's middle c. The solid's underside is taken to be a chord, from its lowest point
 * v0 to its farthest v1 along a direction that leans towards c. With u the part of c - v0 across the normal
 * f, the chord passes c at t = u . u / u . (v1 - v0), and distance = f . (v0 + t (v1 - v0) - c) + m / 2. */
static void move_to_middle(prism_hit *hit, int face) {
    const tn_prism *prism = hit->prism;
    const tn_hull_vertex *corners = prism->vertices + (face == TN_PRISM_TOP ? 0 : 3);
    const tn_vec3 middle = tn_to_world(
                      &prism->pose,
                      tn_scale(1.0 / 3, tn_add(corners[0].pos, tn_add(corners[1].pos, corners[2].pos)))),
                  down = tn_scale(-1, tn_apply(&prism->pose.rot, prism->faces[face].normal)),
                  lowest = farthest_along(hit, down), aside = tn_part_across(tn_sub(middle, lowest), down);
    const double way = tn_norm(aside);
    if (!(way > ROUNDING)) return;
    const tn_vec3 leaning = tn_unit(tn_add_scaled(down, PROBE_SLOPE / way, aside)),
                  onward = farthest_along(hit, leaning), chord = tn_sub(onward, lowest);
    const double reach = tn_dot(aside, chord) / way;
    if (!tn_passes(hit->search->pair, reach - way)) return;
    const double distance =
        tn_dot(down, tn_sub(middle, tn_add_scaled(lowest, way / reach, chord))) + hit->part.margin / 2;
    if (!tn_passes(hit->search->pair, hit->part.margin - distance) || lay_flat(hit, face)) return;
    /* The adjoint finds the chord's ends, and their directions, as the part's two points. */
    for (int end = 0; end < 2; end++) {
        tn_pair_append(&hit->found, &hit->deepest.source, &hit->deepest.witness, 1);
        hit->found.points[end].pos = end ? onward : lowest;
        hit->found.points[end].normal = end ? leaning : down;
    }
    add_moved(hit, face, middle, distance);
}

/* The second choice is the solid's deepest point w, which must lie in the half of the solid that is towards
 * the face. Both geoms are swollen by half the margin m. Then w keeps its place, and meets the face of normal
 * f and anchor a: distance = f . (w - a) + m / 2, and pos = w + f (m - distance) / 2. */
static void move_to_face(prism_hit *hit, int face, tn_vec3 centre) {
    const tn_prism *prism = hit->prism;
    const tn_shape *solid = &hit->found.shape[1];
    tn_pair *pair = hit->search->pair;
    const double margin = hit->part.margin;
    const tn_vec3 tip = tn_add_scaled(hit->point, margin / 2 - overlap_of(hit), hit->normal),
                  up = prism->faces[face].normal, normal = tn_apply(&prism->pose.rot, up);
    const double height = height_over(prism, face, tip), distance = height + margin / 2,
                 centre_height = height_over(prism, face, centre),
                 lowest = centre_height - tn_extent_along(solid, tn_scale(-1, normal)) - solid->radius;
    if (!tn_passes(pair, MOST_DEPTH_RATIO * overlap_of(hit) + TOLERANCE + lowest) ||
        !tn_passes(pair, centre_height - height + margin + TOLERANCE))
        return;
    const tn_vec3 foot = tn_add_scaled(tip, -height, up);
    if (!lies_within(hit, foot)) {
        move_to_middle(hit, face);
    } else if (distance <= pair->margin && !lay_flat(hit, face)) {
        tn_pair_append(&hit->found, &hit->deepest.source, &hit->deepest.witness, 1);
        add_moved(hit, face, tn_to_world(&prism->pose, foot), distance);
    }
}

/* A hidden point moves to the top or the bottom, whichever the solid's centre is further beyond. */
static void move_hidden(prism_hit *hit, unsigned verdict) {
    const tn_vec3 centre = tn_to_local(&hit->prism->pose, hit->found.shape[1].pose->pos);
    const double over_top = height_over(hit->prism, TN_PRISM_TOP, centre),
                 under_bottom = height_over(hit->prism, TN_PRISM_BOTTOM, centre);
    const int face = tn_passes(hit->search->pair, over_top - under_bottom) ? TN_PRISM_TOP : TN_PRISM_BOTTOM;
    if (!move_to_lowest(hit, face) && !(verdict & ON_FLAT) && !leaves_field(hit))
        move_to_face(hit, face, centre);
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
    move_hidden(hit, verdict);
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
