#include "io/trajectory_names.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/list.h"

/* A free body's qpos, then its qvel. */
static const char *const SHORT_NAMES[] = {"x",  "y",  "z",  "qw", "qx", "qy", "qz",
                                          "vx", "vy", "vz", "wx", "wy", "wz"};
enum { FREE_QPOS_COUNT = 7 };

static const char *const ARRAYS[] = {"qpos", "qvel", "act", "ctrl", "qfrc"};
static const char *const ELEMENTS[] = {"joint", "body", "site", "sensor", "mocap"};
/* However these go on, they are meant as inputs. */
static const char *const INPUTS[] = {"xfrc", "qfrc_applied", "mocap_pos", "mocap_quat"};
static const char SEPARATORS[] = " \t._";
static const char *const SI_UNITS[] = {
    "",      "-",   "1",    "s",     "sec",         "seconds",   "m",       "rad",           "m/s",
    "rad/s", "1/s", "m/s2", "m/s^2", "m/s\xc2\xb2", "rad/s2",    "rad/s^2", "rad/s\xc2\xb2", "N",
    "Nm",    "N m", "N.m",  "N*m",   "N-m",         "N\xc2\xb7m"};

struct tn_spelling {
    const char *name;
    int signal;
};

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

/* With its capitals: "Nm" is a torque, and "nm" a length. */
bool tn_unit_is_si(const char *unit) {
    unit += strspn(unit, " ([");
    const size_t length = strcspn(unit, ")]");
    if (unit[length] && !same_name(unit + length + 1, "")) return false;
    for (int i = 0; i < TN_COUNT_OF(SI_UNITS); i++)
        if (strlen(SI_UNITS[i]) == length && strncmp(unit, SI_UNITS[i], length) == 0) return true;
    return false;
}

bool tn_column_is_time(const char *name) {
    static const char *const SPELLINGS[] = {"time",      "time(s)",       "time[s]",      "time(sec)",
                                            "time[sec]", "time(seconds)", "time[seconds]"};
    for (int i = 0; i < TN_COUNT_OF(SPELLINGS); i++)
        if (same_name(name, SPELLINGS[i])) return true;
    return false;
}

bool tn_column_is(const char *name, const char *word) {
    const int next = next_after(name, word);
    return next == '\0' || opens_unit(next);
}

bool tn_column_looks_like_signal(const char *name) {
    for (int i = 0; i < TN_COUNT_OF(SHORT_NAMES); i++)
        if (tn_column_is(name, SHORT_NAMES[i])) return true;
    for (int i = 0; i < TN_COUNT_OF(ARRAYS); i++) {
        const int next = next_after(name, ARRAYS[i]);
        if (next == '\0' || opens_unit(next) || (next >= '0' && next <= '9')) return true;
    }
    for (int i = 0; i < TN_COUNT_OF(ELEMENTS); i++) {
        const char *rest = after_prefix(name, ELEMENTS[i]);
        if (rest && *rest == '.') return true;
    }
    for (int i = 0; i < TN_COUNT_OF(INPUTS); i++)
        if (after_prefix(name, INPUTS[i])) return true;
    return false;
}

bool tn_column_looks_like_orientation(const char *name) {
    static const char *const ANGLES[] = {"roll", "pitch", "yaw"}, *const PREFIXES[] = {"quat", "orientation",
                                                                                       "euler"};
    for (int i = 0; i < TN_COUNT_OF(ANGLES); i++)
        if (tn_column_is(name, ANGLES[i])) return true;
    for (int i = 0; i < TN_COUNT_OF(PREFIXES); i++)
        if (after_prefix(name, PREFIXES[i])) return true;
    return false;
}

