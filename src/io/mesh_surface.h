/* The stages from a mesh's source to its hull. */
#ifndef TN_IO_MESH_SURFACE_H
#define TN_IO_MESH_SURFACE_H

#include "base/arena.h"
#include "io/mesh.h"

typedef struct {
    int vertex[3]; /* Anticlockwise from outside. */
} tn_triangle;

typedef struct {
    tn_vec3 *vertices;
    tn_triangle *triangles;
    int vertex_count, triangle_count;
} tn_mesh_surface;

/* Qhull's triangles, and those around each vertex. */
typedef struct {
    tn_mesh_surface surface;
    tn_hull_run *fans; /* [vertex_count] In fan_triangles. */
    int *fan_triangles;
    int *points; /* [vertex_count] The index of each vertex among the points that Qhull was given. */
} tn_triangulation;

/* A cell of the grid by which MuJoCo sorts the normals of triangles. */
typedef struct {
    int longitude, latitude;
} tn_normal_cell;

static inline bool tn_is_same_cell(tn_normal_cell a, tn_normal_cell b) {
    return a.longitude == b.longitude && a.latitude == b.latitude;
}

/* MuJoCo's polygons. */
typedef struct {
    tn_hull_face *faces; /* Their runs are in `corners`. */
    int *corners;        /* Indices of vertices. */
    int count, corner_count;
    const tn_vec3 *vertices; /* Those of the triangulation, and then any that only polygons have. */
    int vertex_count;
} tn_polygons;

/* Volatile, because the vectoriser of GCC 12 drops a pair of conversions to float and back. */
static inline tn_vec3 tn_in_single_precision(tn_vec3 a) {
    const volatile float x = (float)a.x, y = (float)a.y, z = (float)a.z;
    return (tn_vec3){x, y, z};
}

/* Twice the area, times the outward normal. */
static inline tn_vec3 tn_area_vector(const tn_mesh_surface *surface, int triangle) {
    const int *vertex = surface->triangles[triangle].vertex;
    const tn_vec3 *at = surface->vertices;
    return tn_cross(tn_sub(at[vertex[1]], at[vertex[0]]), tn_sub(at[vertex[2]], at[vertex[0]]));
}

/* Append count - 2 triangles, for which there must be room. count is from 3 to TN_MAX_FACE_SIDES. */
void tn_mesh_add_polygon(tn_mesh_surface *surface, const int *corners, int count);
/* Coordinates are rounded to single precision, as in MuJoCo. All arrays come from the arena. */
tn_status tn_mesh_read(tn_mesh_surface *surface, const tn_mesh_source *source, tn_arena *arena,
                       tn_error *err);
tn_status tn_mesh_triangulate_hull(tn_triangulation *hull, const tn_mesh_surface *points, int most_vertices,
                                   tn_arena *arena, tn_error *err);
/* The indices of triangles, cell by cell in MuJoCo's order, given the cell of each. NULL if memory runs out.
 */
int *tn_mesh_order_by_cell(const tn_normal_cell *cells, int count, tn_arena *arena);
/* Outline the polygons of a hull that is still in its file's frame. They run backwards if it will be
 * mirrored. False if memory runs out. */
bool tn_mesh_find_polygons(tn_polygons *polygons, const tn_triangulation *hull, bool mirrored,
                           tn_arena *arena);
/* Once the hull is in its own frame, triangulate the polygons' corners, and renumber them to suit. */
tn_status tn_mesh_merge_hull(tn_triangulation *merged, tn_polygons *polygons, const tn_triangulation *hull,
                             tn_arena *arena, tn_error *err);
/* Lay a hull and its merged hull out in a new block. NULL if memory runs out. */
tn_hull *tn_mesh_pack_hulls(const tn_triangulation *hull, const tn_triangulation *merged,
                            const tn_polygons *polygons, tn_arena *arena);

#endif
