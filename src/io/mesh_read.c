/* Vertices and triangles, from a file or from the caller's lists. */
#include <float.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "io/mesh_file.h"
#include "io/mesh_surface.h"

static tn_status reserve(tn_mesh_surface *surface, size_t vertices, size_t triangles, tn_arena *arena,
                         tn_error *err) {
    *surface = (tn_mesh_surface){.vertices = tn_arena_array(arena, tn_vec3, vertices),
                                 .triangles = tn_arena_array(arena, tn_triangle, triangles)};
    return arena->failed ? tn_out_of_memory(err) : TN_OK;
}

static tn_status check_coordinate(double value, tn_error *err) {
    if (fabs(value) <= FLT_MAX) return TN_OK;
    return tn_fail(err, TN_BAD_INPUT, "a vertex has the coordinate %g, which is not a finite float", value);
}

static tn_status read_lists(tn_mesh_surface *surface, const tn_mesh_source *source, tn_arena *arena,
                            tn_error *err) {
    if (source->vertex_count > TN_MAX_MESH_VERTICES)
        return tn_past_limit(err, TN_MAX_MESH_VERTICES, "vertices");
    if (source->face_count > TN_MAX_MESH_VERTICES)
        return tn_past_limit(err, TN_MAX_MESH_VERTICES, "triangles");
    TN_TRY(reserve(surface, (size_t)source->vertex_count, (size_t)source->face_count, arena, err));
    for (int i = 0; i < 3 * source->vertex_count; i++) TN_TRY(check_coordinate(source->vertices[i], err));
    for (const double *at = source->vertices; surface->vertex_count < source->vertex_count; at += 3)
        surface->vertices[surface->vertex_count++] = tn_in_single_precision(tn_vec3_load(at));
    for (int i = 0; i < 3 * source->face_count; i++) {
        if (source->faces[i] < 0 || source->faces[i] >= source->vertex_count)
            return tn_fail(err, TN_BAD_INPUT, "face %d names vertex %d, but the vertices are 0 to %d", i / 3,
                           source->faces[i], source->vertex_count - 1);
        surface->triangles[i / 3].vertex[i % 3] = source->faces[i];
    }
    surface->triangle_count = source->face_count;
    return TN_OK;
}

/* STL files repeat a vertex for each face. An open hash table finds the first; its cells hold indices plus 1.
 */
typedef struct {
    int *cells;
    size_t count;
} vertex_table;

static int index_of(tn_mesh_surface *surface, const vertex_table *table, tn_file_vertex given) {
    const tn_vec3 vertex = {given.xyz[0], given.xyz[1], given.xyz[2]};
    const double coordinates[3] = {vertex.x + 0.0, vertex.y + 0.0, vertex.z + 0.0}; /* -0 becomes 0. */
    uint64_t words[3], hash = 0;
    memcpy(words, coordinates, sizeof words);
    for (int k = 0; k < 3; k++) hash = (hash ^ words[k] >> 29) * 0x9e3779b97f4a7c15U;
    size_t cell = (hash >> 32) % table->count;
    for (; table->cells[cell]; cell = (cell + 1) % table->count) {
        const tn_vec3 known = surface->vertices[table->cells[cell] - 1];
        if (known.x == vertex.x && known.y == vertex.y && known.z == vertex.z) return table->cells[cell] - 1;
    }
    surface->vertices[surface->vertex_count++] = vertex;
    table->cells[cell] = surface->vertex_count;
    return surface->vertex_count - 1;
}

static tn_status merge_vertices(tn_mesh_surface *surface, tn_mesh_file *file, tn_arena *arena,
                                tn_error *err) {
    const size_t cells = 2 * (size_t)file->vertices.count + 1;
    const vertex_table table = {tn_arena_zeros(arena, int, cells), cells};
    if (!table.cells) return tn_out_of_memory(err);
    int *corners = file->corners.items;
    for (int c = 0; c < file->corners.count; c++)
        corners[c] = index_of(surface, &table, file->vertices.items[corners[c]]);
    return TN_OK;
}

/* MuJoCo takes the vertices of a whole OBJ file as they come, but the faces of its first object alone. The
 * order of the vertices settles Qhull's ties, and through them where each polygon starts. */
static tn_status take_file(tn_mesh_surface *surface, tn_mesh_file *file, tn_arena *arena, tn_error *err) {
    TN_TRY(
        reserve(surface, file->vertices.count, file->corners.count - 2 * file->face_sizes.count, arena, err));
    if (file->is_stl) TN_TRY(merge_vertices(surface, file, arena, err));
    for (int v = 0; !file->is_stl && v < file->vertices.count; v++) {
        const float *xyz = file->vertices.items[v].xyz;
        surface->vertices[surface->vertex_count++] = (tn_vec3){xyz[0], xyz[1], xyz[2]};
    }
    const int *corners = file->corners.items;
    for (int f = 0; f < file->first_object_faces; corners += file->face_sizes.items[f++])
        tn_mesh_add_polygon(surface, corners, file->face_sizes.items[f]);
    return TN_OK;
}

static tn_status read_file(tn_mesh_surface *surface, const tn_mesh_source *source, tn_arena *arena,
                           tn_error *err) {
    tn_mesh_file file;
    tn_status status = tn_mesh_file_read(&file, source->path, source->content_type, err);
    if (status == TN_OK) status = take_file(surface, &file, arena, err);
    tn_mesh_file_free(&file);
    return status;
}

tn_status tn_mesh_read(tn_mesh_surface *surface, const tn_mesh_source *source, tn_arena *arena,
                       tn_error *err) {
    return source->path ? read_file(surface, source, arena, err) : read_lists(surface, source, arena, err);
}
