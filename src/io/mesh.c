#include "io/mesh.h"

#include <stdlib.h>

#include "base/error.h"
#include "io/mesh_surface.h"
#include "model/inertia.h"
#include "model/orientation.h"

/* MuJoCo refuses a smaller volume or area. */
static const double LEAST_VOLUME = 1e-15;

/* Integrals of 1, x and x x', with x measured from an apex. */
typedef struct {
    double volume;
    tn_vec3 first;
    tn_mat3 second;
} moments;

/* Over each triangle of a shell, or else over the tetrahedron that it spans with the apex. For a simplex of
 * n corners p_i with sum s, the mean of x is s / n and that of x x' is (s s' + sum p_i p_i') / (n (n + 1)).
 */
static moments integrate(const tn_mesh_surface *surface, tn_vec3 apex, tn_mesh_inertia mode) {
    const double n = mode == TN_MESH_SHELL ? 3 : 4;
    moments total = {0};
    for (int t = 0; t < surface->triangle_count; t++) {
        tn_vec3 p[4] = {0};
        for (int i = 0; i < 3; i++) {
            p[i] = tn_sub(surface->vertices[surface->triangles[t].vertex[i]], apex);
            p[3] = tn_add(p[3], p[i]);
        }
        const tn_vec3 area = tn_area_vector(surface, t);
        double volume = mode == TN_MESH_SHELL ? tn_norm(area) / 2 : tn_dot(area, p[0]) / 6;
        if (mode == TN_MESH_LEGACY) volume = fabs(volume);
        total.volume += volume;
        total.first = tn_add_scaled(total.first, volume / n, p[3]);
        for (int i = 0; i < 4; i++)
            for (int k = 0; k < 3; k++)
                total.second.axis[k] =
                    tn_add_scaled(total.second.axis[k], volume / (n * (n + 1)) * tn_component(p[i], k), p[i]);
    }
    return total;
}

static tn_status check_volume(double volume, const char *what, tn_error *err) {
    if (volume >= LEAST_VOLUME && isfinite(volume)) return TN_OK;
    return tn_fail(err, TN_BAD_INPUT, "the mesh's %s is %g: %s", what, volume,
                   volume < -LEAST_VOLUME ? "its faces point inwards"
                   : volume < 1           ? "it is flat or too small"
                                          : "it is too large");
}

/* The legacy mode depends on the apex: MuJoCo takes the surface's centroid, and then the centre of mass. */
static tn_status weigh(tn_mesh *mesh, const tn_mesh_surface *surface, const tn_mesh_source *source,
                       tn_error *err) {
    const tn_mesh_inertia mode = source->inertia;
    mesh->pos = (tn_vec3){0, 0, 0};
    for (int pass = 0; pass < 2; pass++) {
        const moments about = integrate(surface, mesh->pos, pass == 0 ? TN_MESH_SHELL : mode);
        TN_TRY(check_volume(about.volume, pass == 0 ? "area" : "volume", err));
        mesh->pos = tn_add_scaled(mesh->pos, 1 / about.volume, about.first);
    }
    const moments central = integrate(surface, mesh->pos, mode);
    const tn_vec3 *second = central.second.axis;
    const double trace = second[0].x + second[1].y + second[2].z;
    tn_mat3 tensor = tn_mat3_identity();
    for (int k = 0; k < 3; k++) tensor.axis[k] = tn_sub(tn_scale(trace, tensor.axis[k]), second[k]);
    double gyration[3];
    mesh->quat = tn_mesh_principal_axes(&tensor, source->has_coarse_axes, gyration);
    mesh->gyration = tn_scale(1 / central.volume, tn_vec3_load(gyration));
    mesh->volume = central.volume;
    if (gyration[2] > 0) return TN_OK;
    return tn_fail(err, TN_BAD_INPUT, "the mesh's inertia is not positive: some of its faces point inwards");
}

static void move_into(tn_mesh_surface *surface, tn_vec3 pos, tn_quat quat, tn_vec3 scale) {
    const tn_pose frame = {pos, tn_quat_matrix(tn_quat_unit(quat))};
    for (int v = 0; v < surface->vertex_count; v++) {
        const tn_vec3 local = tn_to_local(&frame, surface->vertices[v]);
        surface->vertices[v] = (tn_vec3){scale.x * local.x, scale.y * local.y, scale.z * local.z};
    }
    for (int t = 0; scale.x * scale.y * scale.z < 0 && t < surface->triangle_count; t++) {
        const int *vertex = surface->triangles[t].vertex;
        surface->triangles[t] = (tn_triangle){{vertex[0], vertex[2], vertex[1]}};
    }
}

