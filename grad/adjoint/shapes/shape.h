/* Adjoints of a shape's features, back to its pose and sizes. */
#ifndef TN_ADJOINT_SHAPES_SHAPE_H
#define TN_ADJOINT_SHAPES_SHAPE_H

#include "adjoint/model/model.h"
#include "math/sincos.h"
#include "model/geom_shape.h"

typedef struct {
    tn_pose_bar *pose;
    tn_bar half[3];
    tn_bar radius;
    tn_vec3_bar *vertices; /* Of a hull that can change, in its frame; else NULL. */
} tn_shape_bar;

void tn_hull_anchor_vjp(tn_vec3_bar *vertices_bar, tn_vec3_bar anchor_bar, const tn_shape *shape,
                        tn_feature feature);
void tn_hull_direction_vjp(tn_vec3_bar *vertices_bar, tn_vec3_bar direction_bar, const tn_shape *shape,
                           tn_feature feature);

static inline void tn_shape_of_vjp(tn_bar size_bar[3], const tn_shape_bar *shape_bar, const tn_geom *geom) {
    const tn_shape_descriptor *descriptor = tn_shape_descriptors[geom->type];
    for (int k = 0; k < 3; k++)
        if (descriptor->half_sizes[k] != TN_NO_SIZE)
            size_bar[descriptor->half_sizes[k]] += shape_bar->half[k];
    if (descriptor->radius_size != TN_NO_SIZE) size_bar[descriptor->radius_size] += shape_bar->radius;
}

/* Turn the adjoint of a shape's inner sphere into that of the shape. */
static inline void tn_inner_sphere_vjp(tn_shape_bar *shape_bar, tn_shape shape) {
    *shape_bar = (tn_shape_bar){.pose = shape_bar->pose, .radius = TN_INNER_PART * shape_bar->radius};
    shape_bar->half[tn_thinnest_axis(&shape)] = shape_bar->radius;
}

/* Of a solid that is no sphere. */
static inline void tn_shape_size_vjp(tn_shape_bar *shape_bar, tn_bar size_bar, const tn_shape *shape) {
    tn_bar_accumulate_array(shape_bar->half, tn_bar_along(size_bar, tn_unit(tn_vec3_load(shape->half))));
    shape_bar->radius += size_bar;
}

TN_KERNEL void tn_anchor_vjp(tn_shape_bar *shape_bar, tn_vec3_bar anchor_bar, const tn_shape *shape,
                             tn_feature feature, tn_vec3 anchor) {
    tn_fixed_point_vjp(shape_bar->pose, anchor_bar, shape->pose, anchor);
    tn_bar_accumulate_array(
        shape_bar->half,
        tn_bar_times(tn_anchor_ratios(feature), tn_bar_apply_transposed(&shape->pose->rot, anchor_bar)));
    if (shape_bar->vertices) tn_hull_anchor_vjp(shape_bar->vertices, anchor_bar, shape, feature);
}

TN_KERNEL void tn_direction_vjp(tn_shape_bar *shape_bar, tn_vec3_bar direction_bar, const tn_shape *shape,
                                tn_feature feature, tn_vec3 direction) {
    tn_fixed_direction_vjp(shape_bar->pose, direction_bar, direction);
    if (shape_bar->vertices) tn_hull_direction_vjp(shape_bar->vertices, direction_bar, shape, feature);
}

static inline void tn_radius_vjp(tn_shape_bar *shape_bar, tn_bar radius_bar, tn_feature feature) {
    *(feature.form == TN_WALL ? &shape_bar->half[0] : &shape_bar->radius) += radius_bar;
}

static inline void tn_half_length_vjp(tn_shape_bar *shape_bar, tn_bar half_length_bar, tn_feature edge) {
    if (edge.form == TN_CAP_CHORD)
        shape_bar->half[0] += tn_small_sincos(M_PI / edge.to).sin * half_length_bar;
    else
        shape_bar->half[edge.axis] += half_length_bar;
}

#endif
