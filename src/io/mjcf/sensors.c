/* <sensor>. */
#include <stdio.h>

#include "io/mjcf/sensed.h"

typedef struct {
    const char *tag;
    tn_object_type object; /* None if its attributes say. */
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
    [TN_SENSOR_MAGNETOMETER] = {"magnetometer", TN_OBJECT_SITE, 3},
    [TN_SENSOR_RANGEFINDER] = {"rangefinder", TN_OBJECT_NONE, 0},
    [TN_SENSOR_CAMERA_PROJECTION] = {"camprojection", TN_OBJECT_SITE, 2},
    [TN_SENSOR_INSIDE_SITE] = {"insidesite", TN_OBJECT_NONE, 1},
    [TN_SENSOR_DISTANCE] = {"distance", TN_OBJECT_NONE, 1},
    [TN_SENSOR_NORMAL] = {"normal", TN_OBJECT_NONE, 3},
    [TN_SENSOR_FROM_TO] = {"fromto", TN_OBJECT_NONE, 6},
    [TN_SENSOR_CONTACT] = {"contact", TN_OBJECT_NONE, 0},
    [TN_SENSOR_POTENTIAL_ENERGY] = {"e_potential", TN_OBJECT_NONE, 1},
    [TN_SENSOR_KINETIC_ENERGY] = {"e_kinetic", TN_OBJECT_NONE, 1},
};

#define OTHER_SENSORS "clock tactile user plugin"

/* In the order of tn_object_type, from TN_OBJECT_BODY on. */
#define FRAME_TYPES "xbody body geom site camera"

typedef struct {
    tn_draft_sensor draft;
    int object_type, reference_type; /* Positions in FRAME_TYPES. */
    /* Of a sensor whose attribute tells its object's type: the name of each type, on each side. */
    const char *names[2][TN_OBJECT_CAMERA + 1];
    const char *data;
    int slots;
    tn_unsupported unsupported;
} sensor_record;

#define RECORD sensor_record
#define SHARED_ROWS                                                                                          \
    TN_NUMBER("cutoff", draft.sensor.cutoff), TN_NUMBER("delay", draft.sensor.delay),                        \
        TN_NUMBERS("interval", draft.sensor.period, 1, 2),                                                   \
        TN_INTEGERS("nsample", draft.sensor.history.samples, 1),                                             \
        TN_KEYWORD("interp", draft.sensor.history.interpolation, TN_INTERPOLATIONS)
#define OBJECT_ROWS                                                                                          \
    SHARED_ROWS, TN_KEYWORD("objtype", object_type, FRAME_TYPES), TN_TEXT("objname", draft.object)
#define PAIR_ROWS                                                                                            \
    SHARED_ROWS, TN_TEXT("geom1", names[0][TN_OBJECT_GEOM]), TN_TEXT("geom2", names[1][TN_OBJECT_GEOM]),     \
        TN_TEXT("body1", names[0][TN_OBJECT_INERTIAL]), TN_TEXT("body2", names[1][TN_OBJECT_INERTIAL])

static tn_status read_rows(tn_mjcf_reader *reader, xmlNode *node, const tn_attribute *rows, int count,
                           sensor_record *record) {
    return tn_mjcf_read_leaf(reader, node, &(tn_schema){rows, count, "name user noise", false}, record,
                             &record->unsupported);
}

static tn_status read_plain_sensor(tn_mjcf_reader *reader, xmlNode *node, sensor_record *record) {
    static const char *const ATTRIBUTES[] = {[TN_OBJECT_BODY] = "body",
                                             [TN_OBJECT_SITE] = "site",
                                             [TN_OBJECT_JOINT] = "joint",
                                             [TN_OBJECT_TENDON] = "tendon",
                                             [TN_OBJECT_ACTUATOR] = "actuator"};
    const char *attribute = ATTRIBUTES[record->draft.sensor.object.type];
    const tn_attribute rows[] = {SHARED_ROWS, TN_TEXT(attribute, draft.object)};
    TN_TRY(read_rows(reader, node, rows, TN_COUNT_OF(rows) - !attribute, record));
    return attribute ? tn_mjcf_require(reader, node, attribute) : TN_OK;
}

