/* The adjoint of forces from outside. */
#ifndef TN_ADJOINT_DYNAMICS_APPLIED_H
#define TN_ADJOINT_DYNAMICS_APPLIED_H

#include "adjoint/dynamics/forces.h"
#include "dynamics/applied.h"

/* For a body's applied wrench, taken about a point from which its centre of mass lies at `arm`. The point
 * counts as fixed. */
void tn_applied_wrench_vjp(const tn_kinematics_bar *bar, const tn_spatial_bar *wrench_bar, int body,
                           tn_vec3 arm);
/* False if memory runs out. */
bool tn_add_outside_forces_vjp(const tn_forces_bar *bar);

#endif
