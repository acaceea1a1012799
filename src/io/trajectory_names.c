#include "io/trajectory_names.h"

#include <string.h>

#include "base/error.h"
#include "base/list.h"

/* A free body's qpos, then its qvel. */
static const char *const SHORT_NAMES[] = {"x",  "y",  "z",  "qw", "qx", "qy", "qz",
                                          "vx", "vy", "vz", "wx", "wy", "wz"};
enum { FREE_QPOS_COUNT = 7 };

static const char *const ARRAYS[] = {"qpos", "qvel", "act", "ctrl"};
static const char *const ELEMENTS[] = {"joint", "body", "site", "sensor"};
static const char SEPARATORS[] = " \t._";

/* Not tolower, which depends on the locale. */
static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* What follows `prefix` at the start of name, or NULL if it is not there. */
static const char *after_prefix(const char *name, const char *prefix) {
    for (;; name++, prefix++) {
        prefix += strspn(prefix, SEPARATORS);
        if (!*prefix) return name;
        name += strspn(name, SEPARATORS);
        if (lower(*name) != lower(*prefix)) return NULL;
    }
}

/* The first character after `prefix` that is no separator, or -1 if name starts otherwise. */
static int next_after(const char *name, const char *prefix) {
    const char *rest = after_prefix(name, prefix);
    return rest ? (unsigned char)rest[strspn(rest, SEPARATORS)] : -1;
}

static bool same_name(const char *name, const char *other) {
    return next_after(name, other) == '\0';
}

static bool opens_unit(int character) {
    return character == '(' || character == '[';
}

bool tn_column_is_time(const char *name) {
    return same_name(name, "time") || same_name(name, "time(s)") || same_name(name, "time[s]");
}

bool tn_column_looks_like_signal(const char *name) {
    for (int i = 0; i < TN_COUNT_OF(SHORT_NAMES); i++) {
        const int next = next_after(name, SHORT_NAMES[i]);
        if (next == '\0' || opens_unit(next)) return true;
    }
    for (int i = 0; i < TN_COUNT_OF(ARRAYS); i++) {
        const int next = next_after(name, ARRAYS[i]);
        if (next == '\0' || opens_unit(next) || (next >= '0' && next <= '9')) return true;
    }
    for (int i = 0; i < TN_COUNT_OF(ELEMENTS); i++) {
        const char *rest = after_prefix(name, ELEMENTS[i]);
        if (rest && *rest == '.') return true;
    }
    return false;
}

static const char *signal_name(const tn_model *model, int signal) {
    return model->text + model->signals[signal].name;
}

static tn_status find_short_name(const tn_model *model, int entry, int *signal, tn_error *err) {
    int free_bodies = 0;
    for (int j = 0; j < model->joint_count; j++) {
        const tn_joint *joint = &model->joints[j];
        if (joint->type != TN_JOINT_FREE) continue;
        free_bodies++;
        *signal = entry < FREE_QPOS_COUNT ? joint->first_qpos + entry
                                          : model->nq + joint->first_dof + entry - FREE_QPOS_COUNT;
    }
    if (free_bodies == 1) return TN_OK;
    return tn_fail(err, TN_BAD_INPUT,
                   "short names need exactly one free body, and the model has %d; use a name such as %s.0",
                   free_bodies, entry < FREE_QPOS_COUNT ? "qpos" : "qvel");
}

static tn_status find_signal(const tn_model *model, const char *name, int *signal, tn_error *err) {
    for (int entry = 0; entry < TN_COUNT_OF(SHORT_NAMES); entry++) {
        if (same_name(name, SHORT_NAMES[entry])) return find_short_name(model, entry, signal, err);
        if (opens_unit(next_after(name, SHORT_NAMES[entry])))
            return tn_fail(err, TN_BAD_INPUT, "names carry no units; call it \"%s\" and give SI values",
                           SHORT_NAMES[entry]);
    }
    for (*signal = 0; *signal < model->signal_count; ++*signal)
        if (strcmp(name, signal_name(model, *signal)) == 0) return TN_OK;
    *signal = -1;
    for (int other = 0; other < model->signal_count; other++) {
        if (!same_name(name, signal_name(model, other))) continue;
        if (*signal >= 0)
            return tn_fail(err, TN_BAD_INPUT, "it could mean \"%s\" or \"%s\"; spell it exactly",
                           signal_name(model, *signal), signal_name(model, other));
        *signal = other;
    }
    /* The model's own search words the refusal, with the nearest name. */
    return *signal >= 0 ? TN_OK : tn_model_find(model, TN_SIGNAL, name, signal, err);
}

static bool same_quantity(const tn_signal *a, const tn_signal *b) {
    return a->type == b->type && a->index == b->index && a->component == b->component;
}

tn_status tn_column_bind(const tn_model *model, const char *name, int *signals, int column, tn_error *err) {
    const tn_status status = find_signal(model, name, &signals[column], err);
    if (status != TN_OK) {
        tn_error_prefix(err, "column \"%s\": ", name);
        return status;
    }
    for (int earlier = 0; earlier < column; earlier++)
        if (same_quantity(&model->signals[signals[earlier]], &model->signals[signals[column]]))
            return tn_fail(err, TN_BAD_INPUT, "column \"%s\" repeats an earlier column, which holds %s", name,
                           signal_name(model, signals[earlier]));
    return TN_OK;
}
