/* <sensor>. */
#include "io/mjcf/reader.h"

typedef struct {
    const char *tag;
    tn_object_type object; /* None for a frame sensor, whose objtype says. */
    int size;
} sensor_form;

static const sensor_form FORMS[TN_SENSOR_TYPE_COUNT] = {
    [TN_SENSOR_TOUCH] = {"touch", TN_OBJECT_SITE, 1},
    [TN_SENSOR_ACCELEROMETER] = {"accelerometer", TN_OBJECT_SITE, 3},
    [TN_SENSOR_VELOCIMETER] = {"velocimeter", TN_OBJECT_SITE, 3},
    [TN_SENSOR_GYRO] = {"gyro", TN_OBJECT_SITE, 3},
    [TN_SENSOR_FORCE] = {"force", TN_OBJECT_SITE, 3},
    [TN_SENSOR_TORQUE] = {"torque", TN_OBJECT_SITE, 3},
    [TN_SENSOR_BALL_QUAT] = {"ballquat", TN_OBJECT_JOINT, 4},
    [TN_SENSOR_BALL_ANGVEL] = {"ballangvel", TN_OBJECT_JOINT, 3},
    [TN_SENSOR_JOINT_POS] = {"jointpos", TN_OBJECT_JOINT, 1},
    [TN_SENSOR_JOINT_VEL] = {"jointvel", TN_OBJECT_JOINT, 1},
    [TN_SENSOR_JOINT_ACTUATOR_FORCE] = {"jointactuatorfrc", TN_OBJECT_JOINT, 1},
    [TN_SENSOR_JOINT_LIMIT_POS] = {"jointlimitpos", TN_OBJECT_JOINT, 1},
    [TN_SENSOR_JOINT_LIMIT_VEL] = {"jointlimitvel", TN_OBJECT_JOINT, 1},
    [TN_SENSOR_JOINT_LIMIT_FORCE] = {"jointlimitfrc", TN_OBJECT_JOINT, 1},
    [TN_SENSOR_TENDON_POS] = {"tendonpos", TN_OBJECT_TENDON, 1},
    [TN_SENSOR_TENDON_VEL] = {"tendonvel", TN_OBJECT_TENDON, 1},
    [TN_SENSOR_TENDON_ACTUATOR_FORCE] = {"tendonactuatorfrc", TN_OBJECT_TENDON, 1},
    [TN_SENSOR_TENDON_LIMIT_POS] = {"tendonlimitpos", TN_OBJECT_TENDON, 1},
    [TN_SENSOR_TENDON_LIMIT_VEL] = {"tendonlimitvel", TN_OBJECT_TENDON, 1},
    [TN_SENSOR_TENDON_LIMIT_FORCE] = {"tendonlimitfrc", TN_OBJECT_TENDON, 1},
    [TN_SENSOR_ACTUATOR_POS] = {"actuatorpos", TN_OBJECT_ACTUATOR, 1},
    [TN_SENSOR_ACTUATOR_VEL] = {"actuatorvel", TN_OBJECT_ACTUATOR, 1},
    [TN_SENSOR_ACTUATOR_FORCE] = {"actuatorfrc", TN_OBJECT_ACTUATOR, 1},
    [TN_SENSOR_FRAME_POS] = {"framepos", TN_OBJECT_NONE, 3},
    [TN_SENSOR_FRAME_QUAT] = {"framequat", TN_OBJECT_NONE, 4},
    [TN_SENSOR_FRAME_X_AXIS] = {"framexaxis", TN_OBJECT_NONE, 3},
    [TN_SENSOR_FRAME_Y_AXIS] = {"frameyaxis", TN_OBJECT_NONE, 3},
    [TN_SENSOR_FRAME_Z_AXIS] = {"framezaxis", TN_OBJECT_NONE, 3},
    [TN_SENSOR_FRAME_LINVEL] = {"framelinvel", TN_OBJECT_NONE, 3},
    [TN_SENSOR_FRAME_ANGVEL] = {"frameangvel", TN_OBJECT_NONE, 3},
    [TN_SENSOR_FRAME_LINACC] = {"framelinacc", TN_OBJECT_NONE, 3},
    [TN_SENSOR_FRAME_ANGACC] = {"frameangacc", TN_OBJECT_NONE, 3},
    [TN_SENSOR_SUBTREE_COM] = {"subtreecom", TN_OBJECT_BODY, 3},
    [TN_SENSOR_SUBTREE_LINVEL] = {"subtreelinvel", TN_OBJECT_BODY, 3},
    [TN_SENSOR_SUBTREE_ANGMOM] = {"subtreeangmom", TN_OBJECT_BODY, 3},
};

#define OTHER_SENSORS                                                                                        \
    "magnetometer camprojection rangefinder insidesite distance normal fromto contact e_potential "          \
    "e_kinetic clock tactile user plugin"

/* In the order of tn_object_type, from TN_OBJECT_BODY on. */
#define FRAME_TYPES "xbody body geom site | camera"

typedef struct {
    tn_draft_sensor draft;
    int object_type, reference_type; /* Positions in FRAME_TYPES. */
} sensor_record;

#define RECORD sensor_record
#define SHARED_ROWS TN_NUMBER("cutoff", draft.sensor.cutoff), TN_ONLY_ZERO("delay"), TN_ONLY_ZERO("interval")
#define PASSED_OVER "name user noise nsample interp"

