/* H = M + J'GJ of one island, and its factors. */
#ifndef TN_SOLVER_HESSIAN_H
#define TN_SOLVER_HESSIAN_H

#include "solver/linear.h"
#include "solver/ordering.h"

typedef struct tn_hessian_term tn_hessian_term;

typedef struct {
    const tn_island *island;
    tn_ordering ordering;
    double *matrix,
        *other; /* Before factoring, the lower triangles of H' and, unless it is symmetric, of H. */
    int *indices;
    tn_hessian_term *terms; /* Scratch, as is the vector. */
    double *vector;
    bool symmetric;
} tn_hessian;

/* False if memory runs out. */
bool tn_hessian_open(tn_hessian *hessian, const tn_problem *problem, const tn_island *island,
                     tn_arena *arena);
/* These return false if H is singular. Newton's steps are checked afterwards, so they do without pivoting. */
bool tn_hessian_factor(tn_hessian *hessian, const tn_linear *linear, const tn_problem *problem);
/* For the adjoint: leave in `matrix` the factor of H', by tn_ldu_factor if symmetric, else by tn_lu_factor.
 */
bool tn_hessian_factor_transposed(tn_hessian *hessian, const tn_linear *linear, const tn_problem *problem);
/* After tn_hessian_factor, solve in place for the island's entries of x[nv]. */
void tn_hessian_solve(const tn_hessian *hessian, double *x);

#endif
