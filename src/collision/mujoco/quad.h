/* MuJoCo's choice of four corners that stand for a polygon. */
#ifndef TN_COLLISION_MUJOCO_QUAD_H
#define TN_COLLISION_MUJOCO_QUAD_H

#include <stdint.h>

#include "base/kernel.h"
#include "math/vec3.h"

typedef struct {
    const void *corners;
    tn_vec3 (*corner)(const void *corners, int index);
    int count;
    double least_gain; /* The fraction by which a size must beat another. It settles ties. */
} tn_polygon_view;

typedef struct {
    int index[4];
    tn_vec3 pos[4];
    double size;      /* The square of twice its area. */
    uint64_t members; /* Of the quad that had this size; see tn_quad_members. */
    bool met_tie;     /* Other corners came within TN_QUAD_TIE of the size that they had to beat. */
} tn_quad;

#define TN_QUAD_TIE 1e-6

/* A signature of its corners in any order. */
TN_KERNEL uint64_t tn_quad_members(const tn_quad *quad) {
    uint64_t members = 0;
    for (int k = 0; k < 4; k++) members |= (uint64_t)1 << (quad->index[k] & 63);
    return members;
}

TN_KERNEL double tn_quad_size(const tn_vec3 pos[4]) {
    const tn_vec3 area = tn_cross(tn_sub(pos[0], pos[2]), tn_sub(pos[1], pos[3]));
    return tn_dot(area, area);
}

/* Move one corner on to the polygon's next. */
TN_KERNEL void tn_quad_advance(tn_quad *quad, const tn_polygon_view *polygon, int corner) {
    quad->index[corner] = quad->index[corner] + 1 < polygon->count ? quad->index[corner] + 1 : 0;
    quad->pos[corner] = polygon->corner(polygon->corners, quad->index[corner]);
}

/* The same, but only if that beats its size. */
TN_KERNEL bool tn_quad_grow(tn_quad *quad, const tn_polygon_view *polygon, int corner) {
    const int index = quad->index[corner];
    const tn_vec3 pos = quad->pos[corner];
    tn_quad_advance(quad, polygon, corner);
    const double size = tn_quad_size(quad->pos);
    if (fabs(size - quad->size) < TN_QUAD_TIE * size) quad->met_tie |= tn_quad_members(quad) != quad->members;
    if (size > (1 + polygon->least_gain) * quad->size) {
        quad->size = size;
        quad->members = tn_quad_members(quad);
        return true;
    }
    quad->index[corner] = index;
    quad->pos[corner] = pos;
    return false;
}

/* Grow by all corners but the first. False if it did not. */
TN_KERNEL bool tn_quad_climb(tn_quad *quad, const tn_polygon_view *polygon) {
    bool has_grown = false;
    while (tn_quad_grow(quad, polygon, 3)) {
        has_grown = true;
        while (tn_quad_grow(quad, polygon, 2)) continue;
        while (tn_quad_grow(quad, polygon, 1)) continue;
    }
    return has_grown;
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
    quad.members = tn_quad_members(&quad);
    quad.met_tie = false;
    if (polygon->count > 4) tn_quad_climb(&quad, polygon);
    return quad;
}

/* Its first corner then goes once around and pushes the others ahead of it, in search of a wider one. The
 * polygon has more than four corners. */
TN_KERNEL tn_quad tn_swept_quad(const tn_polygon_view *polygon) {
    tn_quad widest = tn_widest_quad(polygon, 0), quad = widest;
    for (int first = 1; first < polygon->count; first++) {
        tn_quad_advance(&quad, polygon, 0);
        for (int k = 1; k < 4 && quad.index[k] == quad.index[k - 1]; k++) tn_quad_advance(&quad, polygon, k);
        if (tn_quad_climb(&quad, polygon)) widest = quad;
    }
    widest.met_tie = quad.met_tie;
    return widest;
}

#endif
