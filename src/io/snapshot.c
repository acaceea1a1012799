/* Snapshots: a state, a warm start and a run's time and controls as JSON, with every double kept exactly. */
#include <inttypes.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/inputs.h>

#include "base/error.h"
#include "base/hash.h"
#include "io/file.h"
#include "io/json.h"
#include "io/load.h"
#include "io/run.h"
#include "model/inputs.h"
#include "model/state.h"
#include "shapes/descriptor.h"
#include "step/step.h"

static const char FORMAT[] = "tenon snapshot";
static const char *const CONSTRAINT_NAMES[TN_CONSTRAINT_KINDS] = {
    "equality", "dof friction", "tendon friction", "joint limit", "tendon limit"};
/* Version 2 added the member "run", and 3 its "inputs". A snapshot without those is written as version 2. */
enum { VERSION = 3, VERSION_WITHOUT_INPUTS = 2, FINGERPRINT_SIZE = 17 };

/* The characters of a name, a separator and two small numbers. */
static uint64_t hash_element(uint64_t hash, const char *name, int kind, int owner) {
    for (; *name; name++) hash = tn_hash_add(hash, (unsigned char)*name);
    return tn_hash_add(tn_hash_add(tn_hash_add(hash, 0), (uint64_t)kind), (uint64_t)owner);
}

static char *hash_text(char text[FINGERPRINT_SIZE], uint64_t hash) {
    snprintf(text, FINGERPRINT_SIZE, "%016" PRIx64, hash);
    return text;
}

/* Of the joints and geoms, and not of any parameter: a snapshot suits a refitted model too. */
static char *fingerprint(char text[FINGERPRINT_SIZE], const tn_model *model) {
    uint64_t hash = TN_EMPTY_HASH;
    for (const tn_joint *joint = model->joints; joint < model->joints + model->joint_count; joint++)
        hash = hash_element(hash, model->text + joint->name, (int)joint->type, joint->body);
    for (const tn_geom *geom = model->geoms; geom < model->geoms + model->geom_count; geom++)
        hash = hash_element(hash, model->text + geom->name, tn_shape_descriptors[geom->type]->mujoco_type,
                            geom->body);
    return hash_text(text, hash);
}

/* These return NULL if memory runs out; Jansson passes that on and releases the rest. */
static json_t *append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0) return array;
    json_decref(array);
    return NULL;
}

static json_t *with_member(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) == 0) return object;
    json_decref(object);
    return NULL;
}

static json_t *pack_numbers(const double *values, int count) {
    json_t *array = json_array();
    for (int i = 0; i < count; i++) array = append(array, json_real(values[i]));
    return array;
}

static json_t *pack_constraints(const tn_cache *cache) {
    json_t *array = json_array();
    for (int e = 0; e < cache->count; e++) {
        const tn_cache_entry *entry = &cache->items[e];
        if (entry->key[0] < TN_CONSTRAINT_KEY) continue;
        array = append(array, json_pack("{s:s, s:i, s:o}", "kind",
                                        CONSTRAINT_NAMES[entry->key[0] - TN_CONSTRAINT_KEY], "element",
                                        entry->key[1], "impulse", pack_numbers(entry->impulse.at, 6)));
    }
    return array;
}

static json_t *pack_contacts(const tn_cache *cache) {
    json_t *array = json_array();
    for (int e = 0; e < cache->count; e++) {
        const tn_cache_entry *entry = &cache->items[e];
        if (entry->key[0] >= TN_CONSTRAINT_KEY) continue;
        json_t *contact = json_pack("{s:[ii], s:[fff], s:o}", "geoms", entry->key[0], entry->key[1], "anchor",
                                    entry->anchor.x, entry->anchor.y, entry->anchor.z, "impulse",
                                    pack_numbers(entry->impulse.at, 6));
        if (tn_spatial_dot(&entry->change, &entry->change) > 0)
            contact = with_member(contact, "change", pack_numbers(entry->change.at, 6));
        if (entry->steady) contact = with_member(contact, "steady", json_true());
        array = append(array, contact);
    }
    return array;
}

