#include "model/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "model/block.h"
#include "model/inputs.h"
#include "model/parameters.h"
#include "model/suggestion.h"

static const char *const KIND_WORDS[] = {
    [TN_QPOS] = "qpos",           [TN_QVEL] = "qvel",         [TN_ACT] = "act",
    [TN_CTRL] = "ctrl",           [TN_BODY] = "body",         [TN_JOINT] = "joint",
    [TN_GEOM] = "geom",           [TN_ACTUATOR] = "actuator", [TN_KEY] = "keyframe",
    [TN_PARAMETER] = "parameter", [TN_SIGNAL] = "signal",     [TN_NOTICE] = "notice",
    [TN_SITE] = "site",           [TN_TENDON] = "tendon",     [TN_EQUALITY] = "equality",
    [TN_PAIR] = "pair",           [TN_SENSOR] = "sensor",     [TN_FILE] = "file",
    [TN_INPUT] = "input",         [TN_HFIELD] = "hfield",
};

const char *tn_kind_word(tn_kind kind) {
    return (unsigned)kind < TN_COUNT_OF(KIND_WORDS) ? KIND_WORDS[kind] : "such element";
}

/* Every named struct begins with its name. */
static int *name_field(const tn_model *model, tn_kind kind, int index) {
    return tn_model_element(model, kind, index);
}

/* The cell that holds a name, or the empty one where it belongs: FNV-1a with linear probing. */
static tn_name_cell *cell_for(const tn_model *model, tn_kind kind, const char *name) {
    uint32_t hash = 2166136261U + (uint32_t)kind;
    for (const char *letter = name; *letter; letter++) hash = (hash ^ (unsigned char)*letter) * 16777619U;
    for (;; hash++) {
        tn_name_cell *cell = &model->name_cells[hash & (uint32_t)(model->name_cell_count - 1)];
        if (!cell->name || (cell->kind == kind && strcmp(model->text + cell->name, name) == 0)) return cell;
    }
}

/* Keep the table, whose size is a power of two, at most half full. */
static bool reserve_cell(tn_namer *namer) {
    tn_model *model = namer->model;
    const int old_count = model->name_cell_count, count = old_count ? 2 * old_count : 64;
    if (2 * namer->name_count < old_count) return true;
    tn_name_cell *old = model->name_cells, *cells = calloc((size_t)count, sizeof *cells);
    if (!cells) return false;
    model->name_cells = cells;
    model->name_cell_count = count;
    for (int i = 0; i < old_count; i++)
        if (old[i].name) *cell_for(model, old[i].kind, model->text + old[i].name) = old[i];
    free(old);
    return true;
}

/* Start a string of up to `length` characters, and return its offset; 0 on failure. */
static int begin_text(tn_namer *namer, size_t length) {
    if (namer->failed || !tn_list_reserve(&namer->text, (size_t)namer->text.count + length + 2)) {
        namer->failed = true;
        return 0;
    }
    namer->model->text = namer->text.items;
    if (namer->text.count == 0) namer->text.items[namer->text.count++] = '\0';
    return namer->text.count;
}

static void end_text(tn_namer *namer) {
    namer->text.count += (int)strlen(namer->text.items + namer->text.count) + 1;
    namer->model->text_size = namer->text.count;
}

int tn_namer_keep(tn_namer *namer, const char *text) {
    const size_t length = strlen(text);
    const int offset = begin_text(namer, length);
    if (!offset) return 0;
    memcpy(namer->text.items + offset, text, length + 1);
    end_text(namer);
    return offset;
}

enum { NUMBER_ROOM = 16 }; /* For an int and the dots between the parts of a name. */

/* Finish the name that starts at `offset` and so far stops at `end`, and enter it in the table. */
static bool enter_name(tn_namer *namer, tn_kind kind, int index, int offset, char *end, int number) {
    const char *name = namer->text.items + offset;
    if (number >= 0) (void)snprintf(end, NUMBER_ROOM, "%s%d", end == name ? "" : ".", number);
    end_text(namer);
    *name_field(namer->model, kind, index) = offset;
    if (!reserve_cell(namer)) return namer->failed = true;
    tn_name_cell *cell = cell_for(namer->model, kind, name);
    if (cell->name) return false;
    *cell = (tn_name_cell){offset, kind, index};
    namer->name_count++;
    return true;
}