static tn_status take_frame(tn_mjcf_reader *reader, const xmlNode *node, sensor_record *record) {
    record->draft.sensor.object.type = (tn_object_type)(TN_OBJECT_BODY + record->object_type);
    TN_TRY(tn_mjcf_require(reader, node, "objtype"));
    return tn_mjcf_require(reader, node, "objname");
}

static tn_status read_frame_sensor(tn_mjcf_reader *reader, xmlNode *node, sensor_record *record) {
    static const tn_attribute ROWS[] = {OBJECT_ROWS, TN_KEYWORD("reftype", reference_type, FRAME_TYPES),
                                        TN_TEXT("refname", draft.reference)};
    tn_sensor *sensor = &record->draft.sensor;
    const bool has_no_reference =
        sensor->type == TN_SENSOR_FRAME_LINACC || sensor->type == TN_SENSOR_FRAME_ANGACC;
    TN_TRY(read_rows(reader, node, ROWS, TN_COUNT_OF(ROWS) - 2 * has_no_reference, record));
    TN_TRY(take_frame(reader, node, record));
    if (!record->draft.reference && !tn_mjcf_get(node, "reftype")) return TN_OK;
    sensor->reference.type = (tn_object_type)(TN_OBJECT_BODY + record->reference_type);
    TN_TRY(tn_mjcf_require(reader, node, "reftype"));
    return tn_mjcf_require(reader, node, "refname");
}

static tn_status read_inside_site(tn_mjcf_reader *reader, xmlNode *node, sensor_record *record) {
    static const tn_attribute ROWS[] = {OBJECT_ROWS, TN_TEXT("site", draft.reference),
                                        TN_ONLY("enclosed", "false | true")};
    record->draft.sensor.reference.type = TN_OBJECT_SITE;
    TN_TRY(read_rows(reader, node, ROWS, TN_COUNT_OF(ROWS), record));
    TN_TRY(take_frame(reader, node, record));
    return tn_mjcf_require(reader, node, "site");
}

static tn_status read_projection(tn_mjcf_reader *reader, xmlNode *node, sensor_record *record) {
    static const tn_attribute ROWS[] = {SHARED_ROWS, TN_TEXT("site", draft.object),
                                        TN_TEXT("camera", draft.reference)};
    record->draft.sensor.reference.type = TN_OBJECT_CAMERA;
    TN_TRY(read_rows(reader, node, ROWS, TN_COUNT_OF(ROWS), record));
    TN_TRY(tn_mjcf_require(reader, node, "site"));
    return tn_mjcf_require(reader, node, "camera");
}

/* Take the object that one side names, by any of the attributes in `choices`. */
static tn_status take_side(tn_mjcf_reader *reader, const xmlNode *node, sensor_record *record, int side,
                           const char *choices) {
    tn_draft_sensor *draft = &record->draft;
    const int least = draft->sensor.type != TN_SENSOR_CONTACT;
    int count = 0;
    for (tn_object_type type = TN_OBJECT_BODY; type <= TN_OBJECT_CAMERA; type++) {
        if (!record->names[side][type]) continue;
        *(side ? &draft->reference : &draft->object) = record->names[side][type];
        (side ? &draft->sensor.reference : &draft->sensor.object)->type = type;
        count++;
    }
    if (count >= least && count <= 1) return TN_OK;
    return tn_fail_at(reader->err, tn_mjcf_origin(node), "<%s> takes %s one of %s", tn_mjcf_tag(node),
                      least ? "exactly" : "at most", choices);
}

