/* How an actuator's force answers its own length and velocity, for the steps that are implicit in them.
 *
 * Under the mujoco law a force that a range holds does not answer. Coulomb takes the secant from the middle
 * of the force range instead, which is continuous and never overshoots, and leaves a negative damping
 * explicit. */
#ifndef TN_DYNAMICS_FEEDBACK_H
#define TN_DYNAMICS_FEEDBACK_H

#include "dynamics/forces.h"

/* Whether its force can depend on its length or its velocity. */
static inline bool tn_has_feedback(const tn_actuator *actuator) {
    return !(tn_gain_types[actuator->gain_type].is_constant &&
             tn_bias_types[actuator->bias_type].is_constant);
}

/* -d force / d velocity */
tn_real tn_actuator_damping(const tn_forces *forces, int index);
/* -d force / d length */
tn_real tn_actuator_stiffness(const tn_forces *forces, int index);

/* Each of those is the demand's own, times this share. */
tn_real tn_feedback_share(const tn_forces *forces, int index);
/* A DC motor's losses add theirs in these lanes. */
tn_mask tn_losses_answer(const tn_forces *forces, int index);
/* -d demand / d velocity */
tn_real tn_demand_damping(const tn_forces *forces, int index);

#endif
