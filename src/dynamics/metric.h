/* The springs and dampers of MuJoCo's discrete integrator.
 *
 * A spring of stiffness K pulls by the length that it will have at the step's end. That makes it the explicit
 * spring beside an implicit damper hK, so D + hK stands for D. Slopes that are negative stay explicit. */
#ifndef TN_DYNAMICS_METRIC_H
#define TN_DYNAMICS_METRIC_H

#include "dynamics/slopes.h"

/* Of a tendon or an actuator, numbered as the dampers of dynamics/damping.h are. The rate is not set. */
tn_slopes tn_path_slopes(const tn_forces *forces, int damper);

static inline tn_real tn_metric_damping(const tn_model *model, tn_slopes slopes) {
    return tn_max(slopes.damping, 0) + model->timestep * tn_max(slopes.stiffness, 0);
}
/* Add the force of those dampers at the step's start, -hK v, to forces->applied. */
void tn_add_spring_lookahead(const tn_forces *forces);

#endif
