/* Rays through solids. A box, a cylinder and an ellipsoid are each the common part of a few quadrics. */
#ifndef TN_SHAPES_RAY_H
#define TN_SHAPES_RAY_H

#include <stdint.h>

#include "shapes/descriptor.h"
#include "shapes/hull.h"

/* The ellipsoid |(x - centre) / radii| <= 1. An infinite radius makes it a tube, and two a slab. */
typedef struct {
    int8_t radii[3]; /* Which of the shape's sizes each is; TN_NO_SIZE for an infinite one. */
    int8_t end;      /* The centre lies at z = end size[1]. */
} tn_quadric;

/* What bounds a ray at one end. */
typedef struct {
    tn_quadric quadric;
    bool on_edge; /* Another quadric does too. */
} tn_ray_bound;

/* The points start + t direction, for t from `first` to `last`. */
struct tn_ray {
    tn_vec3 start, direction;
    double first, last;
    tn_ray_bound bounds[2];
};

/* Where a ray first crosses a surface, in the shape's frame. */
typedef struct {
    double distance;
    tn_vec3 gradient;   /* Outward. On a quadric it is (x - centre) / radii^2. */
    tn_quadric quadric; /* Without any radius on a plane or a triangle. */
    bool on_kink;
} tn_ray_hit;

/* Keep what lies in a quadric. */
tn_ray tn_ray_within(tn_ray ray, const double size[3], tn_quadric quadric);
/* Or in a hull. This does not set its bounds. */
tn_ray tn_ray_within_hull(tn_ray ray, const tn_hull *hull);
/* The span of two parts of one ray, either of which may be empty. */
tn_ray tn_ray_join(tn_ray ray, tn_ray other);
/* The hit at one end of a ray that a solid has clipped: 0 where it enters, and 1 where it leaves. */
tn_ray_hit tn_ray_end(const tn_ray *ray, const double size[3], int end);
/* Replace *hit if the ray crosses a triangle, from either side, between 0 and hit->distance. */
void tn_ray_try_triangle(tn_ray_hit *hit, const tn_ray *ray, const tn_vec3 corners[3]);
/* Whether any of the ray between 0 and `reach` lies in a box. */
bool tn_ray_meets_box(const tn_ray *ray, double reach, tn_vec3 low, tn_vec3 high);

static inline bool tn_ray_is_empty(const tn_ray *ray) {
    return !(ray->first <= ray->last);
}
static inline tn_vec3 tn_quadric_radii(tn_quadric quadric, const double size[3]) {
    double radii[3];
    for (int k = 0; k < 3; k++) radii[k] = quadric.radii[k] == TN_NO_SIZE ? INFINITY : size[quadric.radii[k]];
    return tn_vec3_load(radii);
}
static inline tn_ray_hit tn_flat_hit(double distance, tn_vec3 normal, bool on_kink) {
    return (tn_ray_hit){distance, normal, {{TN_NO_SIZE, TN_NO_SIZE, TN_NO_SIZE}, 0}, on_kink};
}

#endif
