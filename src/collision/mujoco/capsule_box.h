/* A capsule against a box: two spheres on its axis, and how their places follow from the poses. Vectors are
 * in the box's frame. */
#ifndef TN_COLLISION_MUJOCO_CAPSULE_BOX_H
#define TN_COLLISION_MUJOCO_CAPSULE_BOX_H

#include "collision/pair.h"

/* With the segment's centre c, its axis u and half-length L, and the box's half sides S, a sphere lies at
 * c + s u. */
typedef enum {
    TN_AT_END,   /* s = sign L */
    TN_NEAREST,  /* s is nearest to an edge or corner of the box. */
    TN_AT_SIDE,  /* c_k + s u_k = sign S_k */
    TN_ONE_SPAN, /* s = s_nearest + 2 sign S_k / u_k */
} tn_place_rule;

typedef struct {
    tn_place_rule rule;
    int axis, sign;
    double along;
} tn_axis_place;

typedef struct {
    double centre[3], axis[3];
    /* A segment that cuts the box is first lifted out by the shortest way, until the surfaces touch. */
    double lift;
    tn_vec3 outward;
    int across; /* The axis of the edge that it leaves over, or -1 for a face. */
    int count;
    tn_axis_place places[2];
    int8_t nearest[3]; /* The sides of the feature that is nearest to the first sphere. */
} tn_capsule_spheres;

/* False if the geoms are beyond the margin. */
bool tn_capsule_spheres_find(tn_capsule_spheres *spheres, tn_pair *pair);

static inline tn_vec3 tn_sphere_centre(const tn_capsule_spheres *spheres, int index) {
    return tn_add_scaled(tn_vec3_load(spheres->centre), spheres->places[index].along,
                         tn_vec3_load(spheres->axis));
}

/* From the nearest point of a box to a point outside it. */
static inline tn_vec3 tn_way_from_box(const tn_shape *box, tn_vec3 point) {
    const double *half = box->half;
    return tn_sub(point, (tn_vec3){tn_clamp(point.x, -half[0], half[0]), tn_clamp(point.y, -half[1], half[1]),
                                   tn_clamp(point.z, -half[2], half[2])});
}

#endif
