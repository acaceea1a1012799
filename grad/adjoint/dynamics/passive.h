/* The adjoint of springs, dampers and gravity compensation. */
#ifndef TN_ADJOINT_DYNAMICS_PASSIVE_H
#define TN_ADJOINT_DYNAMICS_PASSIVE_H

#include "adjoint/dynamics/forces.h"
#include "dynamics/passive.h"

void tn_add_springs_and_dampers_vjp(const tn_forces_bar *bar);
/* False if memory runs out. */
bool tn_add_compensation_vjp(const tn_forces_bar *bar);

#endif
