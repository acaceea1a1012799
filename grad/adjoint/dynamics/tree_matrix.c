#include "adjoint/dynamics/tree_matrix.h"

void tn_tree_matrix_solve_bar(const tn_model *model, const tn_tree_matrix *factor, tn_bar *x) {
    const tn_dof *dofs = model->dofs;
    for (int k = model->nv - 1; k >= 0; k--) {
        const tn_real *row = factor->lower + dofs[k].mass_row;
        x[k] *= row[dofs[k].depth];
        for (int j = dofs[k].parent; j >= 0; j = dofs[j].parent) x[j] -= row[dofs[j].depth] * x[k];
    }
    for (int k = 0; k < model->nv; k++)
        for (int i = dofs[k].parent; i >= 0; i = dofs[i].parent)
            x[k] -= factor->upper[dofs[k].mass_row + dofs[i].depth] * x[i];
}
