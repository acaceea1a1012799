#include "optimize/task.h"

#include <stdlib.h>
#include <string.h>
#include <tenon/inputs.h>
#include <tenon/run.h>

#include "base/error.h"
#include "io/file.h"
#include "io/trajectory.h"
#include "model/law.h"
#include "model/model.h"
#include "model/suggestion.h"
#include "pattern.h"

static const char *const KEYS[] = {"model", "law",     "set",   "steps",   "duration",
                                   "start", "key",     "guess", "inputs",  "reference",
                                   "final", "running", "timed", "comment", NULL};

tn_status tn_task_check_keys(tn_task_file *file, json_t *object, const char *const *keys, tn_error *err) {
    if (!json_is_object(object)) return tn_fail(err, TN_BAD_INPUT, "give an object, in braces");
    for (void *entry = json_object_iter(object); entry; entry = json_object_iter_next(object, entry)) {
        tn_suggestion suggestion = {.wanted = json_object_iter_key(entry)};
        const char *const *known = keys;
        for (; *known && strcmp(*known, suggestion.wanted) != 0; known++)
            tn_suggestion_offer(&suggestion, *known, strlen(*known));
        if (*known) continue;
        if (object == file->json.root) (void)tn_json_member(&file->json, suggestion.wanted);
        tn_error_write(err, "there is no key '%s'", suggestion.wanted);
        tn_suggestion_append(&suggestion, err);
        return TN_BAD_INPUT;
    }
    return TN_OK;
}

tn_status tn_task_number(const json_t *object, const char *key, double *value, tn_error *err) {
    const json_t *given = json_object_get(object, key);
    if (given && !json_is_number(given)) return tn_fail(err, TN_BAD_INPUT, "'%s' must be a number", key);
    if (given) *value = json_number_value(given);
    return TN_OK;
}

/* NULL if the key is absent. */
static tn_status read_text(tn_task_file *file, const char *key, const char **text, tn_error *err) {
    const json_t *given = tn_json_member(&file->json, key);
    *text = json_string_value(given);
    return !given || *text ? TN_OK : tn_fail(err, TN_BAD_INPUT, "'%s' must be text, in quotes", key);
}

static tn_status read_path(tn_task_file *file, const char *key, const char **path, tn_error *err) {
    TN_TRY(read_text(file, key, path, err));
    if (*path) *path = tn_path_beside(file->path, *path, &file->arena);
    return file->arena.failed || (*path && !tn_list_push(&file->files, *path)) ? tn_out_of_memory(err)
                                                                               : TN_OK;
}

static tn_status keep_notice(tn_task_file *file, const char *notice, tn_error *err) {
    for (int i = 0; i < file->notices.count; i++)
        if (strcmp(file->notices.items[i], notice) == 0) return TN_OK; /* One file may serve thrice. */
    const size_t size = strlen(notice) + 1;
    char *kept = tn_arena_take(&file->arena, size);
    return !file->arena.failed && tn_list_push(&file->notices, memcpy(kept, notice, size))
               ? TN_OK
               : tn_out_of_memory(err);
}

static tn_status read_trajectory(tn_task_file *file, const char *key, tn_trajectory **trajectory,
                                 tn_error *err) {
    const char *path;
    TN_TRY(read_path(file, key, &path, err));
    if (!path) return TN_OK;
    TN_TRY(tn_trajectory_load(file->task.model, path, trajectory, err));
    for (int i = 0; i < (*trajectory)->notice_count; i++)
        TN_TRY(keep_notice(file, (*trajectory)->notices[i], err));
    return TN_OK;
}

