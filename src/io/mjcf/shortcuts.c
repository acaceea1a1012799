#include "io/mjcf/shortcuts.h"

#include "io/mjcf/devices.h"

#define RECORD tn_mjcf_actuator
#define COMMON_ROWS                                                                                          \
    TN_TEXT("joint", targets[TN_DRIVE_JOINT]), TN_TEXT("jointinparent", targets[TN_DRIVE_JOINT_IN_PARENT]),  \
        TN_TEXT("tendon", targets[TN_DRIVE_TENDON]), TN_TEXT("site", targets[TN_DRIVE_SITE]),                \
        TN_TEXT("refsite", draft.reference_site), TN_TEXT("cranksite", targets[TN_DRIVE_CRANK]),             \
        TN_TEXT("slidersite", draft.slider_site), TN_NUMBER("cranklength", draft.actuator.rod_length),       \
        TN_NUMBERS("gear", draft.actuator.gear, 1, 6), TN_INTEGERS("group", group, 1),                       \
        TN_KEYWORD("ctrllimited", ctrl_limited, TN_CHOICES),                                                 \
        TN_NUMBERS("ctrlrange", draft.actuator.ctrl_range, 2, 2),                                            \
        TN_KEYWORD("forcelimited", force_limited, TN_CHOICES),                                               \
        TN_NUMBERS("forcerange", draft.actuator.force_range, 2, 2),                                          \
        TN_NUMBERS("lengthrange", draft.actuator.length_range, 2, 2),                                        \
        TN_NUMBERS("damping", draft.actuator.own.damping, 1, 3),                                             \
        TN_NUMBER("armature", draft.actuator.own.armature), TN_NUMBER("delay", draft.actuator.delay),        \
        TN_INTEGERS("nsample", draft.actuator.history.samples, 1),                                           \
        TN_KEYWORD("interp", draft.actuator.history.interpolation, TN_INTERPOLATIONS)
#define SETPOINT_ROWS                                                                                        \
    TN_TEXT("input", law.input), TN_NUMBERS("velrange", velocity_range, 2, 2),                               \
        TN_NUMBERS("ffrange", feedforward_range, 2, 2)
#define ACT_RANGE_ROWS                                                                                       \
    TN_KEYWORD("actlimited", act_limited, TN_CHOICES), TN_NUMBERS("actrange", draft.actuator.act_range, 2, 2)
