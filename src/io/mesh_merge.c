/* The hull that MuJoCo collides; see shapes/hull.h. Neighbouring triangles form one polygon if their normals
 * fall in the same cell of a grid of longitudes and latitudes. */
#include "base/error.h"
#include "io/mesh_surface.h"

/* The grid's spacing in radians, and how near to 1 the z of a normal at a pole is. */
static const double CELL = 0.01, POLAR = 1e-7;

/* Side 3 t + i of a triangulation leads from corner i of triangle t to its next. */
typedef struct {
    const tn_triangulation *hull;
    tn_normal_cell *cells; /* [triangle_count] */
    bool *walked;          /* [3 triangle_count] */
} outliner;

static tn_normal_cell cell_of(tn_vec3 area) {
    const int half_turn = (int)lround(M_PI / CELL);
    const tn_vec3 normal = tn_norm(area) > 0 ? tn_unit(area) : area;
    if (fabs(normal.z) > 1 - POLAR) return (tn_normal_cell){0, normal.z > 0 ? 0 : half_turn};
    const int longitude = (int)lround(atan2(normal.y + 0.0, normal.x + 0.0) / CELL);
    return (tn_normal_cell){longitude == -half_turn ? half_turn : longitude,
                            (int)lround(acos(normal.z) / CELL)};
}

static int next_side(int side) {
    return side % 3 == 2 ? side - 2 : side + 1;
}

static int start_of(const tn_triangulation *hull, int side) {
    return hull->surface.triangles[side / 3].vertex[side % 3];
}

/* The side that runs the other way, if its triangle is in the same cell; else -1. */
static int inner_twin(const outliner *at, int side) {
    const tn_triangulation *hull = at->hull;
    const int from = start_of(hull, side), to = start_of(hull, next_side(side));
    const tn_hull_run fan = hull->fans[hull->fans[from].count < hull->fans[to].count ? from : to];
    for (int i = 0; i < 3 * fan.count; i++) {
        const int other = 3 * hull->fan_triangles[fan.first + i / 3] + i % 3;
        if (tn_is_same_cell(at->cells[other / 3], at->cells[side / 3]) && start_of(hull, other) == to &&
            start_of(hull, next_side(other)) == from)
            return other;
    }
    return -1;
}

/* Walk around a polygon from a side of its outline. At each corner, turn through the triangles inside. */
static void add_outline(tn_polygons *polygons, outliner *at, int side, bool mirrored) {
    int *corners = polygons->corners + polygons->corner_count, count = 0;
    while (!at->walked[side]) {
        at->walked[side] = true;
        const int twin = inner_twin(at, side);
        if (twin < 0) corners[count++] = start_of(at->hull, side);
        side = next_side(twin < 0 ? side : twin);
    }
    if (count < 3) return;
    for (int i = 1; mirrored && i < count - i; i++) {
        const int corner = corners[i];
        corners[i] = corners[count - i];
        corners[count - i] = corner;
    }
    polygons->faces[polygons->count++] = (tn_hull_face){.corners = {polygons->corner_count, count}};
    polygons->corner_count += count;
}

bool tn_mesh_find_polygons(tn_polygons *polygons, const tn_triangulation *hull, bool mirrored,
                           tn_arena *arena) {
    const int triangles = hull->surface.triangle_count;
    *polygons = (tn_polygons){.faces = tn_arena_array(arena, tn_hull_face, triangles),
                              .corners = tn_arena_array(arena, int, 3 * triangles)};
    outliner at = {hull, tn_arena_array(arena, tn_normal_cell, triangles),
                   tn_arena_zeros(arena, bool, 3 * triangles)};
    if (arena->failed || !at.walked) return false;
    for (int t = 0; t < triangles; t++) at.cells[t] = cell_of(tn_area_vector(&hull->surface, t));
    const int *order = tn_mesh_order_by_cell(at.cells, triangles, arena);
    if (!order) return false;
    for (int i = 0; i < 3 * triangles; i++) {
        const int side = 3 * order[i / 3] + i % 3;
        if (!at.walked[side] && inner_twin(&at, side) < 0) add_outline(polygons, &at, side, mirrored);
    }
    return true;
}

/* Newell's method, before the vertices are rounded. A polygon without area gets no normal. */
static void set_normals(tn_polygons *polygons, const tn_vec3 *vertices) {
    for (tn_hull_face *face = polygons->faces; face < polygons->faces + polygons->count; face++) {
        const int *corners = polygons->corners + face->corners.first;
        const tn_vec3 origin = vertices[corners[0]];
        tn_vec3 area = {0, 0, 0};
        for (int i = 2; i < face->corners.count; i++)
            area = tn_add(area, tn_cross(tn_sub(vertices[corners[i - 1]], origin),
                                         tn_sub(vertices[corners[i]], origin)));
        face->normal = tn_norm(area) > 0 ? tn_unit(area) : area;
    }
}

/* Renumber the polygons' corners in the order of their first use, and list the vertices in that order. Those
 * that `numbers` already has, as their number plus 1, keep their places. */
static void renumber(tn_polygons *polygons, tn_mesh_surface *list, const tn_vec3 *vertices, int *numbers) {
    for (int *corner = polygons->corners; corner < polygons->corners + polygons->corner_count; corner++) {
        if (!numbers[*corner]) {
            list->vertices[list->vertex_count++] = tn_in_single_precision(vertices[*corner]);
            numbers[*corner] = list->vertex_count;
        }
        *corner = numbers[*corner] - 1;
    }
}

tn_status tn_mesh_merge_hull(tn_triangulation *merged, tn_polygons *polygons, const tn_triangulation *hull,
                             tn_arena *arena, tn_error *err) {
    const int count = hull->surface.vertex_count;
    tn_mesh_surface kept = {.vertices = tn_arena_array(arena, tn_vec3, count)};
    tn_mesh_surface all = {.vertices = tn_arena_array(arena, tn_vec3, count)};
    int *numbers = tn_arena_zeros(arena, int, 2 * count), *renumbers = numbers + count;
    if (arena->failed || !numbers) return tn_out_of_memory(err);
    set_normals(polygons, hull->surface.vertices);
    renumber(polygons, &kept, hull->surface.vertices, numbers);
    tn_status status = tn_mesh_triangulate_hull(merged, &kept, -1, arena, NULL);
    if (status == TN_BAD_INPUT) { /* A thin lens would be left with its rim alone. */
        for (int v = 0; v < count; v++)
            kept.vertices[numbers[v] ? numbers[v] - 1 : kept.vertex_count++] = hull->surface.vertices[v];
        status = tn_mesh_triangulate_hull(merged, &kept, -1, arena, err);
    } else if (status != TN_OK) {
        return tn_out_of_memory(err);
    }
    TN_TRY(status);
    for (int v = 0; v < merged->surface.vertex_count; v++) {
        all.vertices[all.vertex_count++] = merged->surface.vertices[v];
        renumbers[merged->points[v]] = all.vertex_count;
    }
    renumber(polygons, &all, kept.vertices, renumbers);
    polygons->vertices = all.vertices;
    polygons->vertex_count = all.vertex_count;
    return TN_OK;
}
