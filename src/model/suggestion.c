#include "model/suggestion.h"

#include <stdio.h>
#include <string.h>

enum { COMPARED_LENGTH = 128 }; /* Longer names are judged by their start. */

static int smaller(int a, int b) {
    return a < b ? a : b;
}

/* The fewest insertions, deletions, substitutions and swaps of neighbours that turn a into b. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int rows[3][COMPARED_LENGTH + 1] = {{0}};
    for (int j = 0; j <= b_length; j++) rows[0][j] = j;
    for (int i = 1; i <= a_length; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (int j = 1; j <= b_length; j++) {
            row[j] = smaller(above[j - 1] + (a[i - 1] != b[j - 1]), smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void tn_suggestion_offer(tn_suggestion *suggestion, const char *candidate, size_t length) {
    const int distance = edit_distance(suggestion->wanted, (int)strnlen(suggestion->wanted, COMPARED_LENGTH),
                                       candidate, smaller((int)length, COMPARED_LENGTH));
    if (suggestion->nearest && distance >= suggestion->distance) return;
    *suggestion = (tn_suggestion){suggestion->wanted, candidate, (int)length, distance};
}

void tn_suggestion_append(const tn_suggestion *suggestion, tn_error *err) {
    if (!err || !suggestion->nearest) return;
    const size_t used = strlen(err->message);
    (void)snprintf(err->message + used, sizeof err->message - used, "; did you mean '%.*s'?",
                   suggestion->length, suggestion->nearest);
}
