/* The derivative B of the bias force with respect to velocity, for a free body that carries no joints. */
#ifndef TN_DYNAMICS_GYRATION_H
#define TN_DYNAMICS_GYRATION_H

#include "dynamics/kinematics.h"

/* A tree of one free joint. */
static inline bool tn_is_lone_body(const tn_model *model, const tn_tree *tree) {
    return tree->dof_count == 6 && model->joints[model->dofs[tree->first_dof].joint].type == TN_JOINT_FREE;
}
/* Of all its bodies. */
tn_inertia tn_lone_inertia(const tn_kinematics *kinematics, const tn_tree *tree);
/* The twist that the last three of the tree's six rates give. B ignores the first three. */
tn_spatial tn_spin_twist(const tn_kinematics *kinematics, const tn_tree *tree, const tn_real *rates);
/* With V the spin twist of the velocity, B takes a spin twist X to the wrench V x* I X + X x* I V. */
tn_spatial tn_gyration_change(const tn_inertia *inertia, const tn_spatial *spin, const tn_spatial *change);

#endif
