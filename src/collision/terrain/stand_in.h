/* The convex shapes that stand in for the parts of a height field under the coulomb law: a plane for a
 * triangle or a side, and a capsule without thickness for a ridge. */
#ifndef TN_COLLISION_TERRAIN_STAND_IN_H
#define TN_COLLISION_TERRAIN_STAND_IN_H

#include "collision/terrain/search.h"

/* The six edges at a node run anticlockwise from x. Each node owns the first three. */
enum { TN_OWN_EDGES = 3, TN_NODE_EDGES = 6 };
/* Each corner of the field also owns two edges of the base: the one under it, and the next along the bottom.
 */
enum { TN_UPRIGHT_EDGE = TN_NODE_EDGES, TN_BOTTOM_EDGE };

/* Side k leads anticlockwise from corner k, which is the first sample for k = 0. The bottom counts as a
 * fifth. */
enum { TN_BOTTOM_SIDE = 4, TN_SIDES = 5 };

static inline tn_vec3 tn_side_normal(int side) {
    return (tn_vec3){(side == 1) - (side == 3), (side == 2) - (side == 0), -(side == TN_BOTTOM_SIDE)};
}
/* The entry of the size that says how far out it lies. */
static inline int tn_side_size(int side) {
    return side == TN_BOTTOM_SIDE ? TN_BASE_DEPTH : side % 2 ? TN_HALF_X : TN_HALF_Y;
}
static inline tn_node tn_field_corner(const tn_terrain *terrain, int corner) {
    return (tn_node){corner % 4 / 2 * (terrain->rows - 1), (corner + 1) % 4 / 2 * (terrain->columns - 1)};
}

static inline tn_node tn_neighbour(tn_node node, int direction) {
    static const int8_t ROWS[TN_NODE_EDGES] = {0, 1, 1, 0, -1, -1},
                        COLUMNS[TN_NODE_EDGES] = {1, 1, 0, -1, -1, 0};
    return (tn_node){node.row + ROWS[direction % TN_NODE_EDGES],
                     node.column + COLUMNS[direction % TN_NODE_EDGES]};
}

/* In the field's frame. */
typedef struct {
    tn_node ends[2];
    bool is_low[2]; /* That end lies under its node, at the bottom. */
    tn_vec3 start, direction;
    double length;
    tn_node
        beside[2]; /* The far corners of its two triangles. They are off the field if a flank is a side. */
    tn_vec3 offsets[2]; /* From the start to those, or along that side. */
    tn_vec3 flanks[2];  /* The unit vectors of their parts across the ridge. */
} tn_ridge;

tn_ridge tn_ridge_of(const tn_terrain *terrain, tn_node node, int edge);

/* The shape points to `pose`, which this sets. */
tn_shape tn_stand_in(tn_pose *pose, const tn_terrain *terrain, const tn_pose *field,
                     const tn_terrain_part *part);

#endif
