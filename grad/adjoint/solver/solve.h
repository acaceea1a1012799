/* The implicit derivative of a converged solve. It depends on the solution, not on how that was found.
 *
 * The solution satisfies r = M (w - free_velocity) - J' f = 0. Solve H' z = w_bar, with H = dr/dw; every
 * other adjoint is then the derivative of -z' r at fixed w. Each block stays in the regime that the report
 * gave it. */
#ifndef TN_ADJOINT_SOLVER_SOLVE_H
#define TN_ADJOINT_SOLVER_SOLVE_H

#include "adjoint/constraint/problem.h"
#include "solver/hessian.h"

/* The adjoints of what a sensor reads of a solution, besides its velocity. */
typedef struct {
    tn_bar *impulses;         /* [row_count] */
    tn_spatial_bar *wrenches; /* [group_count]: of tn_group_wrench. */
    tn_bar
        *tendons; /* [tendon_count], or NULL: of any impulse along each, for the bound of its dry friction. */
} tn_load_bar;

typedef struct {
    tn_lane_set lanes;  /* Those of the island in which any block is not open. If none, the rest is unset. */
    tn_hessian hessian; /* Factored. */
    tn_skyline unfactored; /* Only if H is unsymmetric in some lane. */
} tn_island_factor;

/* What any number of reverse passes through one solve share. */
typedef struct {
    const tn_problem *problem;
    const tn_solution *solution;
    tn_linear linear;
    bool *loaded; /* For each group: whether any block is not open, in any lane. */
    tn_island_factor *factors;
    tn_lane_set *factored;               /* For each tree: the lanes in which it is part of some factor. */
    const tn_load_bar *load_bar;         /* NULL once prepared; a sensor sets it before its reverse pass. */
    const tn_response *const *responses; /* NULL once prepared; see adjoint/response.h. */
} tn_solve_adjoint;

tn_status tn_solve_adjoint_prepare(tn_solve_adjoint *adjoint, const tn_problem *problem,
                                   const tn_solution *solution, tn_arena *arena, tn_error *err);
/* Turn velocity_bar[nv] into z, and set the rows' adjoints. The terms in M and free_velocity are the
 * caller's. False if memory runs out. */
bool tn_solve_vjp(tn_problem_bar *problem_bar, tn_bar *velocity_bar, const tn_solve_adjoint *adjoint,
                  tn_arena *arena);
/* Its part for one group. Sets the adjoints of the rows from those of the group's wrench and, unless NULL,
 * the impulses. Returns that of its twist B w. */
tn_spatial_bar tn_group_rows_vjp(const tn_problem_bar *problem_bar, const tn_group *group,
                                 const tn_spatial_bar *wrench_bar, const tn_bar *impulses_bar,
                                 const tn_solve_adjoint *adjoint);

#endif
