/* A rod joins a crank's site to a piston that slides along the z axis of another site. The length is how far
 * the piston lies along that axis:
 *
 *     travel = along - sqrt(rod^2 - |across|^2)
 *
 * where `along` and `across` split the way from the slider's site to the crank's. Where the rod cannot reach
 * the axis, the root counts as 0. */
#ifndef TN_DYNAMICS_SLIDER_CRANK_H
#define TN_DYNAMICS_SLIDER_CRANK_H

#include "dynamics/chain.h"
#include "dynamics/tendon.h"

typedef struct {
    tn_pose slider, crank;
    tn_chain chain;
    tn_vec3 offset, across;
    tn_real along;
    tn_real square; /* Under the root. */
    tn_real slant;  /* 1 over the root, or 0. */
    tn_real travel;
    tn_vec3
        push; /* d travel / d offset: the force of the rod on the crank, for a unit force on the piston. */
} tn_slider_crank;

tn_slider_crank tn_slider_crank_of(const tn_kinematics *kinematics, const tn_actuator *actuator);
/* Fill a path that has room for the chain between the two sites. */
void tn_drive_crank(tn_tendon_path *path, const tn_kinematics *kinematics, const tn_actuator *actuator);
/* How near the rod is to just reaching the axis. */
tn_real tn_crank_margin(const tn_kinematics *kinematics, const tn_actuator *actuator);

#endif
