/* Solving with the mass matrix in a reverse pass. M itself is differentiated through inverse dynamics. */
#ifndef TN_ADJOINT_DYNAMICS_MASS_H
#define TN_ADJOINT_DYNAMICS_MASS_H

#include "adjoint/math/vec3.h"
#include "dynamics/mass.h"

/* tn_mass_solve on each lane of one tree's entries. scratch holds nv numbers. */
static inline void tn_mass_solve_lanes(const tn_model *model, const tn_tree *tree, const double *factor,
                                       tn_bar *x, double *scratch) {
    const int begin = tree->first_dof, end = begin + tree->dof_count;
    for (int lane = 0; lane < TN_LANES; lane++) {
        for (int i = begin; i < end; i++) scratch[i] = x[i][lane];
        tn_mass_solve(model, tree, factor, scratch);
        for (int i = begin; i < end; i++) x[i][lane] = scratch[i];
    }
}

#endif