#define DAMPING_ROWS TN_NUMBER("kv", shorthand[0]), TN_NUMBER("dampratio", law.bias[2])
#define SERVO_ROWS TN_NUMBER("kp", law.gain[0]), DAMPING_ROWS, TN_NUMBER("inheritrange", law.inherit_range)
#define MOTOR_ROW(name, first, count) TN_NUMBERS(name, shorthand[first], 1, count)
/* The schema of a tag, from the rows that are its own. */
#define TAG(name, ...)                                                                                       \
    static const tn_attribute name##_ROWS[] = {COMMON_ROWS, __VA_ARGS__};                                    \
    TN_SCHEMA(name, name##_ROWS, "name class user")

TAG(GENERAL, ACT_RANGE_ROWS, TN_FLAG("actearly", law.act_early, "false true"),
    TN_KEYWORD("dyntype", law.activation, "none integrator filter filterexact muscle dcmotor pid | user"),
    TN_KEYWORD("gaintype", law.gain_type, "fixed affine muscle dcmotor so3 pid | user"),
    TN_KEYWORD("biastype", law.bias_type, "none affine muscle dcmotor so3 | user"),
    TN_NUMBERS("dynprm", law.dynamics, 1, TN_ACTUATOR_NUMBERS),
    TN_NUMBERS("gainprm", law.gain, 1, TN_ACTUATOR_NUMBERS),
    TN_NUMBERS("biasprm", law.bias, 1, TN_ACTUATOR_NUMBERS), TN_INTEGERS("actdim", law.act_count, 1),
    TN_NUMBER("inheritrange", law.inherit_range), SETPOINT_ROWS, TN_TEXT("body", targets[TN_DRIVE_BODY]));
TAG(MOTOR, );
TAG(POSITION, SERVO_ROWS, TN_NUMBER("timeconst", law.dynamics[0]));
TAG(INTEGRATED_VELOCITY, SERVO_ROWS, ACT_RANGE_ROWS);
TAG(VELOCITY, TN_NUMBER("kv", law.gain[0]));
TAG(DAMPER, TN_NUMBER("kv", shorthand[0]));
TAG(CYLINDER, TN_NUMBER("timeconst", law.dynamics[0]), TN_NUMBER("area", law.gain[0]),
    TN_NUMBER("diameter", shorthand[0]), TN_NUMBERS("bias", law.bias, 3, 3));
TAG(MUSCLE, TN_NUMBERS("timeconst", shorthand[TN_MUSCLE_NUMBERS], 2, 2),
    TN_NUMBER("tausmooth", law.dynamics[2]), TN_NUMBERS("range", shorthand[TN_MUSCLE_RANGE], 2, 2),
    TN_NUMBER("force", shorthand[TN_MUSCLE_FORCE]), TN_NUMBER("scale", shorthand[TN_MUSCLE_SCALE]),
    TN_NUMBER("lmin", shorthand[TN_MUSCLE_LMIN]), TN_NUMBER("lmax", shorthand[TN_MUSCLE_LMAX]),
    TN_NUMBER("vmax", shorthand[TN_MUSCLE_VMAX]), TN_NUMBER("fpmax", shorthand[TN_MUSCLE_FPMAX]),
    TN_NUMBER("fvmax", shorthand[TN_MUSCLE_FVMAX]));
TAG(ADHESION, TN_TEXT("body", targets[TN_DRIVE_BODY]), TN_NUMBER("gain", law.gain[0]));
TAG(PID, DAMPING_ROWS, SETPOINT_ROWS, TN_NUMBER("kp", shorthand[1]), TN_NUMBER("ki", law.gain[0]),
    TN_NUMBER("imax", law.dynamics[0]), TN_NUMBER("slewmax", law.dynamics[1]),
    TN_NUMBERS("posrange", shorthand[2], 2, 2), TN_NUMBER("inheritrange", law.inherit_range));
TAG(DC_MOTOR, TN_TEXT("input", law.input), MOTOR_ROW("resistance", TN_SHEET_RESISTANCE, 1),
    MOTOR_ROW("motorconst", TN_SHEET_CONSTANTS, 2), MOTOR_ROW("nominal", TN_SHEET_NOMINAL, 3),
    MOTOR_ROW("inductance", TN_SHEET_INDUCTANCE, 2), MOTOR_ROW("thermal", TN_SHEET_THERMAL, 6),
    MOTOR_ROW("saturation", TN_SHEET_SATURATION, 3), MOTOR_ROW("cogging", TN_SHEET_COGGING, 3),
    MOTOR_ROW("lugre", TN_SHEET_LUGRE, 5), MOTOR_ROW("controller", TN_SHEET_CONTROLLER, 6));
TAG(ORIENTATION, TN_NUMBER("kp", law.gain[0]), DAMPING_ROWS, TN_TEXT("input", law.input));
#undef RECORD

/* Each of these completes the law once the attributes are read, and returns what is wrong with it, or NULL. A
 * shorthand that was not given is NaN. */

/* Of a range and inheritrange, the one that the element gives replaces the one of its class. */
static const char *choose_range(const xmlNode *node, tn_mjcf_actuator *record) {
    const bool integrates = record->law.activation == TN_ACTIVATION_INTEGRATOR,
               inherits = tn_mjcf_get(node, "inheritrange") && record->law.inherit_range > 0;
    double *range = integrates ? record->draft.actuator.act_range : record->draft.actuator.ctrl_range;
    if (inherits) range[0] = range[1] = 0;
    if (!tn_mjcf_get(node, integrates ? "actrange" : "ctrlrange") && !tn_mjcf_get(node, "posrange"))
        return NULL;
    record->law.inherit_range = 0;
    return inherits ? "has both inheritrange and the range that it would set; give one" : NULL;
}

static const char *expand_damping(const xmlNode *node, tn_mjcf_actuator *record) {
    const double kv = record->shorthand[0];
    const bool has_ratio = tn_mjcf_get(node, "dampratio");
    if (!isnan(kv) && has_ratio) return "has both kv and dampratio; give one";
    if (kv < 0) return "kv cannot be negative";
    if (has_ratio && record->law.bias[2] < 0) return "dampratio cannot be negative";
    if (!isnan(kv)) record->law.bias[2] = -kv;
    return choose_range(node, record);
}

static const char *expand_servo(const xmlNode *node, tn_mjcf_actuator *record) {
    record->law.bias[1] = -record->law.gain[0];
    return expand_damping(node, record);
}

static const char *expand_pid(const xmlNode *node, tn_mjcf_actuator *record) {
    tn_mjcf_force_law *law = &record->law;
    if (!isnan(record->shorthand[1])) law->bias[1] = -record->shorthand[1];
    if (!isnan(record->shorthand[2]))
        memcpy(record->draft.actuator.ctrl_range, record->shorthand + 2, 2 * sizeof(double));
    if (law->gain[0] != 0 || law->dynamics[1] != 0) law->activation = TN_ACTIVATION_PID;
    if (law->gain[0] == 0) law->dynamics[0] = 0;
    return expand_damping(node, record);
}

static const char *expand_adhesion(const xmlNode *node, tn_mjcf_actuator *record) {
    (void)node;
    record->ctrl_limited = TN_YES;
    if (record->law.gain[0] < 0) return "gain cannot be negative";
    return record->draft.actuator.ctrl_range[0] < 0 ? "ctrlrange cannot be negative" : NULL;
}

static const char *expand_position(const xmlNode *node, tn_mjcf_actuator *record) {
    if (record->law.dynamics[0] < 0) return "timeconst cannot be negative";
    if (record->law.dynamics[0] > 0)
        record->law.activation = TN_ACTIVATION_FILTER_EXACT;
    else if (!tn_mjcf_get(node, "timeconst"))
        record->law.dynamics[0] = 1;
    return expand_servo(node, record);
}

static const char *expand_velocity(const xmlNode *node, tn_mjcf_actuator *record) {
    record->law.bias[2] = -record->law.gain[0];
    return tn_mjcf_get(node, "kv") && record->law.gain[0] < 0 ? "kv cannot be negative" : NULL;
}

static const char *expand_damper(const xmlNode *node, tn_mjcf_actuator *record) {
    (void)node;
    if (!isnan(record->shorthand[0])) record->law.gain[2] = -record->shorthand[0];
    record->ctrl_limited = TN_YES;
    if (record->law.gain[2] > 0) return "kv cannot be negative";
    return record->draft.actuator.ctrl_range[0] < 0 ? "ctrlrange cannot be negative" : NULL;
}

static const char *expand_cylinder(const xmlNode *node, tn_mjcf_actuator *record) {
    (void)node;
    const double diameter = record->shorthand[0];
    if (diameter >= 0) record->law.gain[0] = M_PI / 4 * diameter * diameter;
    return NULL;
}

/* A number below 0 is as good as absent, except that such a force asks for the scale. */
static const char *expand_muscle(const xmlNode *node, tn_mjcf_actuator *record) {
    (void)node;
    const double *given = record->shorthand, *times = given + TN_MUSCLE_NUMBERS;
    for (int k = 0; k < 2; k++)
        if (times[k] >= 0) record->law.dynamics[k] = times[k];
    if (given[TN_MUSCLE_FORCE] < 0) record->law.gain[TN_MUSCLE_FORCE] = -1;
    for (int k = 0; k < TN_MUSCLE_NUMBERS; k++) {
        if (given[k] >= 0) record->law.gain[k] = given[k];
        record->law.bias[k] = record->law.gain[k];
    }
    return record->law.dynamics[2] < 0 ? "tausmooth cannot be negative" : NULL;
}

typedef struct {
    const char *tag;
    const tn_schema *schema;
    const char *(*expand)(const xmlNode *node, tn_mjcf_actuator *record);
    tn_mjcf_force_law law;
    struct {
        unsigned dynamics, gain, bias; /* A bit for each number. */
    } inherits;
} actuator_form;

#define TYPES(dynamics, gain, bias) TN_ACTIVATION_##dynamics, TN_GAIN_##gain, TN_BIAS_##bias
enum { FIRST = 1, SECOND = 2, THIRD = 4, FIRST_THREE = 7, EVERY = (1 << TN_ACTUATOR_NUMBERS) - 1 };

static const actuator_form FORMS[] = {
    {.tag = "general", .schema = &GENERAL},
    {"motor", &MOTOR, NULL, {TYPES(NONE, FIXED, NONE), .dynamics = {1}, .gain = {1}}, {0}},
    {"position", &POSITION, expand_position, {TYPES(NONE, FIXED, AFFINE), .gain = {1}}, {0, FIRST, THIRD}},
    {"intvelocity",
     &INTEGRATED_VELOCITY,
     expand_servo,
     {TYPES(INTEGRATOR, FIXED, AFFINE), .dynamics = {1}, .gain = {1}},
     {0, FIRST, THIRD}},
    {"velocity",
     &VELOCITY,
     expand_velocity,
     {TYPES(NONE, FIXED, AFFINE), .dynamics = {1}, .gain = {1}},
     {0, FIRST, 0}},
    {"damper", &DAMPER, expand_damper, {TYPES(NONE, AFFINE, NONE), .dynamics = {1}}, {0, THIRD, 0}},
    {"cylinder",
     &CYLINDER,
     expand_cylinder,
     {TYPES(FILTER, FIXED, AFFINE), .dynamics = {1}, .gain = {1}},
     {FIRST, FIRST, FIRST_THREE}},
    {"muscle",
     &MUSCLE,
     expand_muscle,
     {TYPES(MUSCLE, MUSCLE, MUSCLE), .dynamics = {0.01, 0.04},
      .gain = {0.75, 1.05, -1, 200, 0.5, 1.6, 1.5, 1.3, 1.2}},
     {FIRST_THREE, EVERY, 0}},
    {"adhesion",
     &ADHESION,
     expand_adhesion,
     {TYPES(NONE, FIXED, NONE), .dynamics = {1}, .gain = {1}},
     {0, FIRST, 0}},
    {"pid",
     &PID,
     expand_pid,
     {TYPES(NONE, PID, AFFINE), .bias = {0, -1}},
     {FIRST | SECOND, FIRST, SECOND | THIRD}},
    {"dcmotor",
     &DC_MOTOR,
     tn_mjcf_expand_dc_motor,
     {TYPES(DC_MOTOR, DC_MOTOR, DC_MOTOR), .act_early = true},
     {EVERY, EVERY, EVERY}},
    {"orientation",
     &ORIENTATION,
     expand_servo,
     {TYPES(NONE, ORIENTATION, ORIENTATION), .dynamics = {1}, .gain = {1}},
     {0, FIRST, THIRD}},
};

static const actuator_form *form_of(const char *tag) {
    const actuator_form *form = FORMS;
    while (strcmp(form->tag, tag) != 0) form++;
    return form;
}

bool tn_mjcf_actuator_takes(const char *tag, const char *attribute) {
    const tn_schema *schema = form_of(tag)->schema;
    for (int r = 0; r < schema->count; r++)
        if (strcmp(schema->rows[r].name, attribute) == 0) return true;
    return tn_word_position(schema->passed_over, attribute) >= 0;
}

static tn_status check_attributes(const xmlNode *node, const char *tag, tn_error *err) {
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        const char *name = (const char *)attribute->name;
        if (tn_mjcf_actuator_takes(tag, name)) continue;
        for (int f = 0; f < TN_COUNT_OF(FORMS); f++)
            if (tn_mjcf_actuator_takes(FORMS[f].tag, name))
                return tn_fail_at(err, tn_mjcf_origin(node), "<%s> has no attribute '%s'; <%s> has", tag,
                                  name, FORMS[f].tag);
    }
    return TN_OK;
}

