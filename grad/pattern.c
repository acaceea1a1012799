#include "pattern.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"

/* "qpos" for "qpos.3". */
static bool is_bare_form(const char *part, const char *name) {
    const size_t head = strcspn(name, ".");
    return strcspn(part, ",") == head && strncmp(part, name, head) == 0 &&
           !name[head + strspn(name + head, ".0123456789")];
}

/* Only * is special, unlike in fnmatch: names in models hold brackets. */
static bool part_matches(const char *part, const char *name) {
    if (is_bare_form(part, name)) return true;
    const char *after_star = NULL, *retry = NULL;
    while (*name) {
        if (*part == '*') {
            after_star = ++part;
            retry = name;
        } else if (*part == *name && *part != ',') {
            part++, name++;
        } else if (after_star) {
            part = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    part += strspn(part, "*");
    return *part == ',' || !*part;
}

static const char *next_part(const char *part) {
    const char *comma = strchr(part, ',');
    return comma ? comma + 1 : NULL;
}

int tn_pattern_part(const char *pattern, const char *name) {
    if (strcmp(pattern, name) == 0) return 0;
    int place = 0;
    for (const char *part = pattern; part; part = next_part(part), place++)
        if (part_matches(part, name)) return place;
    return -1;
}

bool tn_pattern_lists(const char *pattern, const char *name) {
    for (const char *part = pattern; part; part = next_part(part))
        if (strcspn(part, ",") == strlen(name) && strncmp(part, name, strlen(name)) == 0) return true;
    return false;
}

int tn_pattern_part_count(const char *pattern) {
    int count = 0;
    for (const char *part = pattern; part; part = next_part(part)) count++;
    return count;
}

tn_status tn_pattern_check(const tn_model *model, tn_kind kind, const char *pattern, tn_error *err) {
    int index;
    if (!pattern) return tn_fail(err, TN_BAD_INPUT, "a pattern is NULL");
    if (tn_model_find(model, kind, pattern, &index, NULL) == TN_OK) return TN_OK;
    const int count = tn_model_count(model, kind);
    for (const char *part = pattern; part; part = next_part(part)) {
        index = 0;
        while (index < count && !part_matches(part, tn_model_name(model, kind, index))) index++;
        if (index < count) continue;
        char name[sizeof err->message];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(part, ","), part);
        TN_TRY(tn_model_find(model, kind, name, &index, err));
    }
    return TN_OK;
}
