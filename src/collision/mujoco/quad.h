/* MuJoCo's choice of four corners that stand for a polygon. */
#ifndef TN_COLLISION_MUJOCO_QUAD_H
#define TN_COLLISION_MUJOCO_QUAD_H

#include "base/kernel.h"
#include "math/vec3.h"

typedef struct {
    const void *corners;
    tn_vec3 (*corner)(const void *corners, int index);
    int count;
} tn_polygon_view;

typedef struct {
    int index[4];
    tn_vec3 pos[4];
    double size; /* The square of twice its area. */
} tn_quad;

TN_KERNEL double tn_quad_size(const tn_vec3 pos[4]) {
    const tn_vec3 area = tn_cross(tn_sub(pos[0], pos[2]), tn_sub(pos[1], pos[3]));
    return tn_dot(area, area);
}

/* Move one corner on to the polygon's next, if that adds area. */
TN_KERNEL bool tn_quad_grow(tn_quad *quad, const tn_polygon_view *polygon, int corner) {
    tn_quad grown = *quad;
    grown.index[corner] = (quad->index[corner] + 1) % polygon->count;
    grown.pos[corner] = polygon->corner(polygon->corners, grown.index[corner]);
    grown.size = tn_quad_size(grown.pos);
    if (!(grown.size > quad->size)) return false;
    *quad = grown;
    return true;
}

/* It keeps the corner `first`, and grows greedily from the three after it, so it is seldom the widest of all.
 * A triangle's first corner is also its fourth. */
TN_KERNEL tn_quad tn_widest_quad(const tn_polygon_view *polygon, int first) {
    tn_quad quad;
    for (int k = 0; k < 4; k++) {
        quad.index[k] = (first + k) % polygon->count;
        quad.pos[k] = polygon->corner(polygon->corners, quad.index[k]);
    }
    quad.size = tn_quad_size(quad.pos);
    while (polygon->count > 4 && tn_quad_grow(&quad, polygon, 3)) {
        while (tn_quad_grow(&quad, polygon, 2)) continue;
        while (tn_quad_grow(&quad, polygon, 1)) continue;
    }
    return quad;
}

#endif
