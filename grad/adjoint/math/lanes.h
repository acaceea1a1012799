/* The adjoint of one number: x_bar is d(loss)/dx, and adjoints accumulate.
 *
 * The Makefile compiles grad/adjoint twice. In the ordinary copy a tn_bar is a double. In the wide copy,
 * which only adjoint/rows.h exposes, it is a vector of independent losses, so that the rows of a Jacobian
 * share a reverse pass. Reverse code is linear in the adjoints, so a lane gets the ordinary copy's bits. */
#ifndef TN_ADJOINT_MATH_LANES_H
#define TN_ADJOINT_MATH_LANES_H

#include <stdbool.h>

#ifdef TN_WIDE
enum { TN_LANES = TN_WIDE };
typedef double tn_bar __attribute__((vector_size(TN_LANES * sizeof(double)), aligned(16)));
#define TN_LANE(bar, lane) ((bar)[lane])
#else
enum { TN_LANES = 1 };
typedef double tn_bar;
#define TN_LANE(bar, lane) ((&(bar))[lane])
#endif

/* For skipping work that would add nothing. No other branch may depend on an adjoint. */
static inline bool tn_bars_are_zero(const tn_bar *bars, int count) {
    __auto_type any = bars[0] != 0;
    for (int i = 1; i < count; i++) any |= bars[i] != 0;
    for (int lane = 0; lane < TN_LANES; lane++)
        if (TN_LANE(any, lane)) return false;
    return true;
}

#endif
