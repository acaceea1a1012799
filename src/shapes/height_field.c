/* A height field is not convex, so its descriptor only weighs it: as in MuJoCo, like a box. */
#include "shapes/descriptor.h"
#include "shapes/terrain.h"

static double bounding_radius(const double size[3]) {
    return tn_box_shape.bounding_radius(size);
}

static tn_solid solid(const double size[3]) {
    return tn_box_shape.solid(size);
}

static tn_solid shell(const double size[3]) {
    return tn_box_shape.shell(size);
}

const tn_shape_descriptor tn_height_field_shape = {
    .kind = TN_SHAPE_HEIGHT_FIELD,
    .mujoco_type = 1,
    .half_sizes = {TN_NO_SIZE, TN_NO_SIZE, TN_NO_SIZE},
    .radius_size = TN_NO_SIZE,
    .bounding_radius = bounding_radius,
    .solid = solid,
    .shell = shell,
};

/* A place that is NaN gives the first cell. */
static int cell_along(const tn_terrain *terrain, int axis, double place) {
    const int last = (axis ? terrain->rows : terrain->columns) - 2;
    return (int)tn_min(tn_max((place + terrain->size[axis]) / terrain->spacing[axis], 0), last);
}

static tn_node cell_at(const tn_terrain *terrain, tn_vec3 point) {
    return (tn_node){cell_along(terrain, 1, point.y), cell_along(terrain, 0, point.x)};
}

tn_node_range tn_terrain_cells(const tn_terrain *terrain, tn_vec3 low, tn_vec3 high) {
    return (tn_node_range){cell_at(terrain, low), cell_at(terrain, high)};
}

tn_facet tn_terrain_facet_at(const tn_terrain *terrain, tn_vec3 point) {
    const tn_node cell = cell_at(terrain, point);
    const tn_vec3 offset = tn_sub(point, tn_terrain_point(terrain, cell));
    return (tn_facet){cell, offset.x * terrain->spacing[1] > offset.y * terrain->spacing[0]};
}

static int rim_length(const tn_terrain *terrain) {
    return 2 * (terrain->rows + terrain->columns) - 4;
}

/* Anticlockwise from the first sample. */
static tn_node rim_node(const tn_terrain *terrain, int place) {
    const int across = terrain->columns - 1, up = terrain->rows - 1;
    if (place < across) return (tn_node){0, place};
    if (place < across + up) return (tn_node){place - across, across};
    if (place < 2 * across + up) return (tn_node){up, 2 * across + up - place};
    return (tn_node){2 * (across + up) - place, 0};
}

int tn_terrain_vertex_count(const tn_terrain *terrain) {
    return terrain->rows * terrain->columns + rim_length(terrain);
}

int tn_terrain_triangle_count(const tn_terrain *terrain) {
    return 2 * ((terrain->rows - 1) * (terrain->columns - 1) + rim_length(terrain) + 1);
}

static int *put_quad(int *triangles, int a, int b, int c, int d) {
    const int corners[6] = {a, b, c, a, c, d};
    for (int k = 0; k < 6; k++) *triangles++ = corners[k];
    return triangles;
}

void tn_terrain_surface(const tn_terrain *terrain, double *vertices, int *triangles) {
    const int columns = terrain->columns, samples = terrain->rows * columns, rim = rim_length(terrain);
    for (int i = 0; i < samples; i++, vertices += 3) {
        tn_vec3_store(vertices, tn_terrain_point(terrain, (tn_node){i / columns, i % columns}));
        if (i + columns < samples && (i + 1) % columns != 0)
            triangles = put_quad(triangles, i, i + 1, i + columns + 1, i + columns);
    }
    for (int i = 0; i < rim; i++, vertices += 3) {
        const int next = (i + 1) % rim;
        tn_vec3_store(vertices, tn_terrain_point(terrain, rim_node(terrain, i)));
        vertices[2] = -terrain->size[TN_BASE_DEPTH];
        triangles =
            put_quad(triangles, samples + i, samples + next, tn_node_index(terrain, rim_node(terrain, next)),
                     tn_node_index(terrain, rim_node(terrain, i)));
    }
    put_quad(triangles, samples, samples + rim / 2 + columns - 1, samples + rim / 2, samples + columns - 1);
}
