/* The adjoint of springs, dampers and gravity compensation. */
#ifndef TN_ADJOINT_DYNAMICS_PASSIVE_H
#define TN_ADJOINT_DYNAMICS_PASSIVE_H

#include "adjoint/dynamics/forces.h"
#include "dynamics/passive.h"

void tn_add_springs_vjp(const tn_forces_bar *bar);
void tn_add_dampers_vjp(const tn_forces_bar *bar);
void tn_joint_stretch_vjp(const tn_forces_bar *bar, const tn_bar *stretch_bar, const tn_joint *joint,
                          const tn_real *stretch);
/* Returns length_bar. */
tn_bar tn_tendon_stretch_vjp(const tn_model_bar *model_bar, tn_bar stretch_bar, const tn_tendon *tendon,
                             tn_real length);
void tn_dof_damping_vjp(const tn_model_bar *model_bar, int dof, tn_bar damping_bar);
/* False if memory runs out. */
bool tn_add_compensation_vjp(const tn_forces_bar *bar);

#endif
