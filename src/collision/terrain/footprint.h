/* Where a stand-in's point meets the height field. Vectors are in the world here. */
#ifndef TN_COLLISION_TERRAIN_FOOTPRINT_H
#define TN_COLLISION_TERRAIN_FOOTPRINT_H

#include "collision/terrain/weight.h"

/* A point over a plane is followed along its travel, to where it meets that plane or the step
 * ends:
 *
 *     t = min(1, gap / (max(closing, 0) + TN_LEAST_WIDTH))
 *
 * Its place is then the foot of the solid's core, or the core itself if that is under the plane. So the
 * places of a valley's two triangles leave no gap between them, at any depth. */
typedef struct {
    tn_vec3 core, move; /* The latter is the solid's travel at `rider`, less the field's. */
    tn_vec3 rider;      /* The core, or the centre of a solid that can roll. */
    double time;
    double height; /* Of the core, at that time. */
} tn_landing;

tn_landing tn_landing_of(const tn_shape *solid, const tn_travel *const *travel,
                         const tn_contact_point *point);

/* A ridge's stand-in has been swept already. Its points act on the field this far from their positions. */
static inline tn_vec3 tn_field_lever(const tn_sweep_record *sweep) {
    return sweep->used && sweep->holder == 1 ? sweep->lever : (tn_vec3){0, 0, 0};
}

/* `pair` holds the field and the solid. */
tn_footprint tn_footprint_of(const tn_shape pair[2], const tn_travel *const *travel, tn_part_kind kind,
                             const tn_sweep_record *sweep, const tn_contact_point *point);

/* As on any plane, a cylinder's rims give way to the polygons in its caps as it comes to stand.
 * This is the argument of that fade, for the squared cosine between the axis and the normal. */
static inline double tn_by_tilt(tn_feature feature, double squared_cosine) {
    return feature.form == TN_RIM ? (1 - squared_cosine) / TN_RIM_TILT
                                  : 1 - (1 - squared_cosine) / TN_CAP_TILT;
}
double tn_tilt_weight(const tn_shape *solid, const tn_contact_point *point);

#endif
