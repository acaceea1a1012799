/* The convex hull of a mesh, through Qhull. The options are MuJoCo's, so maxhullvert keeps the same vertices.
 */
#include <libqhull_r/qhull_ra.h>

#include "base/error.h"
#include "io/mesh_surface.h"

static tn_triangle corners_of(const facetT *facet, const int *vertex_index) {
    tn_triangle triangle;
    for (int i = 0; i < 3; i++)
        triangle.vertex[facet->toporient && i < 2 ? 1 - i : i] =
            vertex_index[SETelemt_(facet->vertices, i, vertexT)->id];
    return triangle;
}

static void copy_triangles(tn_triangulation *hull, qhT *qh, const int *vertex_index, int *facet_index) {
    tn_mesh_surface *surface = &hull->surface;
    for (facetT *facet = qh->facet_list; facet->next; facet = facet->next) {
        facet_index[facet->id] = surface->triangle_count;
        surface->triangles[surface->triangle_count++] = corners_of(facet, vertex_index);
    }
}

static void copy_fans(tn_triangulation *hull, qhT *qh, const int *vertex_index, const int *facet_index) {
    int used = 0;
    for (vertexT *vertex = qh->vertex_list; vertex->next; vertex = vertex->next) {
        const int count = qh_setsize(qh, vertex->neighbors);
        hull->fans[vertex_index[vertex->id]] = (tn_hull_run){used, count};
        for (int i = 0; i < count; i++)
            hull->fan_triangles[used++] = facet_index[SETelemt_(vertex->neighbors, i, facetT)->id];
    }
}

static bool copy_hull(tn_triangulation *hull, qhT *qh, tn_arena *arena) {
    int fan_total = 0;
    for (vertexT *vertex = qh->vertex_list; vertex->next; vertex = vertex->next)
        fan_total += qh_setsize(qh, vertex->neighbors);
    *hull = (tn_triangulation){.surface = {.vertices = tn_arena_array(arena, tn_vec3, qh->num_vertices),
                                           .triangles = tn_arena_array(arena, tn_triangle, qh->num_facets)},
                               .fans = tn_arena_array(arena, tn_hull_run, qh->num_vertices),
                               .fan_triangles = tn_arena_array(arena, int, fan_total),
                               .points = tn_arena_array(arena, int, qh->num_vertices)};
    int *vertex_index = tn_arena_array(arena, int, qh->vertex_id);
    int *facet_index = tn_arena_array(arena, int, qh->facet_id);
    if (arena->failed) return false;
    for (vertexT *vertex = qh->vertex_list; vertex->next; vertex = vertex->next) {
        vertex_index[vertex->id] = hull->surface.vertex_count;
        hull->points[hull->surface.vertex_count] = qh_pointid(qh, vertex->point);
        hull->surface.vertices[hull->surface.vertex_count++] = tn_vec3_load(vertex->point);
    }
    copy_triangles(hull, qh, vertex_index, facet_index);
    copy_fans(hull, qh, vertex_index, facet_index);
    return true;
}

/* Qhull reports failure by a long jump. */
static tn_status run_qhull(qhT *qh, char *options, double *coordinates, int count, tn_error *err) {
    switch (setjmp(qh->errexit)) {
    case qh_ERRnone: break;
    case qh_ERRmem: return tn_out_of_memory(err);
    default:
        return tn_fail(err, TN_BAD_INPUT, "the mesh has no convex hull: do its vertices lie in one plane?");
    }
    qh->NOerrexit = False;
    qh_initflags(qh, options);
    qh_init_B(qh, coordinates, count, 3, False);
    qh_qhull(qh);
    qh_triangulate(qh);
    qh_vertexneighbors(qh);
    qh->NOerrexit = True;
    return TN_OK;
}

tn_status tn_mesh_triangulate_hull(tn_triangulation *hull, const tn_mesh_surface *points, int most_vertices,
                                   tn_arena *arena, tn_error *err) {
    /* Qt asks for triangles. TA counts the vertices after the first four, and Q9 takes the farthest next. */
    char options[64] = "qhull Qt";
    if (most_vertices >= 0) snprintf(options, sizeof options, "qhull Qt Q9 TA%d", most_vertices - 4);
    char *log_text = NULL;
    size_t log_size;
    qhT *qh = tn_arena_array(arena, qhT, 1);
    FILE *log = qh ? open_memstream(&log_text, &log_size) : NULL;
    if (!log) return tn_out_of_memory(err);
    qh_zero(qh, log);
    qh_init_A(qh, NULL, log, log, 0, NULL);

    tn_status status = run_qhull(qh, options, &points->vertices->x, points->vertex_count, err);
    if (status == TN_OK && !copy_hull(hull, qh, arena)) status = tn_out_of_memory(err);
    int blocks_left, bytes_left;
    qh_freeqhull(qh, !qh_ALL);
    if (qh->qhmem.LASTsize ==
        0) { /* Qhull would forget the tables of an allocator that it could not set up. */
        qh_free(qh->qhmem.sizetable);
        qh_free(qh->qhmem.freelists);
    }
    qh_memfreeshort(qh, &blocks_left, &bytes_left);
    fclose(log);
    free(log_text);
    return status;
}