/* `data` lists some of the words of `fields`, in their order. Without any, it is the first. */
static tn_status take_fields(tn_mjcf_reader *reader, const xmlNode *node, sensor_record *record,
                             const char *fields) {
    static const char SPACES[] = " \t\r\n";
    unsigned *chosen = &record->draft.sensor.fields;
    for (const char *next = record->data; next && *(next += strspn(next, SPACES));
         next += strcspn(next, SPACES)) {
        char word[32];
        (void)snprintf(word, sizeof word, "%.*s", (int)strcspn(next, SPACES), next);
        const int field = tn_word_position(fields, word);
        if (field < 0 || *chosen >> field)
            return tn_fail_at(reader->err, tn_mjcf_origin(node),
                              "<%s> data has '%s' %s; give some of \"%s\", in that order", tn_mjcf_tag(node),
                              word, field < 0 ? "in it" : "out of order", fields);
        *chosen |= 1U << field;
    }
    if (!*chosen) *chosen = 1;
    return TN_OK;
}

static tn_status read_rangefinder(tn_mjcf_reader *reader, xmlNode *node, sensor_record *record) {
    static const tn_attribute ROWS[] = {SHARED_ROWS, TN_TEXT("site", names[0][TN_OBJECT_SITE]),
                                        TN_TEXT("camera", names[0][TN_OBJECT_CAMERA]), TN_TEXT("data", data)};
    TN_TRY(read_rows(reader, node, ROWS, TN_COUNT_OF(ROWS), record));
    TN_TRY(take_side(reader, node, record, 0, "site and camera"));
    return take_fields(reader, node, record, TN_RAY_FIELDS);
}

static tn_status read_clearance(tn_mjcf_reader *reader, xmlNode *node, sensor_record *record) {
    static const tn_attribute ROWS[] = {PAIR_ROWS, TN_TEXT("site1", names[0][TN_OBJECT_SITE]),
                                        TN_TEXT("site2", names[1][TN_OBJECT_SITE])};
    TN_TRY(read_rows(reader, node, ROWS, TN_COUNT_OF(ROWS), record));
    TN_TRY(take_side(reader, node, record, 0, "geom1, body1 and site1"));
    return take_side(reader, node, record, 1, "geom2, body2 and site2");
}

static tn_status read_contact_sensor(tn_mjcf_reader *reader, xmlNode *node, sensor_record *record) {
    static const tn_attribute ROWS[] = {
        PAIR_ROWS,
        TN_TEXT("subtree1", names[0][TN_OBJECT_BODY]),
        TN_TEXT("subtree2", names[1][TN_OBJECT_BODY]),
        TN_TEXT("site", names[0][TN_OBJECT_SITE]),
        TN_INTEGERS("num", slots, 1),
        TN_TEXT("data", data),
        TN_KEYWORD("reduce", draft.sensor.reduction, "none mindist maxforce netforce"),
    };
    const tn_sensor *sensor = &record->draft.sensor;
    TN_TRY(read_rows(reader, node, ROWS, TN_COUNT_OF(ROWS), record));
    TN_TRY(take_side(reader, node, record, 0, "geom1, body1, subtree1 and site"));
    TN_TRY(take_side(reader, node, record, 1, "geom2, body2 and subtree2"));
    TN_TRY(take_fields(reader, node, record, TN_CONTACT_FIELDS));
    if (record->slots < 1)
        return tn_fail_at(reader->err, tn_mjcf_origin(node), "<contact> num is %d; give 1 or more",
                          record->slots);
    if (sensor->reduction == TN_REDUCE_NET_FORCE && sensor->fields >> TN_CONTACT_LINVEL)
        return tn_fail_at(reader->err, tn_mjcf_origin(node),
                          "<contact> reduce=\"netforce\" has no linvel or angvel");
    return TN_OK;
}
#undef RECORD

