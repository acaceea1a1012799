/* How much of a stand-in's point is a contact of the whole height field. Each weight is a product of fades,
 * so the force stays continuous. Their arguments are in units of TN_SEAM_WIDTH, and vectors are in the
 * field's frame.
 */
#ifndef TN_COLLISION_TERRAIN_WEIGHT_H
#define TN_COLLISION_TERRAIN_WEIGHT_H

#include "collision/coulomb/share.h"
#include "collision/terrain/stand_in.h"

/* A ridge is gone once its flanks fall by this many widths over the solid's size, and whole a quarter more.
 */
#define TN_LEAST_FALL 0.05
/* Unless the solid is a sphere, its normal may lean past a flank's by one more width, and by this many times
 * the depth, over its size. A face that lies on a flank then keeps its points at the ridge. */
#define TN_LEAN_PER_DEPTH 4.0

/* A point, as the field sees it. */
typedef struct {
    tn_vec3 place; /* Where the step meets the part. */
    tn_vec3 normal;
    double sunk; /* How deep the solid's core lies in the part; 0 if it is outside. */
    double size; /* Of the solid. */
    bool is_sphere;
} tn_footprint;

/* A triangle has a fade for the diagonal of its cell, and for each side that the cell shares with another. In
 * plan, each is a line with the triangle on its left. The weights of all triangles then sum to 1 at any
 * place. */
enum { TN_MOST_BORDERS = 5 };

typedef struct {
    tn_node from, to;
} tn_plan_line;

int tn_borders_of(tn_plan_line lines[TN_MOST_BORDERS], const tn_terrain *terrain, tn_facet facet);
/* The unit normal of a line, to its left. */
static inline tn_vec3 tn_left_of(tn_vec3 chord) {
    return tn_unit((tn_vec3){-chord.y, chord.x, 0});
}
double tn_by_border(const tn_terrain *terrain, tn_plan_line line, const tn_footprint *at);

/* The normal must lead away from every direction u in which the surface leaves a ridge: -size n . u > 0. */
static inline double tn_fall_along(const tn_footprint *at, tn_vec3 direction) {
    return -at->size * tn_dot(at->normal, direction) / TN_SEAM_WIDTH;
}
static inline double tn_lean_allowed(const tn_footprint *at) {
    return at->is_sphere ? 0 : 1 + TN_LEAN_PER_DEPTH * at->sunk / TN_SEAM_WIDTH;
}
static inline double tn_by_flank(const tn_footprint *at, tn_vec3 flank) {
    return 0.5 + tn_lean_allowed(at) + tn_fall_along(at, flank);
}
static inline double tn_by_sharpness(const tn_footprint *at, const tn_ridge *ridge) {
    return 4 * (tn_fall_along(at, tn_add(ridge->flanks[0], ridge->flanks[1])) - TN_LEAST_FALL);
}

/* Within a width of an end of a ridge of the top, the other edges there count too: 1 - (1 - fade(inset)) (1 -
 * cone). */
typedef struct {
    double inset, cone, weight;
    int count;
    tn_node others[TN_NODE_EDGES];
    tn_vec3 chords[TN_NODE_EDGES];
    double arguments[TN_NODE_EDGES]; /* The cone is the product of their fades. */
} tn_ridge_end;

void tn_ridge_end_weigh(tn_ridge_end *weighed, const tn_terrain *terrain, const tn_ridge *ridge, int end,
                        const tn_footprint *at);

/* A core that has sunk into the field leaves by the nearest way. So the point of a triangle or a side counts
 * only where it is further within each other side than it has sunk, */
static inline bool tn_is_bounded_by(const tn_terrain_part *part, int side) {
    return part->kind == TN_PART_SIDE ? side != part->index : side != TN_BOTTOM_SIDE;
}
static inline double tn_by_side(const tn_terrain *terrain, int side, const tn_footprint *at) {
    return 0.5 + (terrain->size[tn_side_size(side)] - tn_dot(tn_side_normal(side), at->place) - at->sunk) /
                     TN_SEAM_WIDTH;
}
/* and that of a side only where it is further under the top. */
double tn_by_cover(const tn_terrain *terrain, const tn_footprint *at);

double tn_part_weight(const tn_terrain *terrain, const tn_terrain_part *part, const tn_footprint *at);

#endif