static bool write_json(FILE *file, const void *content) {
    return json_dumpf(content, file, JSON_INDENT(1)) == 0 && fputc('\n', file) != EOF;
}

static json_t *pack_inputs(const tn_model *model, const double *ctrl) {
    json_t *object = json_object();
    for (int i = model->nu; i < tn_control_count(model); i++)
        object = with_member(object, tn_model_name(model, TN_CTRL, i), json_real(ctrl[i]));
    return object;
}

/* The controls are those of the next step. */
static tn_status add_run(json_t *root, const tn_model *model, const double *state, const tn_run *run,
                         tn_error *err) {
    uint64_t checksum = 0;
    char text[FINGERPRINT_SIZE];
    if (run->schedule) TN_TRY(tn_run_checksum(model, run, &checksum, err));
    double *ctrl = calloc((size_t)tn_control_count(model) + 1, sizeof *ctrl);
    tn_status status = ctrl ? tn_run_controls(model, run, 1, ctrl, err) : tn_out_of_memory(err);
    if (status == TN_OK) status = tn_state_check(model, state, ctrl, err);
    if (status == TN_OK) {
        json_t *packed = json_pack("{s:f, s:o}", "time", run->time, "ctrl", pack_numbers(ctrl, model->nu));
        if (model->taken_input_count > 0) packed = with_member(packed, "inputs", pack_inputs(model, ctrl));
        if (run->schedule)
            packed = with_member(
                packed, "schedule",
                json_pack("{s:f, s:s}", "start", run->schedule_start, "used", hash_text(text, checksum)));
        if (json_object_set_new(root, "run", packed) != 0) status = tn_out_of_memory(err);
    }
    free(ctrl);
    return status;
}

/* `run` may be NULL. */
static tn_status save(const tn_sim *sim, const double *state, const tn_run *run, const char *path,
                      tn_error *err) {
    if (!sim || !path) return tn_fail(err, TN_BAD_INPUT, "the workspace or the path is NULL");
    TN_TRY(tn_state_check(sim->model, state, NULL, err));
    char text[FINGERPRINT_SIZE];
    const int version = run && sim->model->taken_input_count > 0 ? VERSION : VERSION_WITHOUT_INPUTS;
    json_t *root =
        json_pack("{s:s, s:i, s:s, s:o, s:o, s:o}", "format", FORMAT, "version", version, "model",
                  fingerprint(text, sim->model), "state", pack_numbers(state, tn_state_size(sim->model)),
                  "restraints", pack_constraints(sim->cache), "contacts", pack_contacts(sim->cache));
    if (!root) return tn_out_of_memory(err);
    tn_status status = run ? add_run(root, sim->model, state, run, err) : TN_OK;
    if (status == TN_OK) status = tn_file_replace(path, write_json, root, err);
    json_decref(root);
    return status;
}

tn_status tn_snapshot_save(const tn_sim *sim, const double *state, const char *path, tn_error *err) {
    return save(sim, state, NULL, path, err);
}

tn_status tn_run_save(const tn_sim *sim, const double *state, const tn_run *run, const char *path,
                      tn_error *err) {
    TN_TRY(tn_run_check(run, err));
    return save(sim, state, run, path, err);
}

/* -1 unless the number could be an index. */
static int as_index(double number) {
    return number >= 0 && number <= INT_MAX && number == floor(number) ? (int)number : -1;
}

static tn_status unpack_numbers(const json_t *array, const char *name, double *values, int count,
                                tn_error *err) {
    bool fits = json_is_array(array) && json_array_size(array) == (size_t)count;
    for (int i = 0; fits && i < count; i++) {
        fits = json_is_number(json_array_get(array, i));
        values[i] = json_number_value(json_array_get(array, i));
    }
    return fits ? TN_OK : tn_fail(err, TN_BAD_INPUT, "'%s' must be a list of %d numbers", name, count);
}

