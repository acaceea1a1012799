/* The energies of the whole model. */
#ifndef TN_STEP_SENSOR_ENERGY_H
#define TN_STEP_SENSOR_ENERGY_H

#include "step/sensor.h"

/* Of gravity, from the world's origin, and of the springs of joints and tendons. */
double tn_sense_potential_energy(const tn_sensing *at);
/* v' M v / 2 */
double tn_sense_kinetic_energy(const tn_sensing *at);

#endif