static tn_status read_record(tn_mjcf_reader *reader, xmlNode *node, sensor_record *record) {
    const tn_sensor_type type = record->draft.sensor.type;
    if (type >= TN_SENSOR_FRAME_POS && type <= TN_SENSOR_FRAME_ANGACC)
        return read_frame_sensor(reader, node, record);
    switch (type) {
    case TN_SENSOR_RANGEFINDER: return read_rangefinder(reader, node, record);
    case TN_SENSOR_CAMERA_PROJECTION: return read_projection(reader, node, record);
    case TN_SENSOR_INSIDE_SITE: return read_inside_site(reader, node, record);
    case TN_SENSOR_DISTANCE:
    case TN_SENSOR_NORMAL:
    case TN_SENSOR_FROM_TO: return read_clearance(reader, node, record);
    case TN_SENSOR_CONTACT: return read_contact_sensor(reader, node, record);
    default: return read_plain_sensor(reader, node, record);
    }
}

/* Leaves `cause` empty if the sensor is supported. */
static tn_status find_cameras(tn_mjcf_reader *reader, const xmlNode *node, tn_draft_sensor *draft,
                              tn_error *cause) {
    for (int side = 0; side < 2; side++) {
        tn_object *object = side ? &draft->sensor.reference : &draft->sensor.object;
        const char *name = side ? draft->reference : draft->object;
        if (object->type != TN_OBJECT_CAMERA) continue;
        TN_TRY(tn_mjcf_find_camera(reader, node, name, &object->index));
        if (object->index < 0)
            (void)tn_fail_at(cause, tn_mjcf_origin(node),
                             "<%s> on camera '%s', whose mode is not \"fixed\", is not supported",
                             tn_mjcf_tag(node), name);
    }
    return TN_OK;
}

static tn_status take_size(tn_mjcf_reader *reader, const xmlNode *node, sensor_record *record) {
    tn_sensor *sensor = &record->draft.sensor;
    double size = sensor->fields ? (double)record->slots * tn_slot_width(sensor) : FORMS[sensor->type].size;
    for (int k = 0; sensor->fields && sensor->object.type == TN_OBJECT_CAMERA && k < 2; k++)
        size *= reader->draft.cameras.items[sensor->object.index].resolution[k];
    if (reader->sensor_values + size > TN_MAX_SENSOR_VALUES)
        return tn_past_limit_at(reader->err, tn_mjcf_origin(node), TN_MAX_SENSOR_VALUES,
                                "numbers in all sensors");
    sensor->size = (int)size;
    reader->sensor_values += sensor->size;
    return TN_OK;
}

static tn_status read_known(tn_mjcf_reader *reader, xmlNode *node, tn_sensor_type type,
                            tn_draft_sensor *draft) {
    sensor_record record = {.draft.sensor = {.type = type, .object.type = FORMS[type].object}, .slots = 1};
    tn_error cause = {{0}};
    TN_TRY(read_record(reader, node, &record));
    TN_TRY(find_cameras(reader, node, &record.draft, &cause));
    (void)tn_attributes_refuse(node, &record.unsupported, &cause);
    if (record.draft.sensor.delay > 0 && record.draft.sensor.history.samples == 0)
        (void)tn_fail_at(&cause, tn_mjcf_origin(node), "<%s> has a delay, but no nsample to keep its past in",
                         tn_mjcf_tag(node));
    if (type == TN_SENSOR_RANGEFINDER && reader->unseen_geom)
        (void)tn_fail_at(&cause, tn_mjcf_origin(node), "<rangefinder> cannot see every geom (%.800s)",
                         reader->unseen_geom);
    if (*cause.message)
        return tn_draft_notice(&reader->draft, (tn_origin){0}, reader->err,
                               "%s, so that sensor has no signals", cause.message);
    TN_TRY(take_size(reader, node, &record));
    if (FORMS[type].size == 4 || (type >= TN_SENSOR_FRAME_X_AXIS && type <= TN_SENSOR_FRAME_Z_AXIS) ||
        type == TN_SENSOR_CONTACT)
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
