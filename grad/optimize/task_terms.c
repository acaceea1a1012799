/* The lists of terms in a task file. */
#include <string.h>

#include "base/error.h"
#include "io/trajectory.h"
#include "model/model.h"
#include "optimize/task.h"
#include "pattern.h"

typedef enum { FINAL, RUNNING, TIMED, LIST_COUNT } list_kind;
static const char *const LISTS[LIST_COUNT] = {"final", "running", "timed"};
static const char *const TERM_KEYS[] = {"time", "of", "target", "weight", "comment", NULL};

static bool is_same_quantity(const tn_signal *a, const tn_signal *b) {
    return a->type == b->type && a->index == b->index && a->component == b->component;
}

/* The column at each state's time, along lines between its values; NaN outside them. */
static void interpolate(const tn_trajectory *reference, int column, double timestep, int steps,
                        double *targets) {
    const double slack = 0.01 * timestep;
    double time_before = NAN, value_before = NAN;
    int state = 0;
    for (int row = 0; row < reference->rows; row++) {
        const double time = reference->times[row] - reference->times[0],
                     value = reference->values[(size_t)row * reference->columns + column];
        if (isnan(value)) continue;
        for (; state <= steps && state * timestep <= time + slack; state++) {
            const double early = time - state * timestep;
            targets[state] =
                early < slack ? value : value + (value_before - value) * early / (time - time_before);
        }
        time_before = time;
        value_before = value;
    }
    for (; state <= steps; state++) targets[state] = NAN;
}

static tn_status follow_reference(tn_task_file *file, int signal, tn_term *term, tn_error *err) {
    const tn_model *model = file->task.model;
    if (!file->reference)
        return tn_fail(err, TN_BAD_INPUT, "the target is the reference, but the task has no 'reference'");
    int *signals = tn_arena_array(&file->arena, int, file->reference->columns);
    double *targets = tn_arena_array(&file->arena, double, file->request.steps + 1);
    if (file->arena.failed) return tn_out_of_memory(err);
    TN_TRY(tn_trajectory_bind(model, file->reference, signals, err));
    for (int column = 0; column < file->reference->columns; column++) {
        if (!is_same_quantity(&model->signals[signals[column]], &model->signals[signal])) continue;
        interpolate(file->reference, column, model->timestep, file->request.steps, targets);
        term->targets = targets;
        if (term->first < term->last || !isnan(targets[term->last])) return TN_OK;
        return tn_fail(err, TN_BAD_INPUT, "%s has no value at that time", file->reference->source);
    }
    return tn_fail(err, TN_BAD_INPUT, "%s has no column %s", file->reference->source,
                   tn_model_name(model, TN_SIGNAL, signal));
}

/* `target` is NULL, a number or "reference". */
static tn_status add_term(tn_task_file *file, int signal, const json_t *target, tn_term term, tn_error *err) {
    tn_terms *cost = &file->cost;
    const char *name = tn_model_name(file->task.model, TN_SIGNAL, signal);
    if (json_is_string(target) && strcmp(json_string_value(target), "reference") == 0)
        TN_TRY(follow_reference(file, signal, &term, err));
    else if (target && !json_is_number(target))
        return tn_fail(err, TN_BAD_INPUT, "'target' must be a number, a list of them, or \"reference\"");
    term.target = json_number_value(target);
    while (term.signal < cost->signals.count && cost->signals.items[term.signal] != name) term.signal++;
    if (term.signal == cost->signals.count && !tn_list_push(&cost->signals, name))
        return tn_out_of_memory(err);
    return tn_list_push(&cost->terms, term) ? TN_OK : tn_out_of_memory(err);
}

static tn_status add_matches(tn_task_file *file, const char *pattern, const json_t *target, tn_term term,
                             tn_error *err) {
    const tn_model *model = file->task.model;
    TN_TRY(tn_pattern_check(model, TN_SIGNAL, pattern, err));
    size_t count = 0;
    for (int part = 0; part < tn_pattern_part_count(pattern); part++)
        for (int s = 0; s < model->signal_count; s++) {
            if (tn_pattern_part(pattern, tn_model_name(model, TN_SIGNAL, s)) != part) continue;
            TN_TRY(
                add_term(file, s, json_is_array(target) ? json_array_get(target, count) : target, term, err));
            count++;
        }
    if (!json_is_array(target) || json_array_size(target) == count) return TN_OK;
    return tn_fail(err, TN_BAD_INPUT, "'target' lists %zu numbers for %zu signals", json_array_size(target),
                   count);
}

static tn_status read_term(tn_task_file *file, json_t *given, list_kind list, tn_error *err) {
    const int steps = file->request.steps;
    const double timestep = file->task.model->timestep;
    tn_term term = {.first = steps, .last = steps, .weight = 1};
    double time = NAN;
    TN_TRY(tn_task_check_keys(given, TERM_KEYS, err));
    if (list != TIMED && json_object_get(given, "time"))
        return tn_fail(err, TN_BAD_INPUT, "a term with a 'time' belongs in 'timed'");
    TN_TRY(tn_task_number(given, "weight", &term.weight, err));
    TN_TRY(tn_task_number(given, "time", &time, err));
    const char *pattern = json_string_value(json_object_get(given, "of"));
    if (!pattern) return tn_fail(err, TN_BAD_INPUT, "give 'of', the name of a signal");
    if (term.weight < 0)
        return tn_fail(err, TN_BAD_INPUT, "'weight' is %g; give a number that is not negative", term.weight);
    if (list == TIMED && !(time >= 0 && round(time / timestep) <= steps))
        return tn_fail(err, TN_BAD_INPUT, "give a 'time' from 0 to %g s", steps * timestep);
    if (list == TIMED) term.first = term.last = (int)round(time / timestep);
    if (list == RUNNING) term = (tn_term){.last = steps - 1, .weight = timestep * term.weight};
    return add_matches(file, pattern, json_object_get(given, "target"), term, err);
}

tn_status tn_task_read_terms(tn_task_file *file, tn_error *err) {
    for (list_kind list = FINAL; list < LIST_COUNT; list++) {
        const json_t *given = json_object_get(file->root, LISTS[list]);
        if (given && !json_is_array(given))
            return tn_fail(err, TN_BAD_INPUT, "'%s' must be a list of terms", LISTS[list]);
        for (size_t i = 0; i < json_array_size(given); i++) {
            const tn_status status = read_term(file, json_array_get(given, i), list, err);
            if (status == TN_OK) continue;
            tn_error_prefix(err, "%s[%zu]: ", LISTS[list], i);
            return status;
        }
    }
    return file->cost.terms.count
               ? TN_OK
               : tn_fail(err, TN_BAD_INPUT, "the task has no terms; give 'final', 'running' or 'timed'");
}