bool tn_namer_give(tn_namer *namer, tn_kind kind, int index, const char *stem, int number) {
    if (!stem) stem = "";
    const int offset = begin_text(namer, strlen(stem) + NUMBER_ROOM);
    return !offset ||
           enter_name(namer, kind, index, offset, stpcpy(namer->text.items + offset, stem), number);
}

void tn_namer_give_dotted(tn_namer *namer, tn_kind kind, int index, tn_kind owner_kind, int owner,
                          const char *suffix, int number) {
    tn_namer_give_under(namer, kind, index, tn_kind_word(owner_kind), owner_kind, owner, suffix, number);
}

void tn_namer_give_under(tn_namer *namer, tn_kind kind, int index, const char *word, tn_kind owner_kind,
                         int owner, const char *suffix, int number) {
    if (namer->failed) return;
    const int owner_name = *name_field(namer->model, owner_kind, owner);
    const int offset = begin_text(namer, strlen(word) + strlen(namer->text.items + owner_name) +
                                             strlen(suffix) + NUMBER_ROOM);
    if (!offset) return;
    char *end = stpcpy(stpcpy(namer->text.items + offset, word), ".");
    end = stpcpy(stpcpy(stpcpy(end, namer->text.items + owner_name), "."), suffix);
    (void)enter_name(namer, kind, index, offset, end, number);
}

void tn_namer_free(tn_namer *namer) {
    free(namer->text.items);
    free(namer->model->name_cells);
}

const char *tn_model_name(const tn_model *model, tn_kind kind, int index) {
    if (index < 0 || index >= tn_model_count(model, kind)) return NULL;
    if (kind == TN_NOTICE && index == model->notice_count) return tn_law_notice(model);
    return model->text + *name_field(model, kind, index);
}

/* The element's index, or -1. Entries of the state and the controls are listed as signals. */
static int look_up(const tn_model *model, tn_kind kind, const char *name) {
    const bool is_entry = (unsigned)kind <= TN_CTRL || kind == TN_INPUT;
    const tn_name_cell *cell = cell_for(model, is_entry ? TN_SIGNAL : kind, name);
    if (!cell->name) return -1;
    if (!is_entry) return cell->index;
    const int column = tn_signal_column(model, &model->signals[cell->index]);
    if (kind == TN_CTRL) return column;
    if (kind == TN_INPUT) return column < model->nu ? -1 : column - model->nu;
    const int index = (int)(&model->signals[cell->index] - (tn_signal *)tn_model_element(model, kind, 0));
    return index >= 0 && index < tn_model_count(model, kind) ? index : -1;
}

/* The name of the unsupported sensor that a signal would belong to; NULL if there is none. */
static const char *unsupported_sensor(const tn_model *model, const char *signal) {
    static const char PREFIX[] = "sensor.";
    if (strncmp(signal, PREFIX, strlen(PREFIX)) != 0) return NULL;
    signal += strlen(PREFIX);
    for (int s = 0; s < model->sensor_count; s++) {
        const char *name = model->text + model->sensors[s].name;
        const size_t length = strlen(name);
        if (model->sensors[s].type == TN_SENSOR_UNSUPPORTED && strncmp(signal, name, length) == 0 &&
            (signal[length] == '.' || signal[length] == '\0'))
            return name;
    }
    return NULL;
}

tn_status tn_model_find(const tn_model *model, tn_kind kind, const char *name, int *index, tn_error *err) {
    if (!model || !name || !index)
        return tn_fail(err, TN_BAD_INPUT, "the model, the name or the place for its index is NULL");
    const int found = look_up(model, kind, name);
    if (found >= 0) {
        *index = found;
        return TN_OK;
    }
    const char *sensor = err && kind == TN_SIGNAL ? unsupported_sensor(model, name) : NULL;
    if (sensor)
        return tn_fail(err, TN_BAD_INPUT, "sensor '%s' is not supported, so there is no signal '%s'", sensor,
                       name);
    if (err && kind == TN_SIGNAL && tn_explain_missing_input(model, name, err)) return TN_BAD_INPUT;
    tn_suggestion suggestion = {.wanted = name};
    for (int i = 0; err && i < tn_model_count(model, kind); i++) {
        const char *candidate = tn_model_name(model, kind, i);
        tn_suggestion_offer(&suggestion, candidate, strlen(candidate));
    }
    tn_error_write(err, "the model has no %s '%s'", tn_kind_word(kind), name);
    tn_suggestion_append(&suggestion, err);
    return TN_BAD_INPUT;
}
