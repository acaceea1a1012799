#include "base/number.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Switch this thread alone to the C locale, and return the locale to go back to. The C library hands out
 * its built-in object for "C", so this allocates nothing. */
static locale_t enter_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous) {
    freelocale(uselocale(previous));
}

bool tn_number_parse(const char *text, double *value, const char **end) {
    char *stop = NULL;
    const locale_t previous = enter_c_locale();
    *value = strtod(text, &stop);
    leave_c_locale(previous);
    if (end) *end = stop;
    return stop != text && (end || stop[strspn(stop, " \t\r\n")] == '\0');
}

char *tn_number_format(char text[TN_NUMBER_SIZE], double value) {
    /* Up to DBL_DIG digits survive in a normal double and %g drops trailing zeros, so start there. */
    const int fewest = fpclassify(value) == FP_SUBNORMAL ? 1 : DBL_DIG;
    const locale_t previous = enter_c_locale();
    for (int digits = fewest; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, TN_NUMBER_SIZE, "%.*g", digits, isnan(value) ? fabs(value) : value);
        if (strtod(text, NULL) == value) break;
    }
    leave_c_locale(previous);
    return text;
}
