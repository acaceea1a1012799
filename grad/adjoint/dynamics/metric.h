/* The adjoint of the discrete integrator's springs and dampers. A slope of 0 is differentiated from above. */
#ifndef TN_ADJOINT_DYNAMICS_METRIC_H
#define TN_ADJOINT_DYNAMICS_METRIC_H

#include "adjoint/dynamics/slopes.h"
#include "dynamics/metric.h"

void tn_path_slopes_vjp(const tn_forces_bar *bar, int damper, tn_slopes_bar slopes_bar);
tn_slopes_bar tn_metric_damping_vjp(const tn_model_bar *model_bar, tn_bar damping_bar, tn_slopes slopes);
void tn_add_spring_lookahead_vjp(const tn_forces_bar *bar);

#endif
