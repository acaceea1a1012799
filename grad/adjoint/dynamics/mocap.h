/* The adjoint of mocap poses. */
#ifndef TN_ADJOINT_DYNAMICS_MOCAP_H
#define TN_ADJOINT_DYNAMICS_MOCAP_H

#include "adjoint/dynamics/kinematics.h"
#include "dynamics/mocap.h"

/* Take the adjoint of a pose to the seven inputs that give it. */
void tn_given_pose_vjp(const tn_kinematics_bar *bar, const tn_pose_bar *pose_bar, const tn_input *inputs);

#endif
