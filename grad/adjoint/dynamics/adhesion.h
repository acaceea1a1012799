/* The adjoint of adhesion, with the set of its contacts held fixed. */
#ifndef TN_ADJOINT_DYNAMICS_ADHESION_H
#define TN_ADJOINT_DYNAMICS_ADHESION_H

#include "adjoint/dynamics/tendon.h"
#include "dynamics/adhesion.h"

void tn_drive_body_vjp(const tn_kinematics_bar *bar, const tn_tendon_path_bar *path_bar, int body);

#endif