static tn_status read_plain_sensor(tn_mjcf_reader *reader, xmlNode *node, sensor_record *record,
                                   tn_unsupported *unsupported) {
    static const char *const ATTRIBUTES[] = {[TN_OBJECT_BODY] = "body",
                                             [TN_OBJECT_SITE] = "site",
                                             [TN_OBJECT_JOINT] = "joint",
                                             [TN_OBJECT_TENDON] = "tendon",
                                             [TN_OBJECT_ACTUATOR] = "actuator"};
    const char *attribute = ATTRIBUTES[record->draft.sensor.object.type];
    const tn_attribute rows[] = {SHARED_ROWS, TN_TEXT(attribute, draft.object)};
    TN_TRY(tn_mjcf_read_leaf(reader, node, &(tn_schema){rows, TN_COUNT_OF(rows), PASSED_OVER, false}, record,
                             unsupported));
    return tn_mjcf_require(reader, node, attribute);
}

/* The last two are not for accelerations. */
static const tn_attribute FRAME_ROWS[] = {
    SHARED_ROWS,
    TN_KEYWORD("objtype", object_type, FRAME_TYPES),
    TN_TEXT("objname", draft.object),
    TN_KEYWORD("reftype", reference_type, FRAME_TYPES),
    TN_TEXT("refname", draft.reference),
};
TN_SCHEMA(FRAME, FRAME_ROWS, PASSED_OVER);
#undef RECORD

static tn_status read_frame_sensor(tn_mjcf_reader *reader, xmlNode *node, sensor_record *record,
                                   tn_unsupported *unsupported) {
    tn_sensor *sensor = &record->draft.sensor;
    tn_schema schema = FRAME;
    if (sensor->type == TN_SENSOR_FRAME_LINACC || sensor->type == TN_SENSOR_FRAME_ANGACC) schema.count -= 2;
    TN_TRY(tn_mjcf_read_leaf(reader, node, &schema, record, unsupported));
    TN_TRY(tn_mjcf_require(reader, node, "objtype"));
    TN_TRY(tn_mjcf_require(reader, node, "objname"));
    sensor->object.type = (tn_object_type)(TN_OBJECT_BODY + record->object_type);
    if (!record->draft.reference && !tn_mjcf_get(node, "reftype")) return TN_OK;
    sensor->reference.type = (tn_object_type)(TN_OBJECT_BODY + record->reference_type);
    TN_TRY(tn_mjcf_require(reader, node, "reftype"));
    return tn_mjcf_require(reader, node, "refname");
}

static tn_status read_known(tn_mjcf_reader *reader, xmlNode *node, tn_sensor_type type,
                            tn_draft_sensor *draft) {
    sensor_record record = {
        .draft.sensor = {.type = type, .object.type = FORMS[type].object, .size = FORMS[type].size}};
    tn_unsupported unsupported = {0};
    TN_TRY((FORMS[type].object == TN_OBJECT_NONE ? read_frame_sensor
                                                 : read_plain_sensor)(reader, node, &record, &unsupported));
    tn_error cause;
    if (tn_attributes_refuse(node, &unsupported, &cause) != TN_OK)
        return tn_draft_notice(&reader->draft, (tn_origin){0}, reader->err,
                               "%s, so that sensor has no signals", cause.message);
    if (FORMS[type].size == 4 || (type >= TN_SENSOR_FRAME_X_AXIS && type <= TN_SENSOR_FRAME_Z_AXIS))
        record.draft.sensor.cutoff = 0;
    *draft = record.draft;
    return TN_OK;
}

static tn_status fail_unknown(tn_mjcf_reader *reader, const xmlNode *node) {
    tn_suggestion suggestion = {.wanted = tn_mjcf_tag(node)};
    for (int type = TN_SENSOR_UNSUPPORTED + 1; type < TN_SENSOR_TYPE_COUNT; type++)
        tn_words_offer(FORMS[type].tag, &suggestion);
    tn_words_offer(OTHER_SENSORS, &suggestion);
    return tn_mjcf_fail_misplaced(node, &suggestion, reader->err);
}

/* One notice serves for a run of sensors of one kind. */
static tn_status note_other(tn_mjcf_reader *reader, xmlNode *node) {
    const char *tag = tn_mjcf_tag(node);
    if (tn_word_position(OTHER_SENSORS, tag) < 0) return fail_unknown(reader, node);
    const xmlNode *previous = xmlPreviousElementSibling(node);
    if (previous && tn_mjcf_is(previous, tag)) return TN_OK;
    return tn_draft_notice(&reader->draft, tn_mjcf_origin(node), reader->err,
                           "<%s> sensors are not supported, so they have no signals", tag);
}

tn_status tn_mjcf_read_sensors(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_EACH_CHILD(child, node) {
        tn_sensor_type type = TN_SENSOR_TYPE_COUNT - 1;
        while (type != TN_SENSOR_UNSUPPORTED && !tn_mjcf_is(child, FORMS[type].tag)) type--;
        tn_draft_sensor draft = {.sensor.type = TN_SENSOR_UNSUPPORTED};
        TN_TRY(type == TN_SENSOR_UNSUPPORTED ? note_other(reader, child)
                                             : read_known(reader, child, type, &draft));
        TN_TRY(tn_mjcf_describe(reader, child, scope, &draft.item));
        if (!tn_list_push(&reader->draft.sensors, draft)) return tn_out_of_memory(reader->err);
    }
    return TN_OK;
}
