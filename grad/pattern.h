/* Patterns: parts between commas, in which * stands for any text. A bare "qpos" stands for "qpos.*". */
#ifndef TN_PATTERN_H
#define TN_PATTERN_H

#include <stdbool.h>
#include <tenon/model.h>

/* The first part that matches, counted from 0, or -1. */
int tn_pattern_part(const char *pattern, const char *name);
/* Whether a part is the name itself. */
bool tn_pattern_lists(const char *pattern, const char *name);
int tn_pattern_part_count(const char *pattern);
static inline bool tn_pattern_matches(const char *pattern, const char *name) {
    return tn_pattern_part(pattern, name) >= 0;
}
/* Refuse a pattern any of whose parts matches none of the model's names of that kind. */
tn_status tn_pattern_check(const tn_model *model, tn_kind kind, const char *pattern, tn_error *err);

#endif
