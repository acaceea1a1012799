/* Adjoints of a height field's surface, back to its size and its elevations. */
#ifndef TN_ADJOINT_SHAPES_TERRAIN_H
#define TN_ADJOINT_SHAPES_TERRAIN_H

#include "adjoint/model/model.h"
#include "shapes/terrain.h"

/* Each coordinate of a sample is in proportion to one entry of the size. */
static inline void tn_node_vjp(const tn_terrain_bar *bar, tn_vec3_bar point_bar, const tn_terrain *terrain,
                               tn_node node) {
    if (!bar->size) return;
    const tn_vec3 point = tn_terrain_point(terrain, node);
    const tn_bar products[3] = {point.x * point_bar.x, point.y * point_bar.y, point.z * point_bar.z};
    for (int k = 0; k < 3; k++) bar->size[k * bar->stride] += products[k] / terrain->size[k];
    if (bar->elevations)
        bar->elevations[tn_node_index(terrain, node) * bar->stride] +=
            terrain->size[TN_ELEVATION_SCALE] * point_bar.z;
}

/* Of a triangle's unit normal. */
static inline void tn_facet_vjp(const tn_terrain_bar *bar, tn_vec3_bar normal_bar, const tn_terrain *terrain,
                                tn_facet facet) {
    tn_vec3 corners[3];
    tn_vec3_bar corners_bar[3];
    tn_facet_corners(corners, terrain, facet);
    tn_triangle_normal_vjp(corners_bar, normal_bar, corners);
    for (int k = 0; k < 3; k++) tn_node_vjp(bar, corners_bar[k], terrain, tn_facet_node(facet, k));
}

/* Of the surface's point over or under a place. Each corner moves it by its barycentric coordinate. */
static inline void tn_terrain_rise_vjp(const tn_terrain_bar *bar, tn_vec3_bar rise_bar,
                                       const tn_terrain *terrain, tn_vec3 place) {
    const tn_facet facet = tn_terrain_facet_at(terrain, place);
    tn_vec3 corners[3];
    tn_facet_corners(corners, terrain, facet);
    for (int k = 0; k < 3; k++) {
        const tn_vec3 opposite[3] = {place, corners[(k + 1) % 3], corners[(k + 2) % 3]};
        tn_node_vjp(bar, tn_bar_scale(tn_facet_area(opposite).z / tn_facet_area(corners).z, rise_bar),
                    terrain, tn_facet_node(facet, k));
    }
}

#endif