static tn_status fail_unpacking(const char *kind, size_t index, const json_error_t *problem, tn_error *err) {
    if (json_error_code(problem) == json_error_out_of_memory) return tn_out_of_memory(err);
    return tn_fail(err, TN_BAD_INPUT, "%s %zu: %s", kind, index, problem->text);
}

/* The list may be left out. An element that the model lacks seeds nothing. */
static tn_status unpack_constraints(tn_json_file *file, tn_cache *cache, tn_error *err) {
    const json_t *array = tn_json_member(file, "restraints");
    if (array && !json_is_array(array)) return tn_fail(err, TN_BAD_INPUT, "'restraints' must be a list");
    for (size_t e = 0; e < json_array_size(array); e++) {
        file->entry++;
        tn_cache_entry entry = {0};
        const char *name;
        double element;
        json_t *impulse;
        json_error_t problem;
        if (json_unpack_ex(json_array_get(array, e), &problem, 0, "{s:s, s:F, s:o}", "kind", &name, "element",
                           &element, "impulse", &impulse) != 0)
            return fail_unpacking("constraint", e, &problem, err);
        TN_TRY(unpack_numbers(impulse, "impulse", entry.impulse.at, 6, err));
        for (int kind = 0; kind < TN_CONSTRAINT_KINDS; kind++)
            if (strcmp(name, CONSTRAINT_NAMES[kind]) == 0) entry.key[0] = TN_CONSTRAINT_KEY + kind;
        entry.key[1] = as_index(element);
        if (entry.key[0] == 0 || entry.key[1] < 0)
            return tn_fail(err, TN_BAD_INPUT, "constraint %zu: there is no %s %.15g", e, name, element);
        if (!tn_list_push(cache, entry)) return tn_out_of_memory(err);
    }
    return TN_OK;
}

static tn_status unpack_contacts(tn_json_file *file, const tn_model *model, tn_cache *cache, tn_error *err) {
    const json_t *array = tn_json_member(file, "contacts");
    if (!json_is_array(array)) return tn_fail(err, TN_BAD_INPUT, "'contacts' must be a list");
    for (size_t e = 0; e < json_array_size(array); e++) {
        file->entry++;
        tn_cache_entry entry = {0};
        json_t *impulse, *change = NULL;
        int steady = 0;
        double geoms[2];
        json_error_t problem;
        if (json_unpack_ex(json_array_get(array, e), &problem, 0, "{s:[FF!], s:[FFF!], s:o, s?o, s?b}",
                           "geoms", &geoms[0], &geoms[1], "anchor", &entry.anchor.x, &entry.anchor.y,
                           &entry.anchor.z, "impulse", &impulse, "change", &change, "steady", &steady) != 0)
            return fail_unpacking("contact", e, &problem, err);
        TN_TRY(unpack_numbers(impulse, "impulse", entry.impulse.at, 6, err));
        if (change) TN_TRY(unpack_numbers(change, "change", entry.change.at, 6, err));
        entry.steady = steady;
        for (int side = 0; side < 2; side++) {
            entry.key[side] = as_index(geoms[side]);
            if (entry.key[side] < 0 || entry.key[side] >= model->geom_count)
                return tn_fail(err, TN_BAD_INPUT, "contact %zu: the model has no geom %.15g", e, geoms[side]);
        }
        if (!tn_list_push(cache, entry)) return tn_out_of_memory(err);
    }
    return TN_OK;
}

/* Format 1 goes by the model's file without fusestatic. That has the same state, but numbers its geoms
 * otherwise, so such a snapshot's contacts seed nothing. */
static bool is_of_unfused(const char *owner, const tn_model *model) {
    tn_model *unfused = NULL;
    char text[FINGERPRINT_SIZE];
    const bool same = model->file_count > 0 &&
                      tn_model_load_unfused(tn_model_name(model, TN_FILE, 0), &unfused, NULL) == TN_OK &&
                      strcmp(owner, fingerprint(text, unfused)) == 0;
    tn_model_free(unfused);
    return same;
}

