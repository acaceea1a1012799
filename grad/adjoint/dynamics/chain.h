/* The adjoint of one body's drift. */
#ifndef TN_ADJOINT_DYNAMICS_CHAIN_H
#define TN_ADJOINT_DYNAMICS_CHAIN_H

#include "adjoint/dynamics/kinematics.h"
#include "dynamics/chain.h"

typedef struct {
    tn_spatial_bar twist, acceleration;
} tn_drift_bar;

/* Returns point_bar. */
static inline tn_vec3_bar tn_chain_velocity_vjp(const tn_kinematics_bar *bar, tn_vec3_bar velocity_bar,
                                                const tn_chain *chain, tn_vec3 point) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_vec3 arm = tn_sub(point, tn_tree_origin(kinematics, kinematics->model->dofs[chain->dof].tree));
    return tn_velocity_at_vjp(&bar->dof_twists[chain->dof], tn_bar_scale(chain->sign, velocity_bar),
                              &kinematics->dof_twists[chain->dof], arm);
}

/* Add to the dofs' twists and qvel_bar[nv]. */
void tn_body_drift_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar, const tn_drift_bar *drift_bar,
                       const tn_drift *drift, const tn_real *qvel, int body);
/* Returns arm_bar. */
tn_vec3_bar tn_drift_at_vjp(tn_drift_bar *drift_bar, tn_vec3_bar acceleration_bar, const tn_drift *drift,
                            tn_vec3 arm);

#endif
