/* The closed forms that turn a pair of features into a point on each core and a normal. */
#ifndef TN_COLLISION_WITNESS_H
#define TN_COLLISION_WITNESS_H

#include "collision/source.h"
#include "shapes/shape.h"

typedef struct {
    tn_vec3 point[2]; /* On the two cores. */
    tn_vec3 normal;
    double radius[2]; /* From each point to its surface. */
    /* Intermediate values, which shares and adjoints need too. */
    tn_vec3 anchor[2], direction[2];
    double along[2]; /* On a line, point = anchor + along * direction. */
    double length;   /* Of the normal before it was scaled. */
} tn_witness;

/* Of faces or edges, and not of unit length. Here and below, `shapes` are the pair's two. */
tn_vec3 tn_view_vector(const tn_shape *shapes, const tn_view *view);

void tn_witness_find(tn_witness *witness, const tn_shape *shapes, const tn_point_source *source);

/* Its second half, for a caller that has set the anchors and directions. */
void tn_witness_place(tn_witness *witness, const tn_shape *shapes, const tn_point_source *source);

static inline double tn_witness_distance(const tn_witness *witness) {
    return tn_dot(witness->normal, tn_sub(witness->point[1], witness->point[0])) - witness->radius[0] -
           witness->radius[1];
}

/* Midway between the surfaces: (a + b) / 2 + n (r0 - r1) / 2, with core points a and b. */
static inline tn_vec3 tn_witness_middle(const tn_witness *witness) {
    return tn_scale(0.5, tn_add_scaled(tn_add(witness->point[0], witness->point[1]),
                                       witness->radius[0] - witness->radius[1], witness->normal));
}

/* The sign that turns a contact's normal into the outward normal of the geom on `side`. */
static inline double tn_outward(int side) {
    return side == 0 ? 1 : -1;
}

/* a - n (n . a) */
static inline tn_vec3 tn_part_across(tn_vec3 a, tn_vec3 normal) {
    return tn_add_scaled(a, -tn_dot(normal, a), normal);
}

/* The rest are the closed forms of two lines, inline for the corners of faces that overlap. */

TN_KERNEL void tn_witness_set_normal(tn_witness *witness, tn_vec3 direction) {
    witness->length = tn_norm(direction);
    witness->normal = tn_scale(1 / witness->length, direction);
}

TN_KERNEL void tn_witness_move_along(tn_witness *witness, int side, double along) {
    witness->along[side] = along;
    witness->point[side] = tn_add_scaled(witness->anchor[side], along, witness->direction[side]);
}

/* Solve anchor0 + s e0 + gap v = anchor1 + t e1 by Cramer's rule; across = e0 x e1. */
TN_KERNEL void tn_witness_cross_lines(tn_witness *witness, tn_vec3 across, tn_vec3 v) {
    const tn_vec3 offset = tn_sub(witness->anchor[1], witness->anchor[0]);
    const tn_vec3 dual = tn_scale(1 / tn_dot(across, v), tn_cross(v, offset));
    tn_witness_move_along(witness, 0, tn_dot(dual, witness->direction[1]));
    tn_witness_move_along(witness, 1, tn_dot(dual, witness->direction[0]));
}

#endif
