/* Drag in a fluid. Each body counts as the solid box that has its mass and inertia, unless it has geoms for
 * dynamics/fluid_ellipsoid.h.
 *
 * Along and about each principal axis, a speed u relative to the wind meets the force
 *     -(viscosity * viscous + density * quadratic * |u|) u. */
#ifndef TN_DYNAMICS_FLUID_H
#define TN_DYNAMICS_FLUID_H

#include "dynamics/forces.h"

/* Lighter bodies feel no drag, and no sum of moments of inertia counts as smaller. */
#define TN_LEAST_INERTIA 1e-15

static inline bool tn_has_fluid(const tn_model *model) {
    return tn_any((model->density > 0) | (model->viscosity > 0)) && tn_passive_enabled(model);
}
static inline tn_mask tn_feels_drag(const tn_body *body) {
    return tn_mask_if(body->tree >= 0 && !body->has_fluid_shapes) & (body->mass >= TN_LEAST_INERTIA);
}
/* For the k-th side: 6 times this over the mass is its square. */
static inline tn_real tn_box_spread(const tn_body *body, int k) {
    return body->inertia[(k + 1) % 3] + body->inertia[(k + 2) % 3] - body->inertia[k];
}
/* For the k-th of a body's six speeds u. With power 1 this is -force / u, and with power 2 it is -d force / d
 * u. */
static inline tn_real tn_resistance(const tn_model *model, const tn_fluid_box *box, int k, tn_real speed,
                                    double power) {
    return model->viscosity * box->viscous[k / 3] +
           power * model->density * box->quadratic[k] * tn_abs(speed);
}

void tn_derive_fluid_box(tn_body *body);
/* The speeds of a body, relative to the wind. */
static inline tn_spatial tn_fluid_speeds(const tn_forces *forces, int body) {
    const tn_kinematics *kinematics = forces->kinematics;
    const tn_spatial *twist = &forces->bias.twists[body];
    const tn_spatial relative = tn_spatial_of(tn_sub(twist->linear, kinematics->model->wind), twist->angular);
    return tn_twist_in(&kinematics->inertials[body].rot, tn_centre_arm(kinematics, body), &relative);
}
/* If there is a fluid, set forces->fluid_speeds and add to forces->applied. False if memory runs out. */
bool tn_add_drag(tn_forces *forces, tn_arena *arena);
/* mass -= scale * d drag / d qvel. False if memory runs out. */
bool tn_add_drag_derivative(const tn_forces *forces, tn_real *mass, tn_real scale, tn_arena *scratch);

#endif
