/* A height field as a surface of triangles, in its own frame. Rows run along x, from the lowest y up. The
 * diagonal of each cell joins its lowest row and column to its highest. Below lies a base with upright sides.
 */
#ifndef TN_SHAPES_TERRAIN_H
#define TN_SHAPES_TERRAIN_H

#include "math/vec3.h"

/* The entries of a height field's size. */
enum { TN_HALF_X, TN_HALF_Y, TN_ELEVATION_SCALE, TN_BASE_DEPTH, TN_TERRAIN_SIZES };

typedef struct {
    const double *elevations; /* [rows][columns] */
    const double *size;
    int rows, columns;
    double spacing[2];
} tn_terrain;

/* A sample, or the cell that has it as its lowest corner. */
typedef struct {
    int row, column;
} tn_node;

/* The two triangles of a cell: half 0 holds its corner of high y and low x. */
typedef struct {
    tn_node cell;
    int half;
} tn_facet;

/* From `low` to `high`, both included. */
typedef struct {
    tn_node low, high;
} tn_node_range;

/* Row by row. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `node` is declared */
#define TN_EACH_NODE(node, range)                                                                            \
    for (tn_node node = (range).low; node.row <= (range).high.row; node = tn_node_after(node, range))
/* NOLINTEND(bugprone-macro-parentheses) */
static inline tn_node tn_node_after(tn_node node, tn_node_range range) {
    return node.column < range.high.column ? (tn_node){node.row, node.column + 1}
                                           : (tn_node){node.row + 1, range.low.column};
}

static inline bool tn_terrain_has(const tn_terrain *terrain, tn_node node) {
    return node.row >= 0 && node.row < terrain->rows && node.column >= 0 && node.column < terrain->columns;
}
static inline int tn_node_index(const tn_terrain *terrain, tn_node node) {
    return node.row * terrain->columns + node.column;
}
static inline double tn_terrain_height(const tn_terrain *terrain, tn_node node) {
    return terrain->size[TN_ELEVATION_SCALE] * terrain->elevations[tn_node_index(terrain, node)];
}
static inline tn_vec3 tn_terrain_point(const tn_terrain *terrain, tn_node node) {
    return (tn_vec3){node.column * terrain->spacing[0] - terrain->size[TN_HALF_X],
                     node.row * terrain->spacing[1] - terrain->size[TN_HALF_Y],
                     tn_terrain_height(terrain, node)};
}

/* The corners run anticlockwise from above, and the first is the cell's lowest. */
static inline tn_node tn_facet_node(tn_facet facet, int corner) {
    const int along = corner == 1 || (corner == 2 && facet.half),
              up = corner == 2 || (corner == 1 && !facet.half);
    return (tn_node){facet.cell.row + up, facet.cell.column + along};
}
static inline void tn_facet_corners(tn_vec3 corners[3], const tn_terrain *terrain, tn_facet facet) {
    for (int k = 0; k < 3; k++) corners[k] = tn_terrain_point(terrain, tn_facet_node(facet, k));
}
/* Upward, and twice as long as the triangle's area. */
static inline tn_vec3 tn_facet_area(const tn_vec3 corners[3]) {
    return tn_cross(tn_sub(corners[1], corners[0]), tn_sub(corners[2], corners[0]));
}

/* The cells that a rectangle covers, or else the nearest. */
tn_node_range tn_terrain_cells(const tn_terrain *terrain, tn_vec3 low, tn_vec3 high);
/* The triangle that a point lies over or under, or else the nearest. */
tn_facet tn_terrain_facet_at(const tn_terrain *terrain, tn_vec3 point);

/* The closed surface: the top's triangles, two for each cell's length of side, and two for the bottom. Its
 * vertices are the samples, and then those of the bottom: under each sample of the rim, anticlockwise. */
int tn_terrain_vertex_count(const tn_terrain *terrain);
int tn_terrain_triangle_count(const tn_terrain *terrain);
void tn_terrain_surface(const tn_terrain *terrain, double *vertices, int *triangles);

#endif
