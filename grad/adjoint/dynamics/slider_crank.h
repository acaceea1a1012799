/* The adjoint of a slider-crank. A rod that just reaches the axis counts as too short. */
#ifndef TN_ADJOINT_DYNAMICS_SLIDER_CRANK_H
#define TN_ADJOINT_DYNAMICS_SLIDER_CRANK_H

#include "adjoint/dynamics/tendon.h"
#include "dynamics/slider_crank.h"

void tn_drive_crank_vjp(const tn_kinematics_bar *bar, const tn_tendon_path_bar *path_bar,
                        const tn_actuator *actuator);

#endif
