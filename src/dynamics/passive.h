/* Springs, dampers and gravity compensation. */
#ifndef TN_DYNAMICS_PASSIVE_H
#define TN_DYNAMICS_PASSIVE_H

#include "dynamics/lookahead.h"

/* These add to forces->applied. */
void tn_add_springs(const tn_forces *forces);
void tn_add_dampers(const tn_forces *forces);
/* Also adds to forces->compensation. Joints that count it as actuation get it from there. False if memory
 * runs out. */
bool tn_add_compensation(tn_forces *forces, tn_arena *arena);

/* With that of a stiff spring. A model with polynomials has tn_dof_slopes instead. */
static inline tn_real tn_dof_damping(const tn_model *model, int dof) {
    return (model->disabled.damper ? tn_splat(0) : model->joints[model->dofs[dof].joint].damping) +
           tn_dof_spring_damping(model, dof);
}

/* How far a joint is from where its spring rests: one number for each dof. */
void tn_joint_stretch(const tn_model *model, const tn_joint *joint, const tn_real *qpos, tn_real *stretch);
/* How far a length lies outside the range where the tendon is slack. */
static inline tn_real tn_tendon_stretch(const tn_tendon *tendon, tn_real length) {
    return tn_max(length - tendon->spring_length[1], 0) + tn_min(length - tendon->spring_length[0], 0);
}

/* It has neither spring nor damper, as is usual for a muscle's. */
static inline bool tn_tendon_is_inert(const tn_model *model, const tn_tendon *tendon) {
    return !model->polynomial && tn_all((tendon->stiffness == 0) & (tendon->damping == 0));
}

static inline bool tn_compensation_enabled(const tn_model *model) {
    return tn_passive_enabled(model) && !model->disabled.gravity;
}
/* The wrench that lifts each body's compensated weight. NULL if there is none, or memory runs out. */
tn_spatial *tn_compensation_wrenches(const tn_kinematics *kinematics, tn_arena *arena);

#endif
