/* The upright prism between a triangle of a height field and the bottom of its base, as a convex hull. */
#ifndef TN_COLLISION_TERRAIN_PRISM_H
#define TN_COLLISION_TERRAIN_PRISM_H

#include "collision/distance/deepest.h"
#include "shapes/terrain.h"

/* Vertex k is corner k of the triangle, and vertex 3 + k lies under it. Face k is the wall from corner k to
 * the next. */
enum { TN_PRISM_TOP = 3, TN_PRISM_BOTTOM = 4 };

typedef struct {
    tn_hull hull;
    tn_hull_vertex vertices[6];
    tn_hull_face faces[5];
    tn_hull_corner corners[18];
    int links[36];
    tn_vec3 origin; /* In the field's frame, whose axes it shares. */
    tn_pose pose;
} tn_prism;

/* Set what all prisms have in common. */
void tn_prism_open(tn_prism *prism);
/* Make it that of a triangle. The shape points into it. */
tn_shape tn_prism_place(tn_prism *prism, const tn_terrain *terrain, const tn_pose *field, tn_facet facet);
/* Then set the outward directions of its faces' corners, which searches need. */
void tn_prism_outline(tn_prism *prism);
/* The deepest point of the prism and a sphere, with no search. False if it may not lie on the top. */
bool tn_prism_top_meets_sphere(tn_deepest *deepest, const tn_prism *prism, const tn_shape shapes[2]);

#endif
