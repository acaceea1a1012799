/* The true triangles of a mesh, for rays, in a tree of bounding boxes. Like a hull it is one block of memory.
 */
#ifndef TN_SHAPES_TRIANGLE_TREE_H
#define TN_SHAPES_TRIANGLE_TREE_H

#include <stddef.h>

#include "shapes/ray.h"

/* Node i has the children 2 i + 1 and 2 i + 2, which share its triangles equally. The triangles follow the
 * nodes. Coordinates have single precision, as in MuJoCo. */
typedef struct {
    int triangle_count, node_count;
    struct tn_triangle_bounds {
        float low[3], high[3];
    } nodes[];
} tn_triangle_tree;

/* From corners[3 count], which index the vertices. Free it with free; NULL if memory runs out. */
tn_triangle_tree *tn_triangle_tree_build(const tn_vec3 *vertices, const int *corners, int count);
/* The size of its block, in doubles. */
size_t tn_triangle_tree_words(const tn_triangle_tree *tree);
/* Replace *hit if the ray crosses a triangle sooner. */
void tn_triangle_tree_cast(tn_ray_hit *hit, const tn_ray *ray, const tn_triangle_tree *tree);

#endif
