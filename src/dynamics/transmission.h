/* How an actuator reaches the joints. Whatever it drives, it acts as a tendon would: by a length and moments.
 */
#ifndef TN_DYNAMICS_TRANSMISSION_H
#define TN_DYNAMICS_TRANSMISSION_H

#include "dynamics/chain.h"
#include "dynamics/tendon.h"

/* One path for each actuator. Sets arena->failed if memory runs out. */
tn_tendon_path *tn_transmissions_compute(const tn_kinematics *kinematics, const tn_tendon_path *tendons,
                                         tn_arena *arena);

/* A site transmission pushes its site with the gear as a wrench, and the reference site, if any, back. */
typedef struct {
    int sites[2]; /* The reference site, or else the site again; and the site. */
    tn_pose poses[2];
    tn_chain chain;
    tn_vec3 force, torque; /* In the world: the gear is in the axes of poses[0]. */
    tn_vec3 offset, turn;  /* Of the site, as the reference site sees it; zero if there is none. */
} tn_site_drive;

/* In whose axes the gear gives the torque: an orientation servo's are those of the site itself. */
static inline int tn_torque_side(const tn_actuator *actuator) {
    return actuator->gain_type == TN_GAIN_ORIENTATION;
}

tn_site_drive tn_site_drive_of(const tn_kinematics *kinematics, const tn_actuator *actuator);

#endif