static tn_status read_model(tn_task_file *file, tn_error *err) {
    const char *path, *law;
    TN_TRY(read_path(file, "model", &path, err));
    if (!path) return tn_fail(err, TN_BAD_INPUT, "the key 'model' is missing");
    TN_TRY(tn_model_load(path, &file->task.model, err));
    TN_TRY(read_text(file, "law", &law, err));
    int chosen = 0;
    while (law && tn_law_names[chosen] && strcmp(law, tn_law_names[chosen]) != 0) chosen++;
    if (!tn_law_names[chosen])
        return tn_fail(err, TN_BAD_INPUT, "'law' is '%s'; give mujoco or coulomb", law);
    if (law) TN_TRY(tn_model_set_law(file->task.model, (tn_law)chosen, err));
    json_t *settings = tn_json_member(&file->json, "set");
    if (settings && !json_is_object(settings))
        return tn_fail(err, TN_BAD_INPUT, "'set' must be an object of names and numbers");
    for (void *entry = json_object_iter(settings); entry; entry = json_object_iter_next(settings, entry)) {
        double value = 0;
        file->json.entry++;
        TN_TRY(tn_task_number(settings, json_object_iter_key(entry), &value, err));
        TN_TRY(tn_model_set(file->task.model, json_object_iter_key(entry), value, err));
    }
    return TN_OK;
}

static tn_status read_steps(tn_task_file *file, tn_error *err) {
    double steps = NAN, duration = NAN;
    if (tn_json_member(&file->json, "steps")) TN_TRY(tn_task_number(file->json.root, "steps", &steps, err));
    if (isnan(steps)) (void)tn_json_member(&file->json, "duration");
    TN_TRY(tn_task_number(file->json.root, "duration", &duration, err));
    if (isnan(steps) == isnan(duration))
        return tn_fail(err, TN_BAD_INPUT, "give one of 'steps' and 'duration'");
    if (isnan(steps)) steps = round(duration / file->task.model->timestep);
    if (!(steps >= 1 && steps <= TN_MAX_TASK_STEPS && steps == floor(steps)))
        return tn_fail(err, TN_BAD_INPUT,
                       "the task has %g steps; give a whole number from 1 to %d, which is the limit", steps,
                       TN_MAX_TASK_STEPS);
    file->request.steps = (int)steps;
    return TN_OK;
}

static bool has_column(const tn_trajectory *trajectory, const char *pattern) {
    for (int column = 0; column < trajectory->columns; column++)
        if (tn_pattern_matches(pattern, trajectory->names[column]) &&
            tn_trajectory_first_row(trajectory, &column, 1) >= 0)
            return true;
    return false;
}

static bool has_inputs(const tn_trajectory *trajectory) {
    return has_column(trajectory, "xfrc.*,qfrc.*,mocap.*");
}

/* Read the start, the guess and the known inputs, and make the model take the inputs that they bring. */
static tn_status read_sources(tn_task_file *file, const char **key, tn_error *err) {
    tn_model *model = file->task.model;
    TN_TRY(read_text(file, "key", key, err));
    TN_TRY(tn_model_add_key_inputs(model, *key, err));
    TN_TRY(read_trajectory(file, "start", &file->start, err));
    if (*key && file->start) return tn_fail(err, TN_BAD_INPUT, "give 'start' or 'key', not both");
    TN_TRY(read_trajectory(file, "guess", &file->guess, err));
    if (file->guess && !has_column(file->guess, "ctrl") && !has_inputs(file->guess))
        return tn_fail(err, TN_BAD_INPUT, "the guess %s has no ctrl column with a value",
                       file->guess->source);
    TN_TRY(read_trajectory(file, "inputs", &file->inputs, err));
    if (file->inputs && !has_inputs(file->inputs))
        return tn_fail(err, TN_BAD_INPUT, "%s has no xfrc, qfrc or mocap column with a value",
                       file->inputs->source);
    enum { SOURCES = 3 };
    const tn_trajectory *sources[SOURCES] = {file->start, file->guess, file->inputs};
    for (int i = 0; i < SOURCES; i++)
        if (sources[i]) TN_TRY(tn_model_add_trajectory_inputs(model, sources[i], err));
    return TN_OK;
}

/* Only the inputs are taken from that file, and none of its controls. */
static tn_status apply_inputs(tn_task_file *file, double *guess, tn_error *err) {
    const tn_model *model = file->task.model;
    const size_t width = (size_t)tn_control_count(model), entries = file->request.steps * width;
    double *given = tn_arena_array(&file->arena, double, entries);
    if (file->arena.failed) return tn_out_of_memory(err);
    memcpy(given, guess, entries * sizeof *given);
    TN_TRY(tn_trajectory_controls(model, file->inputs, file->request.steps, given, err));
    for (size_t i = 0; i < entries; i++)
        if (i % width >= (size_t)model->nu) guess[i] = given[i];
    return TN_OK;
}

