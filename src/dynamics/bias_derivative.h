/* The derivative B of the bias force by the velocity, for whole trees. It leaves out the tendons' armature,
 * as MuJoCo does. */
#ifndef TN_DYNAMICS_BIAS_DERIVATIVE_H
#define TN_DYNAMICS_BIAS_DERIVATIVE_H

#include "dynamics/inverse.h"
#include "dynamics/tree_matrix.h"

/* matrix += scale B, at the motion whose inverse dynamics gave the bias. False if memory runs out. */
bool tn_add_bias_derivative(const tn_tree_matrix *matrix, tn_real scale, const tn_motion *bias,
                            const tn_kinematics *kinematics, tn_arena *scratch);

#endif
