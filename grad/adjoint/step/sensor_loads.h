/* The adjoint of the sensors that read solved constraints. Which contacts and stops they read is held fixed.
 */
#ifndef TN_ADJOINT_STEP_SENSOR_LOADS_H
#define TN_ADJOINT_STEP_SENSOR_LOADS_H

#include "adjoint/step/sensor_subtrees.h"
#include "step/sensor_loads.h"

void tn_sense_support_vjp(const tn_sensing_bar *bar, const tn_spatial_bar *wrench_bar, int site);
/* force = impulse / h */
void tn_row_force_vjp(const tn_sensing_bar *bar, tn_bar force_bar, int row);
void tn_sense_touch_vjp(const tn_sensing_bar *bar, tn_bar value_bar, int site);
/* Sets the arena's `failed` if memory runs out. */
void tn_sense_limit_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor);

#endif
