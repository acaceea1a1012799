/* The adjoint of the energies. */
#ifndef TN_ADJOINT_STEP_SENSOR_ENERGY_H
#define TN_ADJOINT_STEP_SENSOR_ENERGY_H

#include "adjoint/step/sensor.h"
#include "step/sensor_energy.h"

/* The second sets the arena's `failed` if memory runs out. */
void tn_sense_potential_energy_vjp(const tn_sensing_bar *bar, tn_bar energy_bar);
void tn_sense_kinetic_energy_vjp(const tn_sensing_bar *bar, tn_bar energy_bar);

#endif
