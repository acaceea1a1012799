#include "model/block.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/list.h"
#include "model/parameters.h"

typedef struct {
    size_t pointer, count; /* Offsets into tn_model. */
    size_t item_size;
    int kind;       /* The tn_kind that it lists, or UNNAMED. */
    bool has_slots; /* It holds parameters or derived constants; such arrays come first. */
} array_layout;

enum { UNNAMED = -1 };

#define ARRAY(pointer, count, type) offsetof(tn_model, pointer), offsetof(tn_model, count), sizeof(type)

static const array_layout ARRAYS[] = {
    {ARRAY(bodies, body_count, tn_body), TN_BODY, true},
    {ARRAY(joints, joint_count, tn_joint), TN_JOINT, true},
    {ARRAY(dofs, nv, tn_dof), UNNAMED, true},
    {ARRAY(geoms, geom_count, tn_geom), TN_GEOM, true},
    {ARRAY(actuators, actuator_count, tn_actuator), TN_ACTUATOR, true},
    {ARRAY(sites, site_count, tn_site), TN_SITE, true},
    {ARRAY(fluid_shapes, fluid_shape_count, tn_fluid_shape), UNNAMED, true},
    {ARRAY(tendons, tendon_count, tn_tendon), TN_TENDON, true},
    {ARRAY(tendon_terms, tendon_term_count, tn_tendon_term), UNNAMED, true},
    {ARRAY(tendon_wraps, tendon_wrap_count, tn_tendon_wrap), UNNAMED, true},
    {ARRAY(equalities, equality_count, tn_equality), TN_EQUALITY, true},
    {ARRAY(pairs, pair_count, tn_geom_pair), TN_PAIR, true},
    {ARRAY(sensors, sensor_count, tn_sensor), TN_SENSOR, true},
    {ARRAY(height_fields, height_field_count, tn_height_field), TN_HFIELD, true},
    {ARRAY(elevations, elevation_count, double), UNNAMED, true},
    {ARRAY(exclusions, exclusion_count, tn_exclusion), UNNAMED, false},
    {ARRAY(cameras, camera_count, tn_camera), UNNAMED, false},
    {ARRAY(ray_targets, ray_target_count, tn_ray_target), UNNAMED, false},
    {ARRAY(tendon_dofs, tendon_dof_count, int), UNNAMED, false},
    {ARRAY(trees, tree_count, tn_tree), UNNAMED, false},
    {ARRAY(hull_words, hull_word_count, double), UNNAMED, false},
    {ARRAY(keys, key_count, tn_key), TN_KEY, false},
    {ARRAY(key_values, key_value_count, double), UNNAMED, false},
    {ARRAY(key_poses, key_pose_count, double), UNNAMED, false},
    {ARRAY(inputs, input_count, tn_input), UNNAMED, false},
    {ARRAY(taken_inputs, input_count, int), UNNAMED, false},
    {ARRAY(signals, signal_count, tn_signal), TN_SIGNAL, false},
    {ARRAY(parameters, parameter_count, tn_parameter), TN_PARAMETER, false},
    {ARRAY(notices, notice_count, tn_notice), TN_NOTICE, false},
    {ARRAY(files, file_count, tn_input_file), TN_FILE, false},
    {ARRAY(name_cells, name_cell_count, tn_name_cell), UNNAMED, false},
    {ARRAY(text, text_size, char), UNNAMED, false},
};

static int array_count(const tn_model *model, const array_layout *array) {
    return *(const int *)((const char *)model + array->count);
}

static char *array_start(const tn_model *model, const array_layout *array) {
    char *start;
    memcpy(&start, (const char *)model + array->pointer, sizeof start);
    return start;
}

static size_t array_bytes(const tn_model *model, const array_layout *array) {
    return (size_t)array_count(model, array) * array->item_size;
}

static size_t whole_doubles(size_t bytes) {
    return (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
}

tn_status tn_model_pack(const tn_model *loose, tn_model **packed, tn_error *err) {
    size_t bytes = sizeof *loose;
    for (int i = 0; i < TN_COUNT_OF(ARRAYS); i++) bytes += whole_doubles(array_bytes(loose, &ARRAYS[i]));
    tn_model *model = *packed = calloc(1, bytes);
    if (!model) return tn_out_of_memory(err);
    *model = *loose;
    model->bytes = bytes;
    char *next = (char *)(model + 1);
    for (int i = 0; i < TN_COUNT_OF(ARRAYS); i++) {
        const size_t size = array_bytes(loose, &ARRAYS[i]);
        if (size > 0) memcpy(next, array_start(loose, &ARRAYS[i]), size);
        memcpy((char *)model + ARRAYS[i].pointer, &next, sizeof next);
        next += whole_doubles(size);
        if (ARRAYS[i].has_slots) model->slot_count = tn_slot_of(model, (const double *)next);
    }
    return TN_OK;
}

tn_status tn_model_copy(const tn_model *model, tn_model **copy, tn_error *err) {
    if (!model || !copy) return tn_fail(err, TN_BAD_INPUT, "the model or the place for its copy is NULL");
    return tn_model_pack(model, copy, err);
}

void tn_model_free(tn_model *model) {
    free(model);
}

static const array_layout *array_of(tn_kind kind) {
    for (int i = 0; i < TN_COUNT_OF(ARRAYS); i++)
        if (ARRAYS[i].kind != UNNAMED && ARRAYS[i].kind == (int)kind) return &ARRAYS[i];
    return NULL;
}

int tn_model_count(const tn_model *model, tn_kind kind) {
    if (!model) return 0;
    switch (kind) {
    case TN_QPOS: return model->nq;
    case TN_QVEL: return model->nv;
    case TN_ACT: return model->na;
    case TN_CTRL: return tn_control_count(model);
    case TN_INPUT: return model->taken_input_count;
    case TN_ACTUATOR: return model->actuator_count - model->further_axes;
    case TN_NOTICE: return model->notice_count + (tn_law_notice(model) != NULL);
    default: return array_of(kind) ? array_count(model, array_of(kind)) : 0;
    }
}

void *tn_model_element(const tn_model *model, tn_kind kind, int index) {
    const array_layout *array = array_of(kind);
    if (array) return array_start(model, array) + (size_t)index * array->item_size;
    if (kind == TN_INPUT) return &model->inputs[model->taken_inputs[index]];
    if (kind == TN_CTRL && index >= model->nu) return tn_model_element(model, TN_INPUT, index - model->nu);
    for (tn_kind earlier = TN_QPOS; earlier < kind; earlier++) index += tn_model_count(model, earlier);
    return &model->signals[index];
}
