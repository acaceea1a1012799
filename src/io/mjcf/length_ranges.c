/* <compiler><lengthrange>. Only muscles use a length range, so no other actuator is given one. */
#include "dynamics/constants.h"
#include "io/mjcf/reader.h"
#include "step/length_range.h"

#define RECORD tn_length_search
static const tn_attribute SEARCH_ROWS[] = {
    TN_FLAG("mode", enabled, "none muscle muscleuser all"),
    TN_FLAG("useexisting", keeps_given, "false true"),
    TN_FLAG("uselimit", takes_limits, "false true"),
    TN_NUMBER("accel", acceleration),
    TN_NUMBER("maxforce", most_force),
    TN_NUMBER("timeconst", decay_time),
    TN_NUMBER("timestep", timestep),
    TN_NUMBER("inttotal", duration),
    TN_NUMBER("interval", watch),
    TN_NUMBER("tolrange", tolerance),
};
TN_SCHEMA(SEARCH, SEARCH_ROWS, "");
#undef RECORD

tn_status tn_mjcf_read_length_search(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    (void)scope;
    return tn_mjcf_read_leaf(reader, node, &SEARCH, &reader->length_search, NULL);
}

static bool has_range(const tn_actuator *actuator) {
    return actuator->length_range[0] < actuator->length_range[1];
}

/* As in MuJoCo, the gear does not scale them. */
static bool take_limits(const tn_model *model, tn_actuator *actuator) {
    const tn_limit *limit = tn_target_limit(model, actuator);
    if (!limit || !limit->limited) return false;
    memcpy(actuator->length_range, limit->range, sizeof limit->range);
    return true;
}

/* *steps counts those of all muscles. */
static tn_status find_range(const tn_length_search *search, tn_model *model, int index, double *steps,
                            tn_error *err) {
    tn_actuator *actuator = &model->actuators[index];
    if (!search->enabled) return tn_fail(err, TN_BAD_INPUT, "the compiler's lengthrange mode is none");
    if (search->takes_limits && take_limits(model, actuator)) return TN_OK;
    *steps += 2 * tn_max(search->duration, 0) / (search->timestep > 0 ? search->timestep : model->timestep);
    if (*steps > TN_MAX_LENGTH_STEPS)
        return tn_past_limit(err, TN_MAX_LENGTH_STEPS, "steps to find the length ranges of muscles");
    return tn_length_range_find(model, index, search, actuator->length_range, err);
}

tn_status tn_mjcf_find_length_ranges(const tn_mjcf_reader *reader, tn_model *model) {
    const tn_length_search *search = &reader->length_search;
    bool changed = false;
    double steps = 0;
    for (int a = 0; a < reader->draft.actuators.count; a++) {
        const tn_draft_item *item = &reader->draft.actuators.items[a].item;
        const tn_actuator *actuator = &model->actuators[item->index];
        if (!tn_is_muscle(actuator) || (has_range(actuator) && (search->keeps_given || !search->enabled)))
            continue;
        changed = true;
        const tn_status status = find_range(search, model, item->index, &steps, reader->err);
        if (status == TN_NO_SPACE) return status;
        if (status == TN_OK) continue;
        tn_error_prefix(reader->err, "actuator '%s' needs a lengthrange, and none can be found: ",
                        tn_model_name(model, TN_ACTUATOR, item->index));
        tn_origin_prefix(reader->err, item->origin);
        return TN_BAD_INPUT;
    }
    return changed ? tn_model_derive(model, reader->err) : TN_OK;
}
