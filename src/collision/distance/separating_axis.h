/* The separating-axis test for two boxes. */
#ifndef TN_COLLISION_DISTANCE_SEPARATING_AXIS_H
#define TN_COLLISION_DISTANCE_SEPARATING_AXIS_H

#include "collision/pair.h"

/* Axes 0 to 5 are the faces of each box in turn; 6 + 3 i + j lies across the first's edge i and the second's
 * j. */
enum { TN_FIRST_ACROSS = 6, TN_BOX_AXIS_COUNT = 15 };

typedef struct {
    double cosine[3][3];              /* Between the first box's axis i and the second's axis j. */
    double offset[TN_BOX_AXIS_COUNT]; /* A positive multiple of the second centre's lead along each axis. */
    double gap[TN_BOX_AXIS_COUNT];
} tn_box_axes;

/* False if a face's axis shows that the boxes are beyond the margin. */
bool tn_box_axes_measure(tn_box_axes *table, const tn_pair *pair);
/* The face or the two edges that give an axis, and its unit direction from the first box to the second. */
tn_view tn_box_axis_view(const tn_box_axes *table, int index);
tn_vec3 tn_box_axis_direction(const tn_box_axes *table, const tn_pair *pair, int index);
/* The edges that two boxes turn to each other along an axis across edges. */
tn_point_source tn_edges_along(const tn_shape shapes[2], const tn_view *view, tn_vec3 direction);

typedef struct {
    double gap;        /* Minus the depth of boxes that overlap; else at most their distance. */
    tn_view view;      /* The face or the two edges that give the axis. */
    tn_vec3 direction; /* Of unit length, from the first box to the second. */
    double tie_cosine; /* The least cosine with an axis whose gap all but ties; above 1 if there is none. */
    bool stands_alone; /* Every axis that could vote in collision/coulomb/blend.h is within 0.03 rad of it. */
} tn_separating_axis;

/* The axis with the widest gap. False if the boxes are beyond the margin. */
bool tn_separating_axis_find(tn_separating_axis *axis, const tn_pair *pair);

#endif
