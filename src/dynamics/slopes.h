/* Springs and dampers whose strength depends on the state: polynomials and cables.
 *
 * A polynomial spring pulls with (a + b x + c x^2) x, and a damper with (a + b |v| + c v^2) v. The factor is
 * the force's secant, and the force's derivative is its tangent. A cable is a spatial tendon whose slack
 * range starts at 0. Its damper gives only the share S / sqrt(S^2 + E^2) of its force D, where S is the
 * spring's force, and E is D while it shortens and D / 2 while it lengthens. So a cable never pushes, and
 * does nothing while slack. */
#ifndef TN_DYNAMICS_SLOPES_H
#define TN_DYNAMICS_SLOPES_H

#include "dynamics/passive.h"

/* Of the spring and the damper of one dof or tendon. */
typedef struct {
    tn_real rate; /* The damper's force is -rate times the velocity. */
    /* What an implicit step takes for -d force / d velocity. Under the mujoco law that is the tangent.
     * Coulomb takes the rate unless it is negative, since the damper then takes energy whatever the new
     * velocity is. */
    tn_real damping;
    tn_real stiffness; /* -d force / d position. A turn counts as equally stiff about every axis. */
} tn_slopes;

/* Under coulomb they include the damper that goes with a stiff spring, of dynamics/lookahead.h. */
tn_slopes tn_dof_slopes(const tn_forces *forces, int dof);
tn_slopes tn_tendon_slopes(const tn_forces *forces, int index);

/* What the terms b and c add to the secant and to the tangent at x. */
static inline tn_real tn_secant_excess(const tn_real poly[2], tn_real x) {
    return (poly[0] + poly[1] * x) * x;
}
static inline tn_real tn_tangent_excess(const tn_real poly[2], tn_real x) {
    return (2 * poly[0] + 3 * poly[1] * x) * x;
}

/* Where a joint's polynomial is read for its dof k: at the stretch of a hinge or a slide, and otherwise at
 * the length of the translation or the turn that has that dof. */
static inline tn_real tn_stretch_size(const tn_joint *joint, const tn_real *stretch, int k) {
    return tn_joint_has_quaternion(joint->type) ? tn_norm(tn_vec3_load(stretch + k - k % 3)) : *stretch;
}

static inline tn_mask tn_is_cable(const tn_tendon *tendon) {
    return tn_mask_if(tendon->spatial) & (tendon->spring_length[0] == 0) & (tendon->spring_length[1] > 0);
}
/* The secant of a tendon's spring. */
static inline tn_real tn_tendon_secant(const tn_model *model, const tn_tendon *tendon, tn_real stretch) {
    if (!model->polynomial) return tendon->stiffness;
    const tn_real secant = tendon->stiffness + tn_secant_excess(tendon->stiffness_poly, stretch);
    return tn_select(tn_is_cable(tendon) & (secant < 0), 0, secant);
}

/* Under coulomb, a cable's share counts its damper as moving at this speed at least, in m/s. That keeps the
 * step continuous where a resting cable becomes taut. */
#define TN_CABLE_CREEP 1e-3

/* The parts of a tendon's slopes. */
typedef struct {
    tn_real stretch, velocity;
    tn_slopes plain;     /* As if it were no cable, and without the damper of a stiff spring. */
    tn_mask cable, taut; /* Only a cable counts as taut. */
    /* Of a taut cable: */
    tn_real pull;              /* S */
    tn_real ratio;             /* D / E */
    tn_real creep;             /* The force at TN_CABLE_CREEP, or 0. */
    tn_real norm;              /* Of (S, E, creep). */
    tn_real share, drag_share; /* S and E over that norm. */
} tn_tendon_state;

tn_tendon_state tn_tendon_state_of(const tn_forces *forces, int index);

#endif
