/* Adhesion: the transmission that presses a body against whatever it touches.
 *
 * Its force is shared among the body's contacts and acts along their normals, so its moments are minus the
 * mean of their normal Jacobians. A contact counts up to the distance margin + gap. Under the coulomb law the
 * mean is weighted by each point's share, so that it does not jump as a manifold gains a point.
 *
 * A model with adhesion runs at width 1. */
#ifndef TN_DYNAMICS_ADHESION_H
#define TN_DYNAMICS_ADHESION_H

#include "collision/collision.h"
#include "dynamics/chain.h"
#include "dynamics/tendon.h"

/* The contacts of the bodies that have such an actuator. */
struct tn_grips {
    int manifold_count;
    const tn_manifold *manifolds;
    const tn_contact_point *points;
    const tn_timed_source *sources;
    const double *weights; /* Of each point; 0 for one that is just out of reach. */
    double margin;         /* How near any point is to a kink, or to the end of its reach. */
};

/* Set kinematics->grips. `found` is only a workspace. False if memory runs out. */
bool tn_find_grips(tn_kinematics *kinematics, tn_contact_set *found, tn_arena *arena);
/* Fill a path that has room for every dof. Without grips it stays empty. */
void tn_drive_body(tn_tendon_path *path, const tn_kinematics *kinematics, int body);

/* The walk between the two bodies of a manifold; empty unless one of them is `body`. */
tn_chain tn_grip_chain(const tn_model *model, const tn_manifold *manifold, int body);
/* The sum of the weights of a body's points. */
double tn_grip_weight(const tn_kinematics *kinematics, int body);

#endif
