/* The adjoint of a problem's rows. Scales only steer solvers, and have none. */
#ifndef TN_ADJOINT_CONSTRAINT_PROBLEM_H
#define TN_ADJOINT_CONSTRAINT_PROBLEM_H

#include "adjoint/math/spatial.h"
#include "constraint/rule.h"

typedef struct {
    tn_spatial_bar wrench;
    tn_bar target, compliance;
} tn_row_bar;

/* Only groups that carry an impulse have adjoints. */
typedef struct {
    const tn_problem *problem;
    const tn_solution *solution;
    const tn_bar *momentum;   /* [nv]: the adjoint of any momentum that is added to the balance. */
    const tn_regime *regimes; /* Of the blocks. */
    tn_spatial_bar **bases;   /* Of the groups; NULL where every block is open. */
    tn_row_bar *rows;
} tn_problem_bar;

/* twist = B velocity */
static inline void tn_group_twist_vjp(tn_spatial_bar *basis_bar, tn_bar *velocity_bar,
                                      const tn_spatial_bar *twist_bar, const tn_group *group,
                                      const double *velocity) {
    for (int k = 0; k < group->dof_count; k++) {
        tn_spatial_bar_gain(&basis_bar[k], velocity[group->dofs[k]], twist_bar);
        if (velocity_bar) velocity_bar[group->dofs[k]] += tn_spatial_bar_dot(&group->basis[k], twist_bar);
    }
}

#endif
