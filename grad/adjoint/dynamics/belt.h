/* The adjoint of the way past a row of cylinders, for one rollout. The nodes that it touches are taken as
 * fixed. */
#ifndef TN_ADJOINT_DYNAMICS_BELT_H
#define TN_ADJOINT_DYNAMICS_BELT_H

#include "adjoint/math/vec3.h"
#include "dynamics/belt.h"

typedef struct {
    /* Given. Line k starts at node k, and is the leg that passes there. */
    tn_plain_bar length;
    tn_plain_vec3_bar points[TN_MOST_BELT_NODES], directions[TN_MOST_BELT_NODES];
    /* Set by tn_belt_vjp: */
    tn_plain_vec3_bar centres[TN_MOST_BELT_NODES];
    tn_plain_bar radii[TN_MOST_BELT_NODES];
    tn_plain_pose_bar frame; /* Of the frame that all are given in, along its own axes, while the nodes stay
                                in the world. */
} tn_belt_bar;

void tn_belt_vjp(tn_belt_bar *bar, const tn_belt *belt);

#endif
