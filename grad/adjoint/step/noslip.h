/* The adjoint of noslip's sweeps, as they ran. Each update stays inside its ball, or on its rim. */
#ifndef TN_ADJOINT_STEP_NOSLIP_H
#define TN_ADJOINT_STEP_NOSLIP_H

#include "adjoint/step/stage.h"

/* As tn_solve_vjp, for the solve and the sweeps after it. What the sweeps owe to M and to the bounds of dry
 * friction goes to `bar`. */
bool tn_noslip_vjp(const tn_forces_bar *bar, tn_problem_bar *problem_bar, tn_bar *velocity_bar,
                   const tn_stage_adjoint *adjoint);

#endif
