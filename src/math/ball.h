/* The least of a small convex quadratic over a ball: minimise y' A y / 2 + b' y, with |y| <= radius. */
#ifndef TN_MATH_BALL_H
#define TN_MATH_BALL_H

enum { TN_MOST_BALL_SIZE = 5 };

/* (A + shift I)^-1, and the pivots of its elimination in the given order. */
typedef struct {
    double at[TN_MOST_BALL_SIZE][TN_MOST_BALL_SIZE];
    double pivots[TN_MOST_BALL_SIZE];
} tn_small_inverse;

/* A is symmetric and row-major. The inverse means nothing unless the pivots are positive. */
void tn_small_invert(tn_small_inverse *inverse, const double *A, double shift, int size);
/* For a positive definite A and a positive radius. Returns the multiplier m in (A + m I) y = -b, which is 0
 * inside the ball. */
double tn_minimise_in_ball(double *y, const double *A, const double *b, double radius, int size);

static inline double tn_small_dot(const double *a, const double *b, int size) {
    double sum = 0;
    for (int i = 0; i < size; i++) sum += a[i] * b[i];
    return sum;
}

#endif
