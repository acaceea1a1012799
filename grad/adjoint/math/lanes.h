/* The adjoint of one number: x_bar is d(loss)/dx, and adjoints accumulate.
 *
 * A tn_bar holds TN_LANES independent losses, so that the rows of a Jacobian share a reverse pass. The
 * Makefile compiles grad/adjoint twice: an ordinary copy, and a wide one that only adjoint/rows.h exposes.
 * Reverse code is linear in the adjoints, so a lane gets the same bits in either. */
#ifndef TN_ADJOINT_MATH_LANES_H
#define TN_ADJOINT_MATH_LANES_H

#include <stdbool.h>

#ifdef TN_WIDE
enum { TN_LANES = TN_WIDE };
#else
enum { TN_LANES = 2 };
#endif
typedef double tn_bar __attribute__((vector_size(TN_LANES * sizeof(double)), aligned(16)));
#define TN_LANE(bar, lane) ((bar)[lane])

/* For skipping work that would add nothing. No other branch may depend on an adjoint. */
static inline bool tn_bars_are_zero(const tn_bar *bars, int count) {
    __auto_type any = bars[0] != 0;
    for (int i = 1; i < count; i++) any |= bars[i] != 0;
    for (int lane = 0; lane < TN_LANES; lane++)
        if (TN_LANE(any, lane)) return false;
    return true;
}

#endif
