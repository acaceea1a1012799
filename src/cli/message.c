#include "message.h"

#include <stdarg.h>
#include <stdio.h>

void word_error(tn_error *err, const char *format, ...) {
    tn_error worded;
    va_list values;
    va_start(values, format);
    vsnprintf(worded.message, sizeof worded.message, format, values);
    va_end(values);
    *err = worded;
}

tn_status blame(const char *context, tn_status status, tn_error *err) {
    return status == TN_OK ? TN_OK : fail(err, status, "%s: %s", context, err->message);
}

void say(const char *format, ...) {
    fputs("tenon: ", stderr);
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
}
