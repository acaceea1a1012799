/* The adjoint of damping and motors. At the very end of a range, a motor is differentiated on the inside. */
#ifndef TN_ADJOINT_DYNAMICS_FORCES_H
#define TN_ADJOINT_DYNAMICS_FORCES_H

#include "adjoint/model/model.h"
#include "dynamics/forces.h"

void tn_applied_forces_vjp(const tn_model_bar *model_bar, tn_bar *qvel_bar, tn_bar *ctrl_bar,
                           const tn_bar *forces_bar, const double *qvel, const double *ctrl);

#endif