static tn_status unpack(tn_json_file *file, const tn_model *model, double *state, tn_cache *cache,
                        tn_error *err) {
    const json_t *root = file->root;
    const char *format = json_string_value(json_object_get(root, "format"));
    const char *owner = json_string_value(json_object_get(root, "model"));
    const double version = json_number_value(json_object_get(root, "version"));
    char text[FINGERPRINT_SIZE];
    if (!format || strcmp(format, FORMAT) != 0 || !owner || version == 0)
        return tn_fail(err, TN_BAD_INPUT, "this is not a Tenon snapshot");
    if (as_index(version) < 1 || version > VERSION)
        return tn_fail(err, TN_BAD_INPUT, "the snapshot has format version %g, and this Tenon reads 1 to %d",
                       version, VERSION);
    const bool has_same_geoms = strcmp(owner, fingerprint(text, model)) == 0;
    if (!has_same_geoms && !(version == 1 && is_of_unfused(owner, model)))
        return tn_fail(err, TN_BAD_INPUT,
                       "the snapshot belongs to another model: the joints or geoms differ");
    /* Histories that the file lacks start empty. */
    const int size = tn_state_size(model), short_size = size - model->history_size;
    const bool is_short = json_array_size(json_object_get(root, "state")) == (size_t)short_size;
    memset(state + short_size, 0, (size_t)model->history_size * sizeof *state);
    TN_TRY(unpack_numbers(tn_json_member(file, "state"), "state", state, is_short ? short_size : size, err));
    TN_TRY(tn_state_check(model, state, NULL, err));
    if (has_same_geoms) TN_TRY(unpack_contacts(file, model, cache, err));
    return unpack_constraints(file, cache, err);
}

static tn_status check_inputs(const json_t *inputs, tn_error *err) {
    return !inputs || json_is_object(inputs)
               ? TN_OK
               : tn_fail(err, TN_BAD_INPUT, "'inputs' must be an object of names and numbers");
}

/* `inputs` may be NULL. */
static tn_status unpack_inputs(json_t *inputs, const tn_model *model, double *ctrl, tn_error *err) {
    TN_TRY(check_inputs(inputs, err));
    for (void *entry = json_object_iter(inputs); entry; entry = json_object_iter_next(inputs, entry)) {
        const char *name = json_object_iter_key(entry);
        int index;
        TN_TRY(tn_model_find(model, TN_SIGNAL, name, &index, err));
        if (tn_model_find(model, TN_INPUT, name, &index, NULL) != TN_OK)
            return tn_fail(err, TN_BAD_INPUT,
                           "the model does not take the input %s; call tn_model_add_snapshot_inputs before "
                           "counting the controls",
                           name);
        const json_t *value = json_object_iter_value(entry);
        if (!json_is_number(value)) return tn_fail(err, TN_BAD_INPUT, "'%s' must be a number", name);
        ctrl[model->nu + index] = json_number_value(value);
    }
    return TN_OK;
}

/* `packed` may be NULL. */
static tn_status unpack_run(json_t *packed, const tn_model *model, tn_run *run, tn_error *err) {
    run->time = run->schedule_start = run->left_schedule = 0;
    if (!packed) return TN_OK;
    json_t *ctrl;
    const char *used = NULL;
    json_error_t problem;
    if (json_unpack_ex(packed, &problem, 0, "{s:F, s:o, s?{s:F, s:s}}", "time", &run->time, "ctrl", &ctrl,
                       "schedule", "start", &run->schedule_start, "used", &used) != 0)
        return json_error_code(&problem) == json_error_out_of_memory
                   ? tn_out_of_memory(err)
                   : tn_fail(err, TN_BAD_INPUT, "run: %s", problem.text);
    TN_TRY(tn_run_check(run, err));
    tn_controls_at_rest(model, run->ctrl);
    TN_TRY(unpack_numbers(ctrl, "ctrl", run->ctrl, model->nu, err));
    TN_TRY(unpack_inputs(json_object_get(packed, "inputs"), model, run->ctrl, err));
    uint64_t checksum = 0;
    char text[FINGERPRINT_SIZE];
    if (used && run->schedule) TN_TRY(tn_run_checksum(model, run, &checksum, err));
    if (used && run->schedule && strcmp(used, hash_text(text, checksum)) == 0) return TN_OK;
    run->left_schedule = used != NULL;
    run->schedule_start = run->time;
    return TN_OK;
}

