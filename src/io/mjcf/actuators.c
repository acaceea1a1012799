/* <actuator>. Every tag is a shortcut that sets some of the attributes of <general>. */
#include "io/mjcf/reader.h"

#define RECORD tn_mjcf_actuator
static const tn_attribute ACTUATOR_ROWS[] = {
    TN_TEXT("joint", targets[TN_DRIVE_JOINT]),
    TN_TEXT("jointinparent", targets[TN_DRIVE_JOINT_IN_PARENT]),
    TN_TEXT("tendon", targets[TN_DRIVE_TENDON]),
    TN_TEXT("site", targets[TN_DRIVE_SITE]),
    TN_TEXT("refsite", draft.reference_site),
    TN_NUMBERS("gear", draft.actuator.gear, 1, 6),
    TN_INTEGERS("group", group, 1),
    TN_KEYWORD("ctrllimited", ctrl_limited, TN_CHOICES),
    TN_NUMBERS("ctrlrange", draft.actuator.ctrl_range, 2, 2),
    TN_KEYWORD("forcelimited", force_limited, TN_CHOICES),
    TN_NUMBERS("forcerange", draft.actuator.force_range, 2, 2),
    TN_ONLY_ZERO("damping"),
    TN_ONLY_ZERO("armature"),
    TN_NUMBER("delay", draft.actuator.delay),
    TN_INTEGERS("nsample", draft.actuator.history.samples, 1),
    TN_KEYWORD("interp", draft.actuator.history.interpolation, TN_INTERPOLATIONS),
    TN_REFUSED("cranksite"),
    TN_REFUSED("slidersite"),

    /* Only some tags take these. */
    TN_KEYWORD("actlimited", act_limited, TN_CHOICES),
    TN_NUMBERS("actrange", draft.actuator.act_range, 2, 2),
    TN_FLAG("actearly", draft.actuator.act_early, "false true"),
    TN_KEYWORD("dyntype", draft.actuator.activation,
               "none integrator filter filterexact | muscle dcmotor pid user"),
    TN_KEYWORD("gaintype", draft.actuator.gain_type, "fixed affine | muscle dcmotor so3 pid user"),
    TN_KEYWORD("biastype", draft.actuator.bias_type, "none affine | muscle dcmotor so3 user"),
    TN_NUMBERS("dynprm", dynamics, 1, TN_ACTUATOR_NUMBERS),
    TN_NUMBERS("gainprm", gain, 1, TN_ACTUATOR_NUMBERS),
    TN_NUMBERS("biasprm", bias, 1, TN_ACTUATOR_NUMBERS),
    TN_ONLY("actdim", "-1 0 1"),
    TN_REFUSED("body"),
    TN_ONLY_ZERO("velrange"),
    TN_ONLY_ZERO("ffrange"),
    TN_NUMBER("kp", gain[0]),
    TN_NUMBER("kv", kv),
    TN_NUMBER("dampratio", bias[2]),
    TN_NUMBER("timeconst", dynamics[0]),
    TN_NUMBER("inheritrange", draft.inherit_range),
    TN_NUMBER("area", gain[0]),
    TN_NUMBER("diameter", diameter),
    TN_NUMBERS("bias", bias, 3, 3),
};
TN_SCHEMA(ACTUATOR, ACTUATOR_ROWS, "name class user lengthrange cranklength input");
#undef RECORD

static void set_types(tn_mjcf_actuator *record, tn_activation activation, tn_gain_type gain,
                      tn_bias_type bias) {
    record->draft.actuator.activation = activation;
    record->draft.actuator.gain_type = gain;
    record->draft.actuator.bias_type = bias;
    record->unsupported_default = NULL;
}

static void expand_motor(const xmlNode *node, tn_mjcf_actuator *record) {
    (void)node;
    record->gain[0] = 1;
    set_types(record, TN_ACTIVATION_NONE, TN_GAIN_FIXED, TN_BIAS_NONE);
}

static void expand_position(const xmlNode *node, tn_mjcf_actuator *record) {
    tn_activation activation = record->draft.actuator.activation;
    if (tn_mjcf_get(node, "timeconst"))
        activation = record->dynamics[0] == 0 ? TN_ACTIVATION_NONE : TN_ACTIVATION_FILTER_EXACT;
    record->bias[1] = -record->gain[0];
    if (tn_mjcf_get(node, "kv")) record->bias[2] = -record->kv;
    set_types(record, activation, TN_GAIN_FIXED, TN_BIAS_AFFINE);
}

static void expand_integrated_velocity(const xmlNode *node, tn_mjcf_actuator *record) {
    expand_position(node, record);
    record->draft.actuator.activation = TN_ACTIVATION_INTEGRATOR;
}

