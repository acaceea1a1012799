/* The adjoint of actuator forces. */
#ifndef TN_ADJOINT_DYNAMICS_ACTUATION_H
#define TN_ADJOINT_DYNAMICS_ACTUATION_H

#include "adjoint/dynamics/forces.h"
#include "dynamics/actuation.h"

/* Adds to bar->compensation and bar->transmissions, among others. False if memory runs out. */
bool tn_add_actuation_vjp(const tn_forces_bar *bar);
/* Take act_bar[na] from after the step to before it, and add to rates_bar[na] and to the efforts of `forces`.
 */
void tn_advance_activations_vjp(const tn_model_bar *model_bar, tn_bar *act_bar, tn_bar *rates_bar,
                                tn_effort_bar *efforts_bar, const tn_forces *forces, const tn_real *rates);

#endif
