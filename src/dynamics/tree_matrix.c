#include "dynamics/tree_matrix.h"

int tn_tree_matrix_factor(const tn_model *model, const tn_tree_matrix *matrix) {
    for (int k = model->nv - 1; k >= 0; k--) {
        const tn_dof *dof = &model->dofs[k];
        tn_real *row = matrix->lower + dof->mass_row, *column = matrix->upper + dof->mass_row;
        const tn_real inverse = 1 / row[dof->depth];
        if (!tn_all(tn_is_finite(inverse))) return k;
        row[dof->depth] = inverse;
        for (int d = 0; d < dof->depth; d++) column[d] *= inverse;
        for (int i = dof->parent, depth = dof->depth - 1; i >= 0; i = model->dofs[i].parent, depth--) {
            const int first = model->dofs[i].mass_row;
            for (int d = 0; d <= depth; d++) {
                matrix->lower[first + d] -= column[depth] * row[d];
                matrix->upper[first + d] -= column[d] * row[depth];
            }
        }
    }
    return -1;
}

void tn_tree_matrix_solve(const tn_model *model, const tn_tree_matrix *factor, tn_real *x) {
    const tn_dof *dofs = model->dofs;
    for (int k = model->nv - 1; k >= 0; k--)
        for (int i = dofs[k].parent; i >= 0; i = dofs[i].parent)
            x[i] -= factor->upper[dofs[k].mass_row + dofs[i].depth] * x[k];
    for (int k = 0; k < model->nv; k++) {
        const tn_real *row = factor->lower + dofs[k].mass_row;
        for (int j = dofs[k].parent; j >= 0; j = dofs[j].parent) x[k] -= row[dofs[j].depth] * x[j];
        x[k] *= row[dofs[k].depth];
    }
}
