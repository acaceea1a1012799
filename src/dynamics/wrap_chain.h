/* Wrapping chains and spools. Each lane's way is found at width 1, by dynamics/belt.h. */
#ifndef TN_DYNAMICS_WRAP_CHAIN_H
#define TN_DYNAMICS_WRAP_CHAIN_H

#include "dynamics/belt.h"
#include "dynamics/tendon.h"

/* A term's sites and cylinders, in the frame of its first cylinder. */
typedef struct {
    tn_pose frame;
    tn_vec3 centres[TN_MOST_BELT_NODES], sides[TN_MOST_BELT_NODES];
    tn_real winding;
    tn_real sense; /* Of a spool: 1 if its hinge's axis runs along the cylinder's, or -1. */
} tn_wrap_chain;

void tn_wrap_chain_place(tn_wrap_chain *chain, const tn_kinematics *kinematics, const tn_tendon_term *term);
void tn_wrap_chain_solve(tn_belt *belt, const tn_wrap_chain *chain, const tn_model *model,
                         const tn_tendon_term *term, int lane);
void tn_wrap_chain_route(tn_tendon_route *route, const tn_kinematics *kinematics, const tn_tendon_term *term);

#endif
