/* The nearest of several candidates to a name that was not found. */
#ifndef TN_MODEL_SUGGESTION_H
#define TN_MODEL_SUGGESTION_H

#include <tenon/status.h>

/* Set `wanted` and leave the rest zero. */
typedef struct {
    const char *wanted;
    const char *nearest;
    int length, distance;
} tn_suggestion;

/* The candidate need not end with a NUL, and must outlive the suggestion. */
void tn_suggestion_offer(tn_suggestion *suggestion, const char *candidate, size_t length);
/* End the message with "; did you mean '...'?", if there was any candidate. */
void tn_suggestion_append(const tn_suggestion *suggestion, tn_error *err);

#endif
