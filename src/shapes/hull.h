/* A convex polyhedron in one block of memory. It holds offsets and no pointers, so the block may be copied to
 * any address that suits a double.
 *
 * A mesh has two. The first is its true hull. The second, its merged hull, is the one that MuJoCo collides:
 * nearly coplanar triangles form polygons, the vertices within those are gone, and the rest are rounded to
 * single precision. A polygon need be neither flat nor convex, so that hull has true faces too. */
#ifndef TN_SHAPES_HULL_H
#define TN_SHAPES_HULL_H

#include "math/vec3.h"

/* A run of one of a hull's arrays. */
typedef struct {
    int first, count;
} tn_hull_run;

typedef struct {
    tn_vec3 pos;
    tn_hull_run neighbours; /* In the links: the vertices that share one of Qhull's triangles with it. */
    tn_hull_run faces;      /* In the links. */
    tn_hull_run polygons;   /* In the links, as indices of faces. Only a merged hull has any. */
} tn_hull_vertex;

/* Triangles in one plane, merged into a polygon. */
typedef struct {
    tn_vec3 normal;
    tn_hull_run corners; /* Anticlockwise about the normal. */
} tn_hull_face;

/* The corners of rank below n outline their face about as well as any n can. */
typedef struct {
    int vertex, rank;
    tn_vec3 outward; /* Of the edge that ends here, in the face's plane. */
    double offset;   /* Of that edge along it. */
} tn_hull_corner;

enum { TN_HULL_GRID = 8 };

typedef struct tn_hull {
    int bytes;  /* Of the whole block, which starts with this struct; a multiple of sizeof(double). */
    int merged; /* Where the merged hull starts within the block; 0 if this is one. */
    /* A merged hull's polygons follow its faces in one array. Any of their corners that rounding has sunk
     * into the hull follow its vertices, and have no neighbours. */
    int vertex_count, face_count, polygon_count;
    int vertices, faces, corners, links; /* Where each array starts, in bytes from the start of the block. */
    tn_vec3 half;                        /* Of the least box about the origin that holds it. */
    tn_vec3 middle, spread;              /* The centre and half-widths of the least box anywhere that does. */
    /* Each side of a cube about the origin is a grid of cells. This is the farthest vertex along each. */
    int starts[6][TN_HULL_GRID][TN_HULL_GRID];
} tn_hull;

static inline const void *tn_hull_part(const tn_hull *hull, int offset) {
    return (const char *)hull + offset;
}
static inline const tn_hull *tn_merged_hull(const tn_hull *hull) {
    return tn_hull_part(hull, hull->merged);
}
static inline const tn_hull_vertex *tn_hull_vertices(const tn_hull *hull) {
    return tn_hull_part(hull, hull->vertices);
}
static inline const tn_hull_face *tn_hull_faces(const tn_hull *hull) {
    return tn_hull_part(hull, hull->faces);
}
static inline const tn_hull_corner *tn_hull_corners(const tn_hull *hull, tn_hull_run run) {
    return (const tn_hull_corner *)tn_hull_part(hull, hull->corners) + run.first;
}
static inline const int *tn_hull_links(const tn_hull *hull, tn_hull_run run) {
    return (const int *)tn_hull_part(hull, hull->links) + run.first;
}

static inline bool tn_hull_vertex_has_face(const tn_hull *hull, int vertex, int face) {
    const tn_hull_run faces = tn_hull_vertices(hull)[vertex].faces;
    for (int i = 0; i < faces.count; i++)
        if (tn_hull_links(hull, faces)[i] == face) return true;
    return false;
}

/* The farthest vertex along a direction. */
int tn_hull_farthest(const tn_hull *hull, tn_vec3 direction);
/* From corner `first` of a face on, the first whose edge a point lies more than `least` beyond. If there is
 * none, this gives the number of corners. */
int tn_hull_next_border(const tn_hull *hull, int face, int first, tn_vec3 point, double least);
/* Finish a hull whose arrays are in place. */
void tn_hull_set_starts(tn_hull *hull);

#endif
