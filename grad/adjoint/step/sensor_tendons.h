/* The adjoint of the loads of spatial tendons on a subtree. */
#ifndef TN_ADJOINT_STEP_SENSOR_TENDONS_H
#define TN_ADJOINT_STEP_SENSOR_TENDONS_H

#include "adjoint/step/sensor.h"
#include "step/sensor_tendons.h"

/* The point is held fixed. */
void tn_subtract_tendon_loads_vjp(const tn_sensing_bar *bar, const tn_spatial_bar *sum_bar,
                                  const tn_subtree *subtree, tn_vec3 point);

#endif
