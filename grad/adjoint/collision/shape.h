/* Adjoints of a shape's features, back to its pose and sizes. */
#ifndef TN_ADJOINT_COLLISION_SHAPE_H
#define TN_ADJOINT_COLLISION_SHAPE_H

#include "adjoint/model/model.h"
#include "collision/shape.h"

typedef struct {
    tn_pose_bar *pose;
    tn_bar half[3];
    tn_bar radius;
} tn_shape_bar;

static inline void tn_shape_of_vjp(const tn_model_bar *model_bar, const tn_shape_bar *shape_bar,
                                   const tn_geom *geom) {
    tn_bar *size_bar = tn_field_bar(model_bar, geom->size);
    if (geom->type == TN_SPHERE || geom->type == TN_CAPSULE) size_bar[0] += shape_bar->radius;
    if (geom->type == TN_CAPSULE) size_bar[1] += shape_bar->half[2];
    if (geom->type == TN_BOX) tn_bar_gain_array(size_bar, tn_bar_load(shape_bar->half));
}

static inline void tn_anchor_vjp(tn_shape_bar *shape_bar, tn_vec3_bar anchor_bar, const tn_shape *shape,
                                 tn_feature feature, tn_vec3 anchor) {
    tn_fixed_point_vjp(shape_bar->pose, anchor_bar, shape->pose, anchor);
    for (int k = 0; k < 3; k++)
        shape_bar->half[k] += (double)feature.side[k] * tn_bar_dot(shape->pose->rot.axis[k], anchor_bar);
}

static inline void tn_half_length_vjp(tn_shape_bar *shape_bar, tn_bar half_length_bar, tn_feature edge) {
    shape_bar->half[edge.axis] += half_length_bar;
}

#endif
