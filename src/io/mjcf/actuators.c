/* <actuator>: from the attributes of <general> to an actuator of the draft. */
#include "io/mjcf/devices.h"
#include "io/mjcf/shortcuts.h"

/* A class has one actuator, whichever tag describes it. */
tn_status tn_mjcf_read_default_actuator(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    tn_mjcf_actuator *record = &scope.defaults->actuator;
    if (record->source != record) record->ancestor = record->source;
    record->source = record;
    return tn_mjcf_read_actuator_tag(reader, node, record);
}

static tn_status choose_target(tn_mjcf_reader *reader, const xmlNode *node, tn_mjcf_actuator *record) {
    for (tn_transmission t = TN_DRIVE_JOINT; t < TN_DRIVE_COUNT; t++) {
        if (!record->targets[t]) continue;
        if (record->draft.target)
            return tn_fail_at(reader->err, tn_mjcf_origin(node),
                              "<%s> can drive only one joint, tendon, site or body", tn_mjcf_tag(node));
        record->draft.target = record->targets[t];
        record->draft.actuator.transmission = t;
    }
    return TN_OK;
}

/* A number that the gain and the bias share, or that only one of them uses, is kept once. */
static void take_muscle(tn_actuator *actuator, const tn_mjcf_force_law *law) {
    enum { ONLY_ACTIVE = 1 << TN_MUSCLE_LMIN | 1 << TN_MUSCLE_VMAX | 1 << TN_MUSCLE_FVMAX };
    memcpy(actuator->muscle, law->gain_type == TN_GAIN_MUSCLE ? law->gain : law->bias,
           sizeof actuator->muscle);
    if (!(actuator->length_range[0] < actuator->length_range[1]))
        actuator->length_range[0] = actuator->length_range[1] = 0;
    if (law->bias_type != TN_BIAS_MUSCLE) return;
    actuator->muscle[TN_MUSCLE_FPMAX] = law->bias[TN_MUSCLE_FPMAX];
    for (int k = 0; k < TN_MUSCLE_NUMBERS; k++) {
        if (ONLY_ACTIVE >> k & 1 || law->bias[k] == actuator->muscle[k]) continue;
        actuator->own_passive |= 1U << k;
        actuator->passive[k] = law->bias[k];
    }
}

static tn_servo servo_of(const xmlNode *node) {
    if (tn_word_position("position intvelocity", tn_mjcf_tag(node)) >= 0) return TN_SERVO_POSITION;
    return tn_mjcf_is(node, "velocity") ? TN_SERVO_VELOCITY : TN_SERVO_NONE;
}

/* Where the gain and the bias make a position servo, MJCF reads a third bias above 0 as a damping ratio. */
static void take_plain_law(const xmlNode *node, tn_draft_actuator *draft, const tn_mjcf_force_law *law) {
    tn_actuator *actuator = &draft->actuator;
    actuator->ctrl_count = 1;
    actuator->act_count = law->activation != TN_ACTIVATION_NONE;
    const bool tracks_position =
        law->gain_type <= TN_GAIN_AFFINE && law->bias_type == TN_BIAS_AFFINE && law->gain[0] == -law->bias[1];
    actuator->has_damping_ratio = tracks_position && law->bias[2] > 0;
    actuator->servo = actuator->has_damping_ratio ? TN_SERVO_POSITION : servo_of(node);
    memcpy(actuator->dynamics, law->dynamics, sizeof actuator->dynamics);
    if (law->gain_type != TN_GAIN_MUSCLE)
        memcpy(actuator->gain, law->gain, tn_gain_types[law->gain_type].parameter_count * sizeof(double));
    if (law->bias_type == TN_BIAS_AFFINE)
        memcpy(actuator->given_bias, law->bias, (actuator->servo == TN_SERVO_NONE ? 3 : 1) * sizeof(double));
    if (actuator->has_damping_ratio)
        actuator->damping_ratio = law->bias[2];
    else if (actuator->servo == TN_SERVO_POSITION)
        actuator->kv = fabs(law->bias[2]);
    if (tracks_position && law->gain_type == TN_GAIN_FIXED) draft->inherit_range = law->inherit_range;
    if (tn_is_muscle(actuator)) take_muscle(actuator, law);
}

