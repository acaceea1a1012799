#include "math/ball.h"

#include <math.h>

enum { MOST_ITERATIONS = 50 };
/* Newton's method doubles the digits, so one more step from this excess ends within rounding. */
static const double LAST_EXCESS = 1e-8;

/* Gauss-Jordan elimination in place. */
void tn_small_invert(tn_small_inverse *inverse, const double *A, double shift, int size) {
    for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++) inverse->at[i][j] = A[i * size + j] + (i == j ? shift : 0);
    for (int k = 0; k < size; k++) {
        double *own = inverse->at[k];
        inverse->pivots[k] = own[k];
        own[k] = 1;
        for (int j = 0; j < size; j++) own[j] /= inverse->pivots[k];
        for (int i = 0; i < size; i++) {
            if (i == k) continue;
            const double factor = inverse->at[i][k];
            inverse->at[i][k] = 0;
            for (int j = 0; j < size; j++) inverse->at[i][j] -= factor * own[j];
        }
    }
}

/* Newton's method on 1 / |y| = 1 / radius, which rises to its root from m = 0 (More and Sorensen 1983). */
double tn_minimise_in_ball(double *y, const double *A, const double *b, double radius, int size) {
    if (size == 1) {
        *y = fmax(-radius, fmin(radius, -*b / *A));
        return fmax(0, fabs(*b) / radius - *A);
    }
    double multiplier = 0, excess = INFINITY;
    for (int iteration = 0;; iteration++) {
        tn_small_inverse inverse;
        tn_small_invert(&inverse, A, multiplier, size);
        for (int i = 0; i < size; i++) y[i] = -tn_small_dot(inverse.at[i], b, size);
        const double square = tn_small_dot(y, y, size), length = sqrt(square);
        if (iteration == 0 && !(length > radius)) return 0;
        if (!(excess > LAST_EXCESS) || iteration == MOST_ITERATIONS) {
            for (int i = 0; i < size; i++) y[i] *= radius / length;
            return multiplier;
        }
        double curvature = 0;
        for (int i = 0; i < size; i++) curvature += y[i] * tn_small_dot(inverse.at[i], y, size);
        excess = length / radius - 1;
        multiplier += excess * square / curvature;
    }
}
