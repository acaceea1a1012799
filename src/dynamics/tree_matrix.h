/* An unsymmetric matrix that couples each dof only with its ancestors, as M does. */
#ifndef TN_DYNAMICS_TREE_MATRIX_H
#define TN_DYNAMICS_TREE_MATRIX_H

#include "model/model.h"

/* Each is stored as M is. The diagonal of `upper` is not read. */
typedef struct {
    tn_real *lower, *upper; /* The dofs' rows, and their columns. */
} tn_tree_matrix;

/* In place, A = (I + U) L, from the leaves up, which fills nothing in. The diagonal receives the reciprocals
 * of L's. Returns a dof whose pivot is zero or not finite in some lane, or -1. */
int tn_tree_matrix_factor(const tn_model *model, const tn_tree_matrix *matrix);
/* x[nv] = A^-1 x */
void tn_tree_matrix_solve(const tn_model *model, const tn_tree_matrix *factor, tn_real *x);

#endif
