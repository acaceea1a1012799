/* The adjoint of reading a sensor's history. Its kinks are those of adjoint/dynamics/delay.h. */
#ifndef TN_ADJOINT_STEP_SENSOR_HISTORY_H
#define TN_ADJOINT_STEP_SENSOR_HISTORY_H

#include "adjoint/step/sensor.h"
#include "step/sensor_history.h"

void tn_sense_recalled_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor,
                           int component);

#endif
