#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void tn_error_write(tn_error *err, const char *format, ...) {
    if (!err) return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
}

void tn_error_prefix(tn_error *err, const char *format, ...) {
    if (!err) return;
    const tn_error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    strncat(err->message, cause.message, sizeof err->message - strlen(err->message) - 1);
}
