/* Assertions shared by all suites. Each fails on NaN. */
#ifndef TN_TESTS_CHECK_H
#define TN_TESTS_CHECK_H

#include <criterion/criterion.h>
#include <math.h>
#include <tenon/tenon.h>

#define assert_near(got, want, tolerance)                                                                    \
    do {                                                                                                     \
        const double near_got = (got), near_want = (want), near_tolerance = (tolerance);                     \
        if (!(fabs(near_got - near_want) <= near_tolerance))                                                 \
            cr_assert_fail("%s is %.15g, not %.15g within %g", #got, near_got, near_want, near_tolerance);   \
    } while (0)

/* The call passes `&err` as its tn_error. */
#define assert_ok(call)                                                                                      \
    do {                                                                                                     \
        tn_error err = {{0}};                                                                                \
        if ((call) != TN_OK) cr_assert_fail("%s: %s", #call, err.message);                                   \
    } while (0)

#endif