static void find_bounds(tn_mesh *mesh, const tn_mesh_surface *surface) {
    double low[3], high[3], half[3];
    for (int k = 0; k < 3; k++) {
        low[k] = high[k] = tn_component(surface->vertices[0], k);
        for (int v = 1; v < surface->vertex_count; v++) {
            low[k] = tn_min(low[k], tn_component(surface->vertices[v], k));
            high[k] = tn_max(high[k], tn_component(surface->vertices[v], k));
        }
        half[k] = tn_max(-low[k], high[k]);
    }
    mesh->low = tn_vec3_load(low);
    mesh->high = tn_vec3_load(high);
    mesh->half = tn_vec3_load(half);
}

static tn_status process(tn_mesh *mesh, const tn_mesh_source *source, tn_mesh_surface *surface,
                         tn_arena *arena, tn_error *err) {
    if (surface->vertex_count < 4)
        return tn_fail(err, TN_BAD_INPUT, "the mesh has %d vertices; it needs 4", surface->vertex_count);
    mesh->vertex_count = surface->vertex_count;
    const bool weighs_hull = source->inertia == TN_MESH_CONVEX || surface->triangle_count == 0;
    tn_triangulation hull = {0};
    if (source->collides || weighs_hull)
        TN_TRY(tn_mesh_triangulate_hull(&hull, surface, source->most_hull_vertices, arena, err));
    tn_polygons polygons;
    const bool mirrored = source->scale.x * source->scale.y * source->scale.z < 0;
    if (source->collides && !tn_mesh_find_polygons(&polygons, &hull, mirrored, arena))
        return tn_out_of_memory(err);
    tn_mesh_surface *const both[2] = {surface, &hull.surface};
    for (int i = 0; i < 2; i++) move_into(both[i], source->refpos, source->refquat, source->scale);
    TN_TRY(weigh(mesh, both[weighs_hull], source, err));
    for (int i = 0; i < 2; i++) move_into(both[i], mesh->pos, mesh->quat, (tn_vec3){1, 1, 1});
    find_bounds(mesh, surface);
    if (source->stops_rays) {
        const tn_mesh_surface *seen = both[surface->triangle_count == 0];
        mesh->triangles =
            tn_triangle_tree_build(seen->vertices, (const int *)seen->triangles, seen->triangle_count);
        if (!mesh->triangles) return tn_out_of_memory(err);
    }
    if (!source->collides) return TN_OK;
    TN_TRY(check_volume(integrate(&hull.surface, (tn_vec3){0, 0, 0}, TN_MESH_CONVEX).volume, "volume", err));
    tn_triangulation merged;
    TN_TRY(tn_mesh_merge_hull(&merged, &polygons, &hull, arena, err));
    mesh->hull = tn_mesh_pack_hulls(&hull, &merged, &polygons, arena);
    return mesh->hull ? TN_OK : tn_out_of_memory(err);
}

tn_status tn_mesh_load(tn_mesh *mesh, const tn_mesh_source *source, tn_error *err) {
    *mesh = (tn_mesh){0};
    if (source->most_hull_vertices != -1 && source->most_hull_vertices < 4)
        return tn_fail(err, TN_BAD_INPUT, "maxhullvert is %d; give at least 4, or -1 for no limit",
                       source->most_hull_vertices);
    if (!tn_can_normalise(tn_quat_norm(source->refquat)))
        return tn_fail(err, TN_BAD_INPUT, "the mesh's refquat has no direction");
    tn_arena arena = {0};
    tn_mesh_surface surface;
    tn_status status = tn_mesh_read(&surface, source, &arena, err);
    if (status == TN_OK) {
        status = process(mesh, source, &surface, &arena, err);
        if (status != TN_OK && source->path) tn_error_prefix(err, "%s: ", source->path);
    }
    if (status != TN_OK) free(mesh->triangles);
    tn_arena_free(&arena);
    return status;
}
