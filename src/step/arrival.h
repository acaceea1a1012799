/* Which contact points arrive fast enough to bounce. */
#ifndef TN_STEP_ARRIVAL_H
#define TN_STEP_ARRIVAL_H

#include "constraint/carried.h"
#include "step/step.h"

/* A rebound slower than this, in m/s, is dropped. */
#define TN_LEAST_REBOUND 0.01
/* A support at rest takes a load only once an impact makes it close at twice this, in m/s. */
#define TN_SUPPORT_GIVE 5e-4
/* A target, in m/s, under which a row stays open. */
#define TN_NO_TARGET (-1e9)

/* What the joints' velocities add to a point's normal velocity. */
static inline tn_real tn_joint_parting(const tn_step_data *step, const tn_point_rows *point,
                                       const tn_real *velocity) {
    const tn_spatial twist = tn_group_twist(point->manifold->group, velocity);
    return tn_spatial_dot(&step->problem.rows[point->first_row].wrench, &twist);
}
/* The whole of it, which is positive where the geoms part. */
static inline tn_real tn_parting(const tn_step_data *step, const tn_point_rows *point,
                                 const tn_real *velocity) {
    return tn_joint_parting(step, point, velocity) + tn_carried_parting(&step->kinematics, point);
}

/* The kick [nv] is the velocity that gravity and springs add in a step. Actuators are left out: controls jump
 * between steps, and the rebound would jump with them. */
static inline const tn_real *tn_kick_of(const tn_step_data *step) {
    return step->bounce.at_rest->problem.free_velocity;
}
/* Make it available. False if memory runs out. */
bool tn_find_kick(tn_step_data *step, tn_arena *arena);

/* The part of a step by which the integrator's velocities lag its positions. The laws of an impact hold that
 * part of a kick later. */
#define TN_VELOCITY_LAG 0.5

/* A smooth bound on |speed|. */
static inline tn_real tn_rounded_size(tn_real speed) {
    return tn_sqrt(speed * speed + TN_SUPPORT_GIVE * TN_SUPPORT_GIVE);
}
/* Slower points do not bounce. A point that a force presses on arrives with about one kick in every step,
 * so twice that is added, in a form without a corner at 0. */
static inline tn_real tn_rest_speed(tn_real restitution, tn_real kick) {
    return TN_LEAST_REBOUND / restitution + tn_rounded_size(kick) - kick;
}

/* Set a substep's impact flags, and take the force from its fast points. False if memory runs out. */
bool tn_withhold_fast_points(tn_step_data *substep, tn_arena *arena);

#endif
