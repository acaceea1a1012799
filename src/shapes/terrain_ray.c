#include "shapes/terrain_ray.h"

/* Cells within this many metres of the ray are tried, so that it cannot slip between them. */
static const double SLACK = 1e-9;

/* Its corners run anticlockwise from outside. */
static void try_quad(tn_ray_hit *hit, const tn_ray *ray, tn_vec3 a, tn_vec3 b, tn_vec3 c, tn_vec3 d) {
    tn_ray_try_triangle(hit, ray, (tn_vec3[]){a, b, c});
    tn_ray_try_triangle(hit, ray, (tn_vec3[]){a, c, d});
}

/* The cell's top and bottom, and any of the field's sides that it has. */
static void try_cell(tn_ray_hit *hit, const tn_ray *ray, const tn_terrain *terrain, tn_node cell) {
    const bool is_rim[4] = {cell.row == 0, cell.column == terrain->columns - 2, cell.row == terrain->rows - 2,
                            cell.column == 0};
    tn_vec3 top[4], bottom[4];
    for (int k = 0; k < 4; k++) {
        top[k] = tn_terrain_point(terrain, (tn_node){cell.row + k / 2, cell.column + (k == 1 || k == 2)});
        bottom[k] = (tn_vec3){top[k].x, top[k].y, -terrain->size[TN_BASE_DEPTH]};
    }
    try_quad(hit, ray, top[0], top[1], top[2], top[3]);
    try_quad(hit, ray, bottom[0], bottom[3], bottom[2], bottom[1]);
    for (int k = 0; k < 4; k++)
        if (is_rim[k]) try_quad(hit, ray, bottom[k], bottom[(k + 1) % 4], top[(k + 1) % 4], top[k]);
}

/* The part of the ray in the field's bounds is walked in pieces that are at most a cell long. */
void tn_terrain_cast(tn_ray_hit *hit, const tn_ray *ray, const tn_terrain *terrain, double reach) {
    const double half[3] = {terrain->size[TN_HALF_X] + SLACK, terrain->size[TN_HALF_Y] + SLACK,
                            reach + SLACK};
    tn_ray inside = *ray;
    for (int8_t k = 0; k < 3; k++) {
        tn_quadric slab = {{TN_NO_SIZE, TN_NO_SIZE, TN_NO_SIZE}, 0};
        slab.radii[k] = k;
        inside = tn_ray_within(inside, half, slab);
    }
    const double first = tn_max(inside.first, 0), length = inside.last - first;
    if (!(length >= 0)) return;
    const double cells = length * tn_max(fabs(ray->direction.x) / terrain->spacing[0],
                                         fabs(ray->direction.y) / terrain->spacing[1]);
    const int pieces = 1 + (int)tn_min(cells, terrain->rows + terrain->columns);
    for (int i = 0; i < pieces && first + length * i / pieces < hit->distance; i++) {
        const tn_vec3 middle = tn_add_scaled(ray->start, first + length * (i + 0.5) / pieces, ray->direction),
                      step = tn_scale(length / (2 * pieces), ray->direction),
                      spread = {fabs(step.x) + SLACK, fabs(step.y) + SLACK, 0};
        const tn_node_range near = tn_terrain_cells(terrain, tn_sub(middle, spread), tn_add(middle, spread));
        TN_EACH_NODE(cell, near) try_cell(hit, ray, terrain, cell);
    }
}