static void expand_velocity(const xmlNode *node, tn_mjcf_actuator *record) {
    if (tn_mjcf_get(node, "kv")) record->gain[0] = record->kv;
    record->bias[0] = record->bias[1] = 0;
    record->bias[2] = -record->gain[0];
    set_types(record, TN_ACTIVATION_NONE, TN_GAIN_FIXED, TN_BIAS_AFFINE);
}

static void expand_damper(const xmlNode *node, tn_mjcf_actuator *record) {
    record->gain[0] = record->gain[1] = 0;
    if (tn_mjcf_get(node, "kv"))
        record->gain[2] = -record->kv;
    else if (record->draft.actuator.gain_type != TN_GAIN_AFFINE)
        record->gain[2] = 0;
    record->ctrl_limited = TN_YES;
    set_types(record, TN_ACTIVATION_NONE, TN_GAIN_AFFINE, TN_BIAS_NONE);
}

static void expand_cylinder(const xmlNode *node, tn_mjcf_actuator *record) {
    if (tn_mjcf_get(node, "diameter")) record->gain[0] = M_PI / 4 * record->diameter * record->diameter;
    set_types(record, TN_ACTIVATION_FILTER, TN_GAIN_FIXED, TN_BIAS_AFFINE);
}

typedef struct {
    const char *tag;
    const char *attributes; /* A word list of those that not every tag takes. */
    void (*expand)(const xmlNode *node, tn_mjcf_actuator *record);
    tn_servo servo;
} actuator_form;

static const actuator_form FORMS[] = {
    {"general",
     "actlimited actrange actearly dyntype gaintype biastype dynprm gainprm biasprm actdim body input "
     "velrange ffrange inheritrange",
     NULL, TN_SERVO_NONE},
    {"motor", "", expand_motor, TN_SERVO_NONE},
    {"position", "kp kv dampratio timeconst inheritrange", expand_position, TN_SERVO_POSITION},
    {"intvelocity", "kp kv dampratio inheritrange actlimited actrange", expand_integrated_velocity,
     TN_SERVO_POSITION},
    {"velocity", "kv", expand_velocity, TN_SERVO_VELOCITY},
    {"damper", "kv", expand_damper, TN_SERVO_NONE},
    {"cylinder", "timeconst area diameter bias", expand_cylinder, TN_SERVO_NONE},
};

static const actuator_form *form_of(const xmlNode *node) {
    const actuator_form *form = FORMS;
    while (!tn_mjcf_is(node, form->tag)) form++;
    return form;
}

static tn_status check_attributes(const xmlNode *node, const actuator_form *form, tn_error *err) {
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        const char *name = (const char *)attribute->name;
        for (int f = 0; f < TN_COUNT_OF(FORMS) && tn_word_position(form->attributes, name) < 0; f++)
            if (tn_word_position(FORMS[f].attributes, name) >= 0)
                return tn_fail_at(err, tn_mjcf_origin(node), "<%s> has no attribute '%s'; <%s> has",
                                  form->tag, name, FORMS[f].tag);
    }
    return TN_OK;
}

static const char *shortcut_flaw(const xmlNode *node, const tn_mjcf_actuator *record) {
    const bool has_kv = tn_mjcf_get(node, "kv"), has_ratio = tn_mjcf_get(node, "dampratio");
    if (has_kv && has_ratio) return "has both kv and dampratio; give one";
    if (has_kv && record->kv < 0) return "kv cannot be negative";
    if (has_ratio && record->bias[2] < 0) return "dampratio cannot be negative";
    if (tn_mjcf_is(node, "damper") && record->draft.actuator.ctrl_range[0] < 0)
        return "ctrlrange cannot be negative";
    return NULL;
}

static tn_status read_record(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_actuator *record) {
    const actuator_form *form = form_of(node);
    TN_TRY(check_attributes(node, form, reader->err));
    TN_TRY(tn_mjcf_read_leaf(reader, node, &ACTUATOR, record, &record->unsupported));
    const char *flaw = shortcut_flaw(node, record);
    if (flaw) return tn_fail_at(reader->err, tn_mjcf_origin(node), "<%s> %s", form->tag, flaw);
    if (form->expand) form->expand(node, record);
    return TN_OK;
}

/* A class has one actuator, whichever tag describes it. A shortcut takes the gear and ranges of any kind. */
tn_status tn_mjcf_read_default_actuator(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    tn_mjcf_actuator *record = &scope.defaults->actuator;
    if (tn_word_position(TN_ACTUATOR_TAGS, tn_mjcf_tag(node)) >= 0) return read_record(reader, node, record);
    tn_schema schema = ACTUATOR;
    schema.open = true;
    schema.count = 0;
    while (strcmp(schema.rows[schema.count].name, "actlimited") != 0) schema.count++;
    record->unsupported_default = node;
    return tn_mjcf_read_leaf(reader, node, &schema, record, &record->unsupported);
}

