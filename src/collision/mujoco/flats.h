/* The faces and edges that a solid has at its deepest feature, in the order in which MuJoCo tries them. A
 * mesh's faces are its polygons here. */
#ifndef TN_COLLISION_MUJOCO_FLATS_H
#define TN_COLLISION_MUJOCO_FLATS_H

#include "shapes/shape.h"

/* A vertex at which more polygons meet offers the first of them. */
enum { TN_MOST_FLATS = 256 };

typedef struct {
    int count;
    tn_feature features[TN_MOST_FLATS];
    tn_vec3 directions[TN_MOST_FLATS]; /* In the world. */
} tn_flats;

/* The faces that hold a vertex, edge, face or rim. */
void tn_faces_at(tn_flats *faces, const tn_shape *shape, tn_feature deepest);
/* The edge itself, or those that leave a vertex. A shaft counts as an edge. */
void tn_edges_at(tn_flats *edges, const tn_shape *shape, tn_feature deepest);

#endif
