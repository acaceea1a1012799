/* The adjoint of inverse dynamics. With qvel NULL it is the derivative of forces_bar' M qacc. */
#ifndef TN_ADJOINT_DYNAMICS_INVERSE_H
#define TN_ADJOINT_DYNAMICS_INVERSE_H

#include "adjoint/dynamics/kinematics.h"
#include "dynamics/inverse.h"

/* qvel_bar and qacc_bar may be NULL. False if memory runs out. */
bool tn_inverse_dynamics_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar, tn_bar *qacc_bar,
                             const tn_bar *forces_bar, const tn_motion *motion, tn_arena *scratch);

#endif
