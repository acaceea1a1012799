/* The adjoint of the dampers that go with stiff springs. Each takes the adjoint of its namesake's result. */
#ifndef TN_ADJOINT_DYNAMICS_LOOKAHEAD_H
#define TN_ADJOINT_DYNAMICS_LOOKAHEAD_H

#include "adjoint/dynamics/forces.h"
#include "dynamics/lookahead.h"

typedef struct {
    tn_bar stiffness, inverse_weight;
} tn_lookahead_bar;

tn_lookahead_bar tn_spring_damping_vjp(const tn_model_bar *model_bar, tn_bar damping_bar, tn_real stiffness,
                                       tn_real inverse_weight);
/* The same with the inverse weight of a path. Returns stiffness_bar. */
tn_bar tn_path_spring_vjp(const tn_model_bar *model_bar, const tn_tendon_path_bar *path_bar,
                          tn_bar damping_bar, const tn_tendon_path *path, tn_real stiffness);
void tn_dof_spring_damping_vjp(const tn_model_bar *model_bar, int dof, tn_bar damping_bar);
void tn_implicit_stiffness_vjp(const tn_forces_bar *bar, int index, tn_bar implicit_bar);
/* Adds to the adjoint of the actuator's effort. */
void tn_servo_spring_damping_vjp(const tn_forces_bar *bar, int index, tn_bar damping_bar);

#endif
