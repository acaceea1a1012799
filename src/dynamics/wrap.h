/* A tendon's way past one sphere or cylinder.
 *
 * The way is found in a plane, where the geom is a circle: the plane across a cylinder's axis, or the one
 * through a sphere's centre and both ends. Along the axis the tendon climbs at a constant pitch, which makes
 * it the shortest way in space too. */
#ifndef TN_DYNAMICS_WRAP_H
#define TN_DYNAMICS_WRAP_H

#include "dynamics/tendon.h"
#include "math/sincos.h"

typedef struct {
    tn_real x, y;
} tn_planar;

static inline tn_planar tn_planar_of(tn_vec3 local) {
    return (tn_planar){local.x, local.y};
}
static inline tn_planar tn_planar_sub(tn_planar a, tn_planar b) {
    return (tn_planar){a.x - b.x, a.y - b.y};
}
static inline tn_planar tn_planar_scale(tn_real s, tn_planar a) {
    return (tn_planar){s * a.x, s * a.y};
}
static inline tn_real tn_planar_dot(tn_planar a, tn_planar b) {
    return a.x * b.x + a.y * b.y;
}
static inline tn_real tn_planar_cross(tn_planar a, tn_planar b) {
    return a.x * b.y - a.y * b.x;
}
/* The angle from a to b, between -pi and pi. */
static inline tn_real tn_planar_angle(tn_planar a, tn_planar b) {
    return tn_each2(atan2, tn_planar_cross(a, b), tn_planar_dot(a, b));
}

/* A straight piece of the way, in the plane. */
typedef struct {
    tn_planar direction;
    tn_real length;
} tn_wrap_leg;

/* The direction of the tangent from one circle to another, whose centre lies `offset` further. A radius
 * counts as positive if the tendon has the centre on its left, and the second exceeds the first by `growth`.
 */
static inline tn_planar tn_tangent_direction(tn_planar offset, tn_real growth, tn_real length) {
    return tn_planar_scale(
        1 / tn_planar_dot(offset, offset),
        (tn_planar){length * offset.x + growth * offset.y, length * offset.y - growth * offset.x});
}

typedef struct {
    tn_pose frame;   /* At the geom's centre; its x and y span the plane. */
    tn_vec3 ends[2]; /* In that frame. */
    tn_real radius;
    tn_mask touches;
    tn_mask at_kink; /* It grazes the circle, starts on it, or has no one plane or side to take. */

    /* Only where it touches: */
    tn_wrap_leg legs[2];
    tn_planar normals[2]; /* Of the circle, where each leg meets it. */
    tn_real arc;          /* The angle between those two points, in the tendon's own sense. */
    tn_real length;       /* In space. */
    tn_sincos pitch;
} tn_wrap;

/* For the ends in the world. */
void tn_wrap_find(tn_wrap *wrap, const tn_kinematics *kinematics, const tn_tendon_wrap *obstacle,
                  const tn_vec3 ends[2]);

/* A leg's direction in the world. */
static inline tn_vec3 tn_climbing_direction(const tn_pose *frame, tn_sincos pitch, tn_planar direction) {
    return tn_apply(&frame->rot, (tn_vec3){pitch.cos * direction.x, pitch.cos * direction.y, pitch.sin});
}

/* How near a kink counts as on it, in radians or as a share of the sizes involved. */
#define TN_WRAP_KINK 1e-12
/* Below this, in square metres, the ends lie on a line through a sphere's centre. */
#define TN_LEAST_WRAP_AREA 1e-15

#endif
