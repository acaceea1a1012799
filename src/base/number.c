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

char *tn_number_format_single(char text[TN_NUMBER_SIZE], double value) {
    const locale_t previous = enter_c_locale();
    snprintf(text, TN_NUMBER_SIZE, "%.*g", FLT_DECIMAL_DIG, fabs(value) <= FLT_MAX ? (float)value : value);
    leave_c_locale(previous);
    return text;
}

static int significant_digits(const char *text, const char *end) {
    int count = 0;
    for (; text < end && *text != 'e' && *text != 'E'; text++)
        count += *text >= (count ? '0' : '1') && *text <= '9';
    return count;
}

bool tn_number_parse_scaled(const char *text, double unit, double *product, const char **end) {
    if (!tn_number_parse(text, product, end)) return false;
    const locale_t previous = enter_c_locale();
    const bool is_long = unit != 1 && significant_digits(text, *end) > DBL_DECIMAL_DIG;
    *product = is_long ? (double)(strtold(text, NULL) * unit) : *product * unit;
    leave_c_locale(previous);
    return true;
}

char *tn_number_format_scaled(char text[TN_NUMBER_SIZE], double unit, double product) {
    enum { MOST_DIGITS = 30 };
    for (int digits = DBL_DIG; digits <= MOST_DIGITS; digits++) {
        const locale_t previous = enter_c_locale();
        snprintf(text, TN_NUMBER_SIZE, "%.*Lg", digits, (long double)product / unit);
        leave_c_locale(previous);
        double back;
        const char *end;
        if (tn_number_parse_scaled(text, unit, &back, &end) && back == product) break;
    }
    return text;
}