/* Nothing of the caller's changes until all has been read. `run` may be NULL. */
static tn_status restore(tn_json_file *file, tn_sim *sim, double *state, tn_run *run, tn_error *err) {
    const size_t size = (size_t)tn_state_size(sim->model), nu = (size_t)tn_control_count(sim->model);
    double *loaded = calloc(size + nu + 1, sizeof *loaded);
    if (!loaded) return tn_out_of_memory(err);
    tn_run resumed = {.size = sizeof resumed, .ctrl = loaded + size, .schedule = run ? run->schedule : NULL};
    tn_cache cache = {0};
    tn_status status = unpack(file, sim->model, loaded, &cache, err);
    json_t *packed_run = status == TN_OK ? tn_json_member(file, "run") : NULL;
    if (status == TN_OK && run) status = unpack_run(packed_run, sim->model, &resumed, err);
    if (status == TN_OK) {
        memcpy(state, loaded, size * sizeof *state);
        if (run && packed_run && nu > 0) memcpy(run->ctrl, resumed.ctrl, nu * sizeof *run->ctrl);
        if (run) resumed.ctrl = run->ctrl, *run = resumed;
    }
    free(status == TN_OK ? sim->cache->items : cache.items);
    if (status == TN_OK) *sim->cache = cache;
    free(loaded);
    return status;
}

static tn_status load(tn_sim *sim, double *state, tn_run *run, const char *path, tn_error *err) {
    if (!sim || !state || !path)
        return tn_fail(err, TN_BAD_INPUT, "the workspace, the state or the path is NULL");
    if (run && !run->ctrl && tn_control_count(sim->model) > 0)
        return tn_fail(err, TN_BAD_INPUT, "run.ctrl is NULL; give room for the controls");
    tn_json_file file;
    tn_status status = tn_json_read(path, &file, err);
    if (status == TN_OK) {
        status = restore(&file, sim, state, run, err);
        if (status != TN_OK) tn_json_blame(&file, path, err);
    }
    tn_json_close(&file);
    return status;
}

static tn_status add_inputs(tn_json_file *file, tn_model *model, tn_error *err) {
    json_t *inputs = json_object_get(tn_json_member(file, "run"), "inputs");
    TN_TRY(check_inputs(inputs, err));
    for (void *entry = json_object_iter(inputs); entry; entry = json_object_iter_next(inputs, entry))
        TN_TRY(tn_model_add_input(model, json_object_iter_key(entry), err));
    return TN_OK;
}

tn_status tn_model_add_snapshot_inputs(tn_model *model, const char *path, tn_error *err) {
    if (!model || !path) return tn_fail(err, TN_BAD_INPUT, "the model or the path is NULL");
    tn_json_file file;
    tn_status status = tn_json_read(path, &file, err);
    if (status == TN_OK) {
        status = add_inputs(&file, model, err);
        if (status != TN_OK) tn_json_blame(&file, path, err);
    }
    tn_json_close(&file);
    return status;
}

tn_status tn_snapshot_load(tn_sim *sim, double *state, const char *path, tn_error *err) {
    return load(sim, state, NULL, path, err);
}

tn_status tn_run_load(tn_sim *sim, double *state, tn_run *run, const char *path, tn_error *err) {
    TN_TRY(tn_run_check(run, err));
    return load(sim, state, run, path, err);
}
