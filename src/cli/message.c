#include "message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "memory.h"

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

static int least(int a, int b) {
    return a < b ? a : b;
}

/* Levenshtein's: the fewest letters to add, drop or change. */
static int edit_distance(const char *from, const char *to) {
    const int length = (int)strlen(to);
    int *costs = new_array(int, length + 1);
    for (int i = 0; i <= length; i++) costs[i] = i;
    for (; *from; from++) {
        int diagonal = costs[0]++;
        for (int i = 1; i <= length; i++) {
            const int changed = diagonal + (*from != to[i - 1]);
            diagonal = costs[i];
            costs[i] = least(changed, 1 + least(costs[i], costs[i - 1]));
        }
    }
    return costs[length];
}

void suggestion_offer(suggestion *best, const char *known) {
    const size_t typed_length = strlen(best->typed);
    const int distance = edit_distance(best->typed, known);
    const int abbreviates = typed_length > 0 && strncmp(known, best->typed, typed_length) == 0;
    if (!abbreviates && distance > 1 + (int)typed_length / 4) return;
    if (best->nearest && best->distance <= distance) return;
    best->nearest = known;
    best->distance = distance;
}