/* The nearest class that has the same shortcut, or a <general> with the same type of gain; or NULL. */
static const tn_mjcf_force_law *law_to_inherit(const tn_mjcf_actuator *record, const actuator_form *form) {
    for (; record && record->tag; record = record->ancestor)
        if (strcmp(record->tag, form->tag) == 0 ||
            (strcmp(record->tag, "general") == 0 && record->law.gain_type == form->law.gain_type))
            return &record->law;
    return NULL;
}

static void start_shortcut(tn_mjcf_actuator *record, const actuator_form *form) {
    const tn_mjcf_force_law *from = law_to_inherit(record, form);
    tn_mjcf_force_law law = form->law;
    law.act_count = -1;
    for (int k = 0; from && k < TN_ACTUATOR_NUMBERS; k++) {
        if (form->inherits.dynamics >> k & 1) law.dynamics[k] = from->dynamics[k];
        if (form->inherits.gain >> k & 1) law.gain[k] = from->gain[k];
        if (form->inherits.bias >> k & 1) law.bias[k] = from->bias[k];
    }
    if (from && form->schema == &POSITION && from->activation == TN_ACTIVATION_FILTER_EXACT)
        law.dynamics[0] = from->dynamics[0];
    if (from && tn_mjcf_actuator_takes(form->tag, "inheritrange")) law.inherit_range = from->inherit_range;
    if (from && tn_mjcf_actuator_takes(form->tag, "input")) law.input = from->input;
    record->law = law;
    for (int k = 0; k < TN_SHORTHAND_NUMBERS; k++) record->shorthand[k] = NAN;
    for (int r = MOTOR.count; r < TN_MOST_ATTRIBUTES; r++) record->unsupported.by_row[r] = NULL;
}

