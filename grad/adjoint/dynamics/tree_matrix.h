/* The transposed solve with an unsymmetric matrix along the trees. */
#ifndef TN_ADJOINT_DYNAMICS_TREE_MATRIX_H
#define TN_ADJOINT_DYNAMICS_TREE_MATRIX_H

#include "adjoint/math/lanes.h"
#include "dynamics/tree_matrix.h"

/* x[nv] = A^-T x */
void tn_tree_matrix_solve_bar(const tn_model *model, const tn_tree_matrix *factor, tn_bar *x);

#endif
