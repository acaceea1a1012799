/* Forces applied to the joints: damping and motors. */
#ifndef TN_DYNAMICS_FORCES_H
#define TN_DYNAMICS_FORCES_H

#include "model/model.h"

typedef struct {
    double force;
    bool follows_ctrl; /* False where a range holds it. At the very end of a range it still follows. */
} tn_motor_output;

tn_motor_output tn_motor(const tn_actuator *actuator, double ctrl);
/* forces[nv] = gear * motor force - damping * qvel. ctrl may be NULL for zeros. */
void tn_applied_forces(const tn_model *model, const double *qvel, const double *ctrl, double *forces);
bool tn_has_damping(const tn_model *model);

#endif