bool tn_column_looks_like_position(const char *name) {
    const int next = next_after(name, "q");
    return next >= '0' && next <= '9';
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

/* As for qsort; 0 where same_name holds. */
static int compare_spellings(const void *first, const void *second) {
    const char *a = ((const tn_spelling *)first)->name, *b = ((const tn_spelling *)second)->name;
    for (;; a++, b++) {
        a += strspn(a, SEPARATORS);
        b += strspn(b, SEPARATORS);
        if (!*a || lower(*a) != lower(*b)) return lower(*a) - lower(*b);
    }
}

static bool sort_spellings(tn_column_binder *binder) {
    const size_t count = (size_t)binder->model->signal_count;
    binder->spellings = calloc(count + 1, sizeof *binder->spellings);
    if (!binder->spellings) return false;
    for (int s = 0; s < (int)count; s++)
        binder->spellings[s] = (tn_spelling){signal_name(binder->model, s), s};
    qsort(binder->spellings, count, sizeof *binder->spellings, compare_spellings);
    return true;
}

/* *signal is -1 if there is none. */
static tn_status find_spelling(tn_column_binder *binder, const char *name, int *signal, tn_error *err) {
    const tn_model *model = binder->model;
    if (tn_model_find(model, TN_SIGNAL, name, signal, NULL) == TN_OK) return TN_OK;
    for (int entry = 0; entry < TN_COUNT_OF(SHORT_NAMES); entry++)
        if (same_name(name, SHORT_NAMES[entry])) return find_short_name(model, entry, signal, err);
    if (!binder->spellings && !sort_spellings(binder)) return tn_out_of_memory(err);
    const tn_spelling wanted = {name, -1}, *first = binder->spellings, *end = first + model->signal_count;
    const tn_spelling *found =
        bsearch(&wanted, first, (size_t)model->signal_count, sizeof wanted, compare_spellings);
    *signal = found ? found->signal : -1;
    if (!found) return TN_OK;
    while (found > first && compare_spellings(&wanted, found - 1) == 0) found--;
    if (found + 1 == end || compare_spellings(&wanted, found + 1) != 0) return TN_OK;
    return tn_fail(err, TN_BAD_INPUT, "it could mean \"%s\" or \"%s\"; spell it exactly", found[0].name,
                   found[1].name);
}

/* The last bracket, if the name ends with it closed; else NULL. */
static const char *unit_of(const char *name) {
    size_t length = strlen(name);
    while (length > 0 && name[length - 1] == ' ') length--;
    return length > 0 && strchr(")]", name[length - 1]) ? strrchr(name, name[length - 1] == ')' ? '(' : '[')
                                                        : NULL;
}

static tn_status find_signal(tn_column_binder *binder, const char *name, int *signal, tn_error *err) {
    TN_TRY(find_spelling(binder, name, signal, err));
    const char *unit = unit_of(name);
    if (*signal >= 0 || !unit) return TN_OK;
    char *bare = strndup(name, (size_t)(unit - name));
    const tn_status status = bare ? find_spelling(binder, bare, signal, err) : tn_out_of_memory(err);
    free(bare);
    if (status != TN_OK || *signal < 0 || tn_unit_is_si(unit)) return status;
    return tn_fail(err, TN_BAD_INPUT, "Tenon does not convert %s; give SI values, and angles in radians",
                   unit);
}

static tn_status blame_column(tn_status status, const char *name, tn_error *err) {
    if (status != TN_OK) tn_error_prefix(err, "column \"%.200s\": ", name);
    return status;
}

/* The model's own search words the refusal, with the nearest name. */
static tn_status refuse_unknown(const tn_model *model, const char *name, tn_error *err) {
    int signal;
    (void)tn_model_find(model, TN_SIGNAL, name, &signal, err);
    return blame_column(TN_BAD_INPUT, name, err);
}

tn_status tn_column_find(tn_column_binder *binder, const char *name, int *signal, tn_error *err) {
    TN_TRY(blame_column(find_signal(binder, name, signal, err), name, err));
    if (*signal >= 0) return TN_OK;
    return tn_column_looks_like_signal(name) ||
                   (binder->model->mocap_count > 0 && after_prefix(name, "mocap"))
               ? refuse_unknown(binder->model, name, err)
               : TN_OK;
}

tn_status tn_column_bind(tn_column_binder *binder, const char *name, int *signal, tn_error *err) {
    const tn_model *model = binder->model;
    TN_TRY(tn_column_find(binder, name, signal, err));
    if (*signal < 0) return refuse_unknown(model, name, err);
    if (!binder->taken) binder->taken = calloc((size_t)model->signal_count, sizeof *binder->taken);
    if (!binder->taken) return tn_out_of_memory(err);
    const int quantity = tn_signal_quantity(model, *signal);
    if (binder->taken[quantity])
        return tn_fail(err, TN_BAD_INPUT, "column \"%.200s\" repeats an earlier column, which holds %s", name,
                       signal_name(model, quantity));
    binder->taken[quantity] = true;
    return TN_OK;
}

void tn_column_binder_free(tn_column_binder *binder) {
    free(binder->taken);
    free(binder->spellings);
}
