/* The adjoint of a problem's rows. Scales only steer solvers, and have none. */
#ifndef TN_ADJOINT_CONSTRAINT_PROBLEM_H
#define TN_ADJOINT_CONSTRAINT_PROBLEM_H

#include "adjoint/math/spatial.h"
#include "constraint/rule.h"

typedef struct {
    tn_spatial_bar wrench;
    tn_bar target, compliance;
} tn_row_bar;

/* The columns of the maps from the adjoint of a manifold's wrench to those of its twists after and before the
 * step and of its geoms' poses. See adjoint/response.h. */
typedef struct {
    tn_spatial twist_after[6], twist_before[6], poses[2][6];
} tn_response;

/* Only groups that carry an impulse have adjoints. */
typedef struct {
    const tn_problem *problem;
    const tn_solution *solution;
    const tn_bar *momentum;         /* [nv]: the adjoint of any momentum that is added to the balance. */
    const tn_bar *tendon_loads;     /* As tn_load_bar.tendons. */
    const tn_block_regime *regimes; /* Of the blocks. */
    tn_spatial_bar **bases;         /* Of the groups; NULL where every block is open. */
    tn_row_bar *rows;
    const tn_response *const
        *responses;           /* NULL, or for each group. One that has a response leaves its rows unset, */
    tn_spatial_bar *wrenches; /* and sets its entry here. */
} tn_problem_bar;

/* twist = B velocity */
static inline void tn_group_twist_vjp(tn_spatial_bar *basis_bar, tn_bar *velocity_bar,
                                      const tn_spatial_bar *twist_bar, const tn_group *group,
                                      const tn_real *velocity) {
    if (group->scalar) {
        for (int k = 0; k < group->dof_count; k++) {
            basis_bar[k].at[0] += velocity[group->dofs[k]] * twist_bar->at[0];
            if (velocity_bar) velocity_bar[group->dofs[k]] += group->basis[k].at[0] * twist_bar->at[0];
        }
        return;
    }
    for (int k = 0; k < group->dof_count; k++) {
        tn_spatial_bar_accumulate(&basis_bar[k], velocity[group->dofs[k]], twist_bar);
        if (velocity_bar) velocity_bar[group->dofs[k]] += tn_spatial_bar_dot(&group->basis[k], twist_bar);
    }
}

#endif
