/* A mesh's mass properties and convex hull, from an STL, OBJ or MSH file or from lists of vertices and faces.
 */
#ifndef TN_IO_MESH_H
#define TN_IO_MESH_H

#include <stdbool.h>
#include <tenon/status.h>

#include "math/quat.h"
#include "shapes/hull.h"
#include "shapes/triangle_tree.h"

typedef enum {
    TN_MESH_LEGACY, /* MuJoCo's default: exact for a convex mesh, and too heavy for any other. */
    TN_MESH_CONVEX, /* The solid hull. */
    TN_MESH_EXACT,  /* The solid that the faces enclose. */
    TN_MESH_SHELL,  /* The surface. */
} tn_mesh_inertia;

/* A vertex v becomes scale * (refquat^-1 (v - refpos)). */
typedef struct {
    const char *path;         /* If NULL, the lists below are read. */
    const char *content_type; /* The file's media type; if NULL, its extension tells. */
    const double *vertices;   /* [3 vertex_count] */
    const int *faces;         /* [3 face_count] If there are none, the hull's stand in. */
    int vertex_count, face_count;
    tn_vec3 scale, refpos;
    tn_quat refquat;
    tn_mesh_inertia inertia;
    int most_hull_vertices; /* At least 4, or -1 for no limit. */
    bool collides;          /* Whether the mesh needs its hull. */
    bool stops_rays;        /* Whether it needs its triangles. */
    bool has_coarse_axes;   /* See tn_mesh_principal_axes. */
} tn_mesh_source;

/* The mesh's own frame lies at its centre of mass and along its principal axes. A geom's frame is the one
 * that the model gives, followed by pos and quat. */
typedef struct {
    tn_vec3 pos;
    tn_quat quat;
    double volume;     /* The area, for a shell. */
    tn_vec3 gyration;  /* Principal moments per unit mass. */
    tn_vec3 low, high; /* The bounds of the vertices, in its own frame. */
    tn_vec3 half;      /* Of the least box about its origin that holds them: a mesh geom's size. */
    int vertex_count;  /* An STL file's repeats count once. */
    tn_hull *hull;     /* In its own frame; NULL unless it collides. The caller frees it with free. */
    tn_triangle_tree *triangles; /* Likewise, unless it stops rays. */
} tn_mesh;

static inline tn_mesh_source tn_mesh_source_default(void) {
    return (tn_mesh_source){.scale = {1, 1, 1}, .refquat = tn_quat_identity(), .most_hull_vertices = -1};
}

tn_status tn_mesh_load(tn_mesh *mesh, const tn_mesh_source *source, tn_error *err);

#endif