/* In a pickle of format 1, a shortcut takes these from a class of any tag. They decide which parameters and
 * activations it has. Returns whether it keeps the class's activation too. */
static bool inherit_as_format_1(tn_mjcf_force_law *law, const tn_mjcf_force_law *from, const xmlNode *node) {
    law->act_early = from->act_early;
    if (!tn_mjcf_is(node, "position") && !tn_mjcf_is(node, "intvelocity")) return false;
    law->gain[0] = from->gain[0];
    law->bias[2] = from->bias[2];
    law->inherit_range = from->inherit_range;
    return tn_mjcf_is(node, "position") && !tn_mjcf_get(node, "timeconst");
}

tn_status tn_mjcf_read_actuator_tag(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_actuator *record) {
    const actuator_form *form = form_of(tn_mjcf_tag(node));
    TN_TRY(check_attributes(node, form->tag, reader->err));
    const tn_mjcf_force_law of_class = record->law;
    if (form->schema != &GENERAL) start_shortcut(record, form);
    const bool keeps_activation = reader->is_format_1 && inherit_as_format_1(&record->law, &of_class, node);
    const tn_gain_type gain_type = record->law.gain_type;
    TN_TRY(tn_mjcf_read_leaf(reader, node, form->schema, record, &record->unsupported));
    if (record->law.gain_type != gain_type && !xmlHasProp(node, BAD_CAST "input")) record->law.input = NULL;
    record->tag = form->tag;
    const char *flaw = form->expand ? form->expand(node, record) : NULL;
    if (keeps_activation)
        record->law.activation = of_class.activation, record->law.dynamics[0] = of_class.dynamics[0];
    return flaw ? tn_fail_at(reader->err, tn_mjcf_origin(node), "<%s> %s", form->tag, flaw) : TN_OK;
}
