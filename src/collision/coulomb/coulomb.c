#include "collision/coulomb/coulomb.h"

#include "collision/coulomb/blend.h"
#include "collision/coulomb/sweep.h"
#include "collision/distance/distance.h"
#include "shapes/support.h"

/* An advance halves the way to a near miss, and all but ends that to a hit. */
enum { MOST_ADVANCES = 16 };
/* The second geom counts as the larger from this many times the first's size. Sizes in models are seldom in
 * this ratio, so a fit of sizes seldom crosses it. */
static const double LARGER_RATIO = 1.37;

/* Where two geoms are nearest, as far as the tiles around them let that be. */
typedef struct {
    tn_deepest deepest;
    tn_seam seam;
} encounter;

/* False if the geoms are beyond the margin. */
static bool meet(encounter *at, tn_pair *pair, const int geoms[2], const tn_tiling *tiling) {
    if (!tn_distance_find(&at->deepest, pair)) return false;
    tn_seam_find(&at->seam, tiling, geoms, pair);
    if (at->seam.side < 0) return true;
    if (at->seam.over_surface) {
        at->deepest = at->seam.lowest;
        pair->on_kink = false;
        return true;
    }
    /* The seam needs a point that lies on both. */
    return tn_deepest_settle(&at->deepest, pair);
}

static int larger_side(const tn_shape shapes[2]) {
    return tn_shape_size(&shapes[1]) > LARGER_RATIO * tn_shape_size(&shapes[0]);
}

/* A geom that comes straight on meets the same features at any time. */
static bool comes_straight(const tn_travel *const travel[2], tn_vec3 normal) {
    const tn_vec3 sideways = tn_cross(normal, tn_sub(travel[0]->shift, travel[1]->shift));
    return tn_is_marginal(tn_norm(sideways) + tn_norm(travel[0]->turn) + tn_norm(travel[1]->turn));
}

/* Leaves the pair's shapes in `now`. False if they have left the margin. */
static bool advance(encounter *at, tn_moment *now, tn_pair *pair, const tn_sweep *sweep, const int geoms[2],
                    const tn_tiling *tiling) {
    tn_sweep_record *record = &pair->sweep;
    bool on_kink = false;
    for (record->first_advance = pair->sources->count; record->advance_count < MOST_ADVANCES;
         record->advance_count++) {
        const tn_vec3 normal = at->deepest.witness.normal;
        const double gap = tn_witness_distance(&at->deepest.witness);
        const double part =
            gap > 2 * TN_SWEEP_GAP
                ? tn_sweep_advance(record->advance_count, gap, tn_sweep_end_gap(sweep, record->time, normal))
                : 0;
        if (!(part > 0)) break;
        on_kink |= (at->deepest.source.on_kink || tn_sweep_end_is_tied(sweep, record->time, normal)) &&
                   !comes_straight(sweep->travel, normal);
        tn_pair_keep_source(pair, record->time, &at->deepest.source);
        record->time += (1 - record->time) * part;
        tn_sweep_moment(now, sweep, record->time);
        for (int side = 0; side < 2; side++) pair->shape[side] = now->shapes[side];
        pair->on_kink = false;
        if (!meet(at, pair, geoms, tiling)) return false;
    }
    pair->on_kink |= on_kink;
    return true;
}

static void search_solids(tn_pair *pair, const int geoms[2], const tn_travel *const *travel,
                          const tn_tiling *tiling) {
    encounter at;
    if (!meet(&at, pair, geoms, tiling)) return;
    pair->nearest_way = at.deepest.witness.normal;
    pair->is_within_margin = true;
    const tn_shape start[2] = {pair->shape[0], pair->shape[1]};
    const bool apart = travel && tn_witness_distance(&at.deepest.witness) > 0,
               solid = start[0].type != TN_PLANE;
    if (apart && solid) pair->sweep.carrier = (short)(at.seam.side >= 0 ? at.seam.side : larger_side(start));
    tn_sweep sweep;
    if (apart) tn_sweep_open(&sweep, start, travel, pair->sweep.carrier);
    tn_moment now;
    bool is_near = true;
    if (apart && solid && tn_witness_distance(&at.deepest.witness) > 2 * TN_SWEEP_GAP) {
        tn_sweep_find_end(&sweep);
        is_near = advance(&at, &now, pair, &sweep, geoms, tiling);
    }
    if (is_near) tn_blend_manifold(pair, &at.deepest, &at.seam);
    for (int side = 0; side < 2; side++) pair->shape[side] = start[side];
    if (apart && pair->count)
        tn_sweep_carry_back(pair, &sweep, tn_witness_distance(&at.deepest.witness),
                            at.deepest.witness.normal);
}

/* On a plane these solids' points never come or go, so they need no blending. */
static bool search_on_plane(tn_pair *pair) {
    switch (pair->shape[1].type) {
    case TN_SPHERE: tn_search_plane_sphere(pair); return true;
    case TN_CAPSULE: tn_search_plane_capsule(pair); return true;
    case TN_BOX: tn_search_plane_box(pair); return true;
    default:
        if (tn_is_round(&pair->shape[1])) tn_search_plane_convex(pair);
        return tn_is_round(&pair->shape[1]);
    }
}

void tn_sweep_over_plane(tn_pair *pair, const tn_travel *const *travel) {
    if (!travel || pair->count == 0) return;
    const tn_contact_point *lowest = pair->points;
    for (int i = 1; i < pair->count; i++)
        if (pair->points[i].distance < lowest->distance) lowest = &pair->points[i];
    if (lowest->distance <= 0) return;
    pair->deepest = lowest->source;
    tn_sweep sweep;
    tn_sweep_open(&sweep, pair->shape, travel, 0);
    tn_sweep_carry_back(pair, &sweep, lowest->distance, lowest->normal);
}

void tn_search_coulomb(tn_pair *pair, const int geoms[2], const tn_travel *const *travel,
                       const tn_tiling *tiling) {
    if (pair->shape[0].type == TN_PLANE && search_on_plane(pair))
        tn_sweep_over_plane(pair, travel);
    else
        search_solids(pair, geoms, travel, tiling);
}

/* As a cube is, whose sizes can change one by one. */
static bool is_thinnest_twice(const tn_shape *shape) {
    const int axis = tn_thinnest_axis(shape);
    const double next = tn_has_shaft(shape)
                            ? shape->half[axis == 2 ? 0 : 2]
                            : tn_min(shape->half[(axis + 1) % 3], shape->half[(axis + 2) % 3]);
    return shape->radius == 0 && !shape->hull && tn_is_marginal(next - shape->half[axis]);
}

bool tn_search_inner_sphere(tn_pair *pair, const int geoms[2], const tn_travel *const *travel) {
    if (pair->shape[0].type == TN_PLANE || !pair->is_within_margin) return false;
    const int side =
        travel[0]->can_move != travel[1]->can_move ? travel[1]->can_move : !larger_side(pair->shape);
    const tn_shape whole = pair->shape[side];
    pair->shape[side] = tn_inner_sphere_of(&pair->shape[side]);
    if (tn_separation(pair->shape, pair->nearest_way) > pair->margin) return false;
    tn_pair_clear(pair);
    pair->is_inner[side] = true;
    search_solids(pair, geoms, travel, &(tn_tiling){0});
    pair->on_kink |= is_thinnest_twice(&whole);
    /* A centre that is inside already is left to the soft contacts, which are easier to solve. */
    return pair->count > 0 && pair->points->gap > -pair->shape[side].radius;
}
