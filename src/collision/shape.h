/* A geom as collision sees it: a convex core, swollen by a radius. The core is a point for a sphere and a
 * segment for a capsule; a plane has one face. */
#ifndef TN_COLLISION_SHAPE_H
#define TN_COLLISION_SHAPE_H

#include "collision/feature.h"
#include "model/model.h"

typedef struct {
    const tn_pose *pose;
    double half[3]; /* The core's half-widths. */
    double radius;
} tn_shape;

static inline tn_shape tn_shape_of(const tn_geom *geom, const tn_pose *pose) {
    const double *size = geom->size;
    switch (geom->type) {
    case TN_SPHERE: return (tn_shape){pose, {0, 0, 0}, size[0]};
    case TN_CAPSULE: return (tn_shape){pose, {0, 0, size[1]}, size[0]};
    case TN_BOX: return (tn_shape){pose, {size[0], size[1], size[2]}, 0};
    default: return (tn_shape){pose, {0, 0, 0}, 0};
    }
}

static inline short tn_sign_of(double value) {
    return value < 0 ? -1 : 1;
}

/* A sphere's centre (end 0) or an end of a capsule's segment (end -1 or 1). */
static inline tn_feature tn_axis_point(int end) {
    return (tn_feature){.side = {0, 0, (short)end}};
}
/* A capsule's segment, or a plane's face. */
static inline tn_feature tn_z_feature(void) {
    return (tn_feature){.axis = 2, .sign = 1};
}
/* Bit k of the index picks the high side along axis k. */
static inline tn_feature tn_box_corner(int index) {
    return (tn_feature){.side = {index & 1 ? 1 : -1, index & 2 ? 1 : -1, index & 4 ? 1 : -1}};
}
static inline tn_feature tn_box_face(int axis, int sign) {
    tn_feature face = {.axis = (short)axis, .sign = (short)sign};
    face.side[axis] = face.sign;
    return face;
}
/* The edge that leaves a corner along an axis. */
static inline tn_feature tn_box_edge(tn_feature corner, int axis) {
    tn_feature edge = corner;
    edge.axis = (short)axis;
    edge.sign = (short)-corner.side[axis];
    edge.side[axis] = 0;
    return edge;
}
static inline tn_feature tn_reversed(tn_feature edge) {
    edge.sign = (short)-edge.sign;
    return edge;
}

/* The feature's middle, in the world. */
static inline tn_vec3 tn_anchor(const tn_shape *shape, tn_feature feature) {
    const double *half = shape->half;
    return tn_to_world(shape->pose, (tn_vec3){feature.side[0] * half[0], feature.side[1] * half[1],
                                              feature.side[2] * half[2]});
}
/* Zero for a vertex. */
static inline tn_vec3 tn_direction(const tn_shape *shape, tn_feature feature) {
    return tn_scale(feature.sign, shape->pose->rot.axis[feature.axis]);
}
static inline double tn_half_length(const tn_shape *shape, tn_feature edge) {
    return shape->half[edge.axis];
}
/* The outward normal of one of the two faces that meet in an edge. */
static inline tn_vec3 tn_flank(const tn_shape *shape, tn_feature edge, int which) {
    const int axis = (edge.axis + 1 + which) % 3;
    return tn_scale(edge.side[axis], shape->pose->rot.axis[axis]);
}

/* How far the core reaches from its origin along a direction given in its own frame. */
static inline double tn_core_extent(const tn_shape *shape, tn_vec3 local) {
    return shape->half[0] * fabs(local.x) + shape->half[1] * fabs(local.y) + shape->half[2] * fabs(local.z);
}

#endif