/* A keyframe or a start brings its controls, which are held as the guess. */
static tn_status read_start_and_guess(tn_task_file *file, tn_error *err) {
    const tn_model *model = file->task.model;
    const char *key;
    TN_TRY(read_sources(file, &key, err));
    double *start = tn_arena_array(&file->arena, double, tn_state_size(model)),
           *guess =
               tn_arena_array(&file->arena, double, (size_t)file->request.steps *tn_control_count(model));
    const tn_run run = {.size = sizeof run,
                        .ctrl = tn_arena_array(&file->arena, double, tn_control_count(model)),
                        .schedule = file->guess};
    if (file->arena.failed) return tn_out_of_memory(err);
    TN_TRY(tn_model_start(model, key, start, run.ctrl, err));
    if (file->start) (void)tn_json_member(&file->json, "start"); /* For the line of a message. */
    if (file->start) TN_TRY(tn_trajectory_start(model, file->start, start, err));
    if (file->start) TN_TRY(tn_trajectory_controls(model, file->start, 1, run.ctrl, err));
    TN_TRY(tn_run_controls(model, &run, file->request.steps, guess, err));
    if (file->inputs) TN_TRY(apply_inputs(file, guess, err));
    file->request.start = key || file->start ? start : NULL;
    file->start_state = start;
    file->request.guess = guess;
    return TN_OK;
}

static tn_status read_task(tn_task_file *file, tn_error *err) {
    TN_TRY(tn_task_check_keys(file, file->json.root, KEYS, err));
    TN_TRY(read_model(file, err));
    TN_TRY(read_steps(file, err));
    TN_TRY(read_start_and_guess(file, err));
    TN_TRY(read_trajectory(file, "reference", &file->reference, err));
    TN_TRY(tn_task_read_terms(file, err));
    if (file->reference && !file->follows_reference)
        TN_TRY(keep_notice(
            file, "no term has \"reference\" as its target, so the task's reference has no effect", err));
    if (file->reference && has_inputs(file->reference) && !file->inputs &&
        !(file->guess && has_inputs(file->guess)))
        TN_TRY(keep_notice(
            file, "the reference has forces or mocap poses, which act only if 'inputs' names it too", err));
    file->request.signal_count = file->cost.signals.count;
    file->request.signals = file->cost.signals.items;
    file->task.file_count = file->files.count;
    file->task.files = file->files.items;
    file->task.notice_count = file->notices.count;
    file->task.notices = file->notices.items;
    return TN_OK;
}

tn_status tn_task_load(const char *path, tn_task **task, tn_error *err) {
    if (task) *task = NULL;
    if (!path || !task) return tn_fail(err, TN_BAD_INPUT, "the path or the place for the task is NULL");
    tn_task_file *file = calloc(1, sizeof *file);
    if (!file) return tn_out_of_memory(err);
    file->task = (tn_task){.size = sizeof(tn_task), .request = &file->request};
    file->request =
        (tn_plan_request){.size = sizeof(tn_plan_request), .cost = tn_terms_cost, .cost_user = &file->cost};
    file->path = path;
    file->cost.task = &file->task;
    tn_status status = tn_json_read(path, &file->json, err);
    if (status == TN_OK) status = read_task(file, err);
    if (status != TN_OK && file->json.root) tn_json_blame(&file->json, path, err);
    tn_json_close(&file->json);
    tn_trajectory_free(file->start);
    tn_trajectory_free(file->guess);
    tn_trajectory_free(file->inputs);
    tn_trajectory_free(file->reference);
    if (status == TN_OK)
        *task = &file->task;
    else
        tn_task_free(&file->task);
    return status;
}

void tn_task_free(tn_task *task) {
    tn_task_file *file = (tn_task_file *)task;
    if (!file) return;
    tn_model_free(task->model);
    free(file->cost.terms.items);
    free(file->cost.orientations.items);
    free(file->cost.signals.items);
    free(file->files.items);
    free(file->notices.items);
    tn_arena_free(&file->arena);
    free(file);
}