/* What is wrong with the law of an actuator that is no device, or NULL. Its input only says what its control
 * means. */
static const char *plain_flaw(const tn_mjcf_force_law *law) {
    if (law->activation > TN_ACTIVATION_MUSCLE || law->bias_type > TN_BIAS_MUSCLE)
        return "with a dyntype or biastype of pid, dcmotor or so3 is not supported without that gaintype";
    if (law->input && tn_word_count(law->input) > 0 && tn_word_position("pos vel pressure", law->input) < 0)
        return "input must be pos, vel or pressure";
    return NULL;
}

static tn_status take_force_law(const xmlNode *node, tn_mjcf_actuator *record, tn_error *err) {
    const tn_mjcf_force_law *law = &record->law;
    tn_actuator *actuator = &record->draft.actuator;
    actuator->activation = law->activation;
    actuator->gain_type = law->gain_type;
    actuator->bias_type = law->bias_type;
    actuator->act_early = law->act_early;
    const char *flaw = tn_is_device(actuator) ? tn_mjcf_take_device(record) : plain_flaw(law);
    if (flaw) return tn_fail_at(err, tn_mjcf_origin(node), "<%s> %s", tn_mjcf_tag(node), flaw);
    if (!tn_is_device(actuator)) take_plain_law(node, &record->draft, law);
    if (law->gain_type == TN_GAIN_PID) record->draft.inherit_range = law->inherit_range;
    if (law->act_count < 0 || law->act_count == actuator->act_count) return TN_OK;
    return tn_fail_at(err, tn_mjcf_origin(node), "<%s> actdim is %d, but its dynamics have %d activations",
                      tn_mjcf_tag(node), law->act_count, actuator->act_count);
}

static tn_status take_limits(tn_mjcf_reader *reader, const xmlNode *node, tn_mjcf_actuator *record) {
    tn_actuator *actuator = &record->draft.actuator;
    if (record->draft.inherit_range > 0) {
        double *range =
            actuator->activation == TN_ACTIVATION_INTEGRATOR ? actuator->act_range : actuator->ctrl_range;
        range[1] = INFINITY; /* There will be a range; the compiler finds it. */
    }
    TN_TRY(tn_mjcf_limit_acts(reader, node, "ctrl", record->ctrl_limited, actuator->ctrl_range,
                              &actuator->ctrl_limited));
    TN_TRY(tn_mjcf_limit_acts(reader, node, "force", record->force_limited, actuator->force_range,
                              &actuator->force_limited));
    if (actuator->gain_type == TN_GAIN_ORIENTATION) {
        actuator->torque_limited = actuator->force_limited;
        actuator->force_limited = false;
    }
    return tn_mjcf_limit_acts(reader, node, "act", record->act_limited, actuator->act_range,
                              &actuator->act_limited);
}

static tn_status read_actuator(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    tn_mjcf_actuator record = scope.defaults->actuator;
    TN_TRY(tn_mjcf_read_actuator_tag(reader, node, &record));
    TN_TRY(tn_attributes_refuse(node, &record.unsupported, reader->err));
    TN_TRY(choose_target(reader, node, &record));
    TN_TRY(take_force_law(node, &record, reader->err));
    TN_TRY(take_limits(reader, node, &record));
    for (int i = 0; i < reader->disabled_groups.count; i++)
        if (reader->disabled_groups.values[i] == record.group) record.draft.actuator.disabled = true;
    TN_TRY(tn_mjcf_describe(reader, node, scope, &record.draft.item));
    return tn_list_push(&reader->draft.actuators, record.draft) ? TN_OK : tn_out_of_memory(reader->err);
}

tn_status tn_mjcf_read_actuators(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_mjcf_child CHILDREN[] = {
        {TN_ACTUATOR_TAGS, read_actuator}, {"plugin", tn_mjcf_refuse}, {0}};
    return tn_mjcf_read_children(reader, node, CHILDREN, scope);
}
