/* What follows from an actuator's parameters. A servo's bias follows from its gain; a damping ratio and a
 * muscle's scale also feel the inertia that the actuator moves. */
#ifndef TN_DYNAMICS_SERVO_H
#define TN_DYNAMICS_SERVO_H

#include "dynamics/constants.h"

/* An actuator whose inverse weight is no larger moves nothing, and a damping ratio gives it no damping. */
#define TN_LEAST_INVERSE_WEIGHT 1e-15

/* Its inverse weight; for an orientation servo, the mean over its axes. */
double tn_felt_weight(const tn_model *model, const tn_actuator *actuator);
/* response[nv] is scratch. */
void tn_derive_actuators(tn_model *model, const tn_reference_pose *reference, double *response);

#endif
