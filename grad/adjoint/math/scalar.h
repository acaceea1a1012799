/* Derivatives of tn_max, tn_min and tn_clamp. A tie gives each side half, as a central difference does. */
#ifndef TN_ADJOINT_MATH_SCALAR_H
#define TN_ADJOINT_MATH_SCALAR_H

/* d max(a, b) / da, which is also d min(a, b) / db. */
static inline double tn_max_slope(double a, double b) {
    return a > b ? 1 : a == b ? 0.5 : 0;
}
static inline double tn_clamp_slope(double value, double low, double high) {
    return tn_max_slope(value, low) * tn_max_slope(high, value);
}

#endif
