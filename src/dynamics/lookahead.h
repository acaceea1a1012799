/* Stiff springs under the coulomb law.
 *
 * An explicit spring of frequency omega overshoots its energy by h omega / 2, and blows up from h omega = 2.
 * So a spring pulls by the length that it will have a time tau later, at the step's new velocity. That makes
 * it the explicit spring beside an implicit damper of stiffness * tau.
 *
 *     tau = h x^2 / (x^2 + 1/8),      x = max(0, (h omega)^2 - 0.01)
 *
 * A spring that the step resolves has no such damper, and a very stiff one follows backward Euler. omega^2 is
 * estimated as the stiffness times the inverse weight. */
#ifndef TN_DYNAMICS_LOOKAHEAD_H
#define TN_DYNAMICS_LOOKAHEAD_H

#include "dynamics/forces.h"

/* x */
static inline tn_real tn_excess_stiffness(const tn_model *model, tn_real frequency_squared) {
    return model->timestep * model->timestep * frequency_squared - 0.01;
}
/* stiffness * tau */
static inline tn_real tn_spring_damping(const tn_model *model, tn_real stiffness, tn_real inverse_weight) {
    const tn_real x = tn_excess_stiffness(model, stiffness * inverse_weight);
    if (!tn_law_of(model)->conserving || !tn_any(x > 0)) return tn_splat(0);
    return tn_select(x > 0, stiffness * model->timestep / (1 + 0.125 / (x * x)), 0);
}

/* The sum of moment^2 times each dof's inverse weight. Unlike a tendon's own, it follows the pose. */
tn_real tn_path_inverse_weight(const tn_model *model, const tn_tendon_path *path);

/* The damper that goes with a dof's spring. */
static inline tn_real tn_dof_spring_damping(const tn_model *model, int dof) {
    const tn_real stiffness = model->joints[model->dofs[dof].joint].stiffness;
    if (!tn_law_of(model)->conserving || tn_all(stiffness == 0) || model->disabled.spring) return tn_splat(0);
    return tn_spring_damping(model, stiffness, model->dofs[dof].inverse_weight);
}

/* A tendon can go slack, so it has no such damper. Instead the share tau / h of its stiffness, which this
 * gives, looks a whole step ahead, in constraint/tendon_spring.h. */
tn_real tn_implicit_stiffness(const tn_forces *forces, int index);

static inline bool tn_stands_in_for_rk4(const tn_model *model) {
    return tn_law_of(model)->conserving && model->integrator == TN_RK4;
}
/* Servos look ahead only where RK4 or discrete is asked for: MuJoCo's other integrators leave them explicit.
 */
static inline bool tn_servos_look_ahead(const tn_model *model) {
    return tn_law_of(model)->conserving && (model->integrator == TN_RK4 || model->integrator == TN_DISCRETE);
}
/* -d demand / d length, once the actuator has its input. */
tn_real tn_servo_stiffness(const tn_forces *forces, int index);
tn_real tn_servo_spring_damping(const tn_forces *forces, int index);

#endif