static tn_status choose_target(tn_mjcf_reader *reader, const xmlNode *node, tn_mjcf_actuator *record) {
    for (tn_transmission t = TN_DRIVE_JOINT; t <= TN_DRIVE_SITE; t++) {
        if (!record->targets[t]) continue;
        if (record->draft.target)
            return tn_fail_at(reader->err, tn_mjcf_origin(node),
                              "<%s> can drive only one joint, tendon or site", tn_mjcf_tag(node));
        record->draft.target = record->targets[t];
        record->draft.actuator.transmission = t;
    }
    return TN_OK;
}

/* Where the gain and the bias make a position servo, MJCF reads a third bias above 0 as a damping ratio. */
static void take_force_law(tn_mjcf_actuator *record, tn_servo servo) {
    tn_actuator *actuator = &record->draft.actuator;
    const bool tracks_position = actuator->gain_type == TN_GAIN_FIXED &&
                                 actuator->bias_type == TN_BIAS_AFFINE && record->gain[0] == -record->bias[1];
    memcpy(actuator->dynamics, record->dynamics, sizeof actuator->dynamics);
    actuator->has_damping_ratio = tracks_position && record->bias[2] > 0;
    actuator->servo = actuator->has_damping_ratio ? TN_SERVO_POSITION : servo;
    memcpy(actuator->gain, record->gain, tn_gain_types[actuator->gain_type].parameter_count * sizeof(double));
    const int given =
        actuator->servo == TN_SERVO_NONE ? tn_bias_types[actuator->bias_type].parameter_count : 1;
    memcpy(actuator->given_bias, record->bias, given * sizeof(double));
    if (actuator->has_damping_ratio)
        actuator->damping_ratio = record->bias[2];
    else if (actuator->servo == TN_SERVO_POSITION)
        actuator->kv = fabs(record->bias[2]);
    if (!tracks_position) record->draft.inherit_range = 0;
}

static tn_status take_limits(tn_mjcf_reader *reader, const xmlNode *node, tn_mjcf_actuator *record) {
    tn_actuator *actuator = &record->draft.actuator;
    if (record->draft.inherit_range > 0) {
        const bool integrates = actuator->activation == TN_ACTIVATION_INTEGRATOR;
        double *range = integrates ? actuator->act_range : actuator->ctrl_range;
        if ((range[0] != 0 || range[1] != 0) && !tn_mjcf_is(node, "general"))
            return tn_fail_at(reader->err, tn_mjcf_origin(node),
                              "<%s> has both inheritrange and %srange; give one", tn_mjcf_tag(node),
                              integrates ? "act" : "ctrl");
        range[1] = INFINITY; /* There will be a range; the compiler finds it. */
    }
    TN_TRY(tn_mjcf_limit_acts(reader, node, "ctrl", record->ctrl_limited, actuator->ctrl_range,
                              &actuator->ctrl_limited));
    TN_TRY(tn_mjcf_limit_acts(reader, node, "force", record->force_limited, actuator->force_range,
                              &actuator->force_limited));
    return tn_mjcf_limit_acts(reader, node, "act", record->act_limited, actuator->act_range,
                              &actuator->act_limited);
}

static tn_status read_actuator(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    tn_mjcf_actuator record = scope.defaults->actuator;
    TN_TRY(read_record(reader, node, &record));
    TN_TRY(tn_attributes_refuse(node, &record.unsupported, reader->err));
    if (record.unsupported_default)
        return tn_fail_at(reader->err, tn_mjcf_origin(node),
                          "<general> is a <%s> by its class, which is not supported",
                          tn_mjcf_tag(record.unsupported_default));
    TN_TRY(choose_target(reader, node, &record));
    take_force_law(&record, form_of(node)->servo);
    TN_TRY(take_limits(reader, node, &record));
    for (int i = 0; i < reader->disabled_groups.count; i++)
        if (reader->disabled_groups.values[i] == record.group) record.draft.actuator.disabled = true;
    TN_TRY(tn_mjcf_describe(reader, node, scope, &record.draft.item));
    return tn_list_push(&reader->draft.actuators, record.draft) ? TN_OK : tn_out_of_memory(reader->err);
}

tn_status tn_mjcf_read_actuators(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_mjcf_child CHILDREN[] = {
        {TN_ACTUATOR_TAGS, read_actuator}, {TN_OTHER_ACTUATOR_TAGS " plugin", tn_mjcf_refuse}, {0}};
    return tn_mjcf_read_children(reader, node, CHILDREN, scope);
}
