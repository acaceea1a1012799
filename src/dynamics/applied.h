/* Forces from outside: a wrench on each body, and a force on each dof. Their row is kinematics->ctrl. */
#ifndef TN_DYNAMICS_APPLIED_H
#define TN_DYNAMICS_APPLIED_H

#include "dynamics/forces.h"
#include "model/inputs.h"

static inline bool tn_is_pushed(const tn_model *model, int body) {
    return body > 0 && tn_takes_any(tn_wrench_inputs(model, body), 6);
}
/* The force at a body's centre of mass and the torque, in the world's axes. */
tn_spatial tn_applied_wrench(const tn_kinematics *kinematics, int body);
/* Those of all moving bodies, about their trees' origins. NULL if memory runs out. */
tn_spatial *tn_applied_wrenches(const tn_kinematics *kinematics, tn_arena *arena);
/* forces->applied += qfrc + J' xfrc. False if memory runs out. */
bool tn_add_outside_forces(const tn_forces *forces, tn_arena *arena);

#endif
