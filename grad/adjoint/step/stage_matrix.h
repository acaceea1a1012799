/* The adjoint of the matrix of a stage's problem, for what reads more of it than one product. */
#ifndef TN_ADJOINT_STEP_STAGE_MATRIX_H
#define TN_ADJOINT_STEP_STAGE_MATRIX_H

#include "adjoint/dynamics/forces.h"
#include "step/step.h"

/* matrix_bar[mass_entries] is stored as M is, and each entry below the diagonal stands for its mirror image
 * too. Add to it the adjoint of y' M x on one tree, given y_bar[nv] and x[nv]. */
void tn_matrix_product_vjp(tn_bar *matrix_bar, const tn_model *model, const tn_tree *tree,
                           const tn_bar *y_bar, const tn_real *x);
/* Take those of M, and of hD if the problem's matrix has it, to `bar`. False if memory runs out. */
bool tn_stage_matrix_vjp(const tn_forces_bar *bar, const tn_bar *mass_bar, const tn_bar *damping_bar,
                         const tn_step_data *step);

#endif
