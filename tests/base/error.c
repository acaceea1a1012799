#include "base/error.h"

#include <string.h>

#include "support/check.h"

Test(base_error, context_goes_in_front_and_a_long_message_is_cut) {
    tn_error err;
    cr_assert_eq(tn_fail(&err, TN_BAD_INPUT, "mass is %d", -1), TN_BAD_INPUT);
    tn_error_prefix(&err, "%s:%d: ", "arm.xml", 7);
    cr_assert_str_eq(err.message, "arm.xml:7: mass is -1");
    tn_error_prefix(&err, "%1020s", "");
    cr_assert_eq(strlen(err.message), sizeof err.message - 1);
    cr_assert_str_eq(err.message + 1020, "arm");
}
