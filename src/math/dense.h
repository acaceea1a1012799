/* In-place factorisations of the small or banded row-major matrices of a step. They skip zeros, so a
 * chain of bodies costs far less than n^3. */
#ifndef TN_MATH_DENSE_H
#define TN_MATH_DENSE_H

#include <stdbool.h>

/* Zero all that tn_ldu_factor will read, or the whole matrix if envelope is NULL. Row i of A has no entries
 * before column envelope[i], which must not fall as i rises. */
void tn_ldu_clear(double *matrix, const int *envelope, int n);
/* A = U' D L, with L and U unit lower triangular. `lower` holds the lower triangle of A and `upper` that of
 * A'; their other entries serve as scratch. Elimination starts from the last row and never pivots, so that a
 * tree's pattern does not fill. The diagonals receive 1 / D. first[i] comes as the envelope, and leaves as
 * the column where row i of L or U starts. False if a pivot is zero. For a symmetric A pass one array twice;
 * it must then be positive definite. */
bool tn_ldu_factor(double *lower, double *upper, int *first, int n);
void tn_ldu_solve(const double *lower, const double *upper, const int *first, int n, double *x);

/* Gaussian elimination that swaps row k with row pivots[k], from column k on. The diagonal receives the
 * pivots' reciprocals. False if A is singular. */
bool tn_lu_factor(double *matrix, int *pivots, int n);
void tn_lu_solve(const double *factor, const int *pivots, int n, double *x);

#endif
