/* The adjoint of the end of a discrete step. */
#ifndef TN_ADJOINT_STEP_FREE_SPIN_H
#define TN_ADJOINT_STEP_FREE_SPIN_H

#include "adjoint/step/stage.h"

/* Take velocity_bar[nv] from v+ to w. False if memory runs out. */
bool tn_spin_free_bodies_vjp(const tn_forces_bar *bar, tn_bar *velocity_bar, const tn_step_data *step);

#endif
