/* The feature of one geom's core that is nearest to a vertex of the other's. */
#ifndef TN_COLLISION_DISTANCE_NEAREST_H
#define TN_COLLISION_DISTANCE_NEAREST_H

#include "collision/pair.h"

typedef struct {
    tn_point_source source;
    double outside; /* How far the vertex lies beyond a segment's ends or outside a box; negative within. */
} tn_nearest;

/* The vertex belongs to the geom on `side`. */
tn_nearest tn_nearest_on_segment(const tn_pair *pair, int side, tn_feature vertex);
/* From inside the box, that is the face with the shortest way out. */
tn_nearest tn_nearest_on_box(const tn_pair *pair, int side, tn_feature vertex);

/* From the first shape's axis to the second's, where they are nearest, or nearly so if they are nearly
 * parallel. `along` receives those places. */
TN_KERNEL tn_vec3 tn_between_axes(double along[2], const tn_shape shapes[2]) {
    const double least_squared_sine = 1e-10, a = shapes[0].half[2], b = shapes[1].half[2];
    const tn_vec3 u = shapes[0].pose->rot.axis[2], v = shapes[1].pose->rot.axis[2],
                  offset = tn_sub(shapes[1].pose->pos, shapes[0].pose->pos);
    const double cosine = tn_dot(u, v), along_u = tn_dot(u, offset), along_v = tn_dot(v, offset);
    const double crossing = (along_u - cosine * along_v) / tn_max(least_squared_sine, 1 - cosine * cosine);
    along[1] = tn_clamp(cosine * tn_clamp(crossing, -a, a) - along_v, -b, b);
    along[0] = tn_clamp(along_u + cosine * along[1], -a, a);
    return tn_add_scaled(tn_add_scaled(offset, along[1], v), -along[0], u);
}

#endif
