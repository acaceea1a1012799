/* The adjoint of the factors on the rows' compliances. */
#ifndef TN_ADJOINT_STEP_ROW_WEIGHTS_H
#define TN_ADJOINT_STEP_ROW_WEIGHTS_H

#include "adjoint/constraint/problem.h"
#include "adjoint/dynamics/forces.h"
#include "step/row_weights.h"

/* Adds to the rows' wrenches, the groups' bases and `bar`. False if memory runs out. */
bool tn_weigh_rows_vjp(const tn_forces_bar *bar, const tn_problem_bar *problem_bar, const tn_step_data *step);

#endif
