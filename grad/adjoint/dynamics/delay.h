/* The adjoint of delayed controls. Where a delay is a whole number of steps, linear interpolation has a
 * corner and a held value jumps. Both are flagged as ties of the delay and of the time step. A delay of 0 is
 * flagged too, since any other lasts a step at least. */
#ifndef TN_ADJOINT_DYNAMICS_DELAY_H
#define TN_ADJOINT_DYNAMICS_DELAY_H

#include "adjoint/dynamics/forces.h"
#include "dynamics/delay.h"

/* Take bar->ctrl to the histories, the delays and bar->given_ctrl. */
void tn_delay_controls_vjp(const tn_forces_bar *bar);
/* Take the histories in act_bar[na] from after the step to before it, and add to ctrl_bar. */
void tn_push_controls_vjp(const tn_model *model, tn_bar *act_bar, tn_bar *ctrl_bar);

/* age = delay / h, less a constant. jump_bar is the effect of a kink there, or zero. */
void tn_age_vjp(const tn_model_bar *model_bar, tn_bar age_bar, tn_bar jump_bar, const tn_real *delay);

#endif
