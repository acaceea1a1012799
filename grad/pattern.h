/* Patterns: names between commas, in which * stands for any text. */
#ifndef TN_PATTERN_H
#define TN_PATTERN_H

#include <stdbool.h>
#include <tenon/model.h>

bool tn_pattern_matches(const char *pattern, const char *name);
/* Refuse a pattern any of whose parts matches none of the model's names of that kind. */
tn_status tn_pattern_check(const tn_model *model, tn_kind kind, const char *pattern, tn_error *err);

#endif
