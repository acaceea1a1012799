#include "base/number.h"

#include <float.h>

#include "support/check.h"
#include "support/random.h"

Test(base_number, is_written_short) {
    char text[TN_NUMBER_SIZE];
    cr_assert_str_eq(tn_number_format(text, 0.1), "0.1");
    cr_assert_str_eq(tn_number_format(text, -30000), "-30000");
    cr_assert_str_eq(tn_number_format(text, 0.1 + 0.2), "0.30000000000000004");
    cr_assert_str_eq(tn_number_format(text, DBL_TRUE_MIN), "5e-324");
}

Test(base_number, reads_back_exactly_at_every_magnitude) {
    gsl_rng *rng = seeded_rng(1);
    for (int exponent = DBL_MIN_EXP - DBL_MANT_DIG; exponent < DBL_MAX_EXP; exponent++) {
        const double value = ldexp(gsl_ran_gaussian(rng, 0.1), exponent);
        char text[TN_NUMBER_SIZE];
        double read = NAN;
        cr_assert(tn_number_parse(tn_number_format(text, value), &read, NULL) && read == value, "%s", text);
    }
    gsl_rng_free(rng);
}

Test(base_number, only_spaces_may_follow_unless_the_end_is_asked_for) {
    double value;
    const char *end;
    cr_assert(tn_number_parse(" 2.5 \r\n", &value, NULL) && value == 2.5);
    cr_assert_not(tn_number_parse("2.5 m", &value, NULL));
    cr_assert_not(tn_number_parse(" ", &value, &end));
    cr_assert(tn_number_parse("2.5 m", &value, &end));
    cr_assert_str_eq(end, " m");
}
