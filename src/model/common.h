/* Parts that several kinds of element share. */
#ifndef TN_MODEL_COMMON_H
#define TN_MODEL_COMMON_H

#include <stdbool.h>

#include "math/quat.h"

/* A frame fixed in another. */
typedef struct {
    tn_vec3 pos;
    tn_quat quat;
    /* derived */
    tn_quat unit_quat;
    tn_mat3 rot;
} tn_placement;

/* MJCF's description of how soft a constraint is. */
typedef struct {
    tn_real solref[2];
    tn_real solimp[5];
} tn_softness;

/* The stops of a joint or a tendon. A ball joint's angle is bounded by range[1] alone. */
typedef struct {
    bool limited;
    tn_real range[2];
    tn_real margin;
    tn_softness softness;
} tn_limit;

/* The damping and the armature that a joint, a tendon or an actuator has of its own. */
typedef struct {
    tn_real damping[3]; /* The linear term, then the next two. */
    tn_real armature;
} tn_rotor;

/* Dry friction in a tendon, or in each dof of a joint; there is none if the loss is 0. */
typedef struct {
    tn_real loss;
    tn_softness softness;
} tn_dry_friction;

#endif
