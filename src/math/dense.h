/* In-place factorisations of the small or banded row-major matrices of a step. They skip zeros, so a
 * chain of bodies costs far less than n^3. */
#ifndef TN_MATH_DENSE_H
#define TN_MATH_DENSE_H

#include <stdbool.h>

/* A = L' D L from the lower triangle, eliminating from the last row, so that a tree's pattern does not fill.
 * The diagonal receives 1 / D, and first[i] the column where row i of L starts. False unless A is positive
 * definite. */
bool tn_ldl_factor(double *matrix, int *first, int n);
void tn_ldl_solve(const double *factor, const int *first, int n, double *x);

/* Gaussian elimination that swaps row k with row pivots[k], from column k on. The diagonal receives the
 * pivots' reciprocals. False if A is singular. */
bool tn_lu_factor(double *matrix, int *pivots, int n);
void tn_lu_solve(const double *factor, const int *pivots, int n, double *x);

#endif
