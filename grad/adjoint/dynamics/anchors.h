/* The adjoint of the frames of connect and weld equalities. */
#ifndef TN_ADJOINT_DYNAMICS_ANCHORS_H
#define TN_ADJOINT_DYNAMICS_ANCHORS_H

#include "adjoint/dynamics/kinematics.h"
#include "dynamics/anchors.h"

/* `bar` is that of the reference pose. */
void tn_derive_anchors_vjp(const tn_kinematics_bar *bar);

#endif
