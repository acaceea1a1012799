/* The top level of a document, and its default classes. */
#include "io/mjcf/assets.h"
#include "io/mjcf/sensed.h"

static tn_status add_class(tn_mjcf_reader *reader, const char *name, const tn_mjcf_class *parent,
                           tn_mjcf_class **added) {
    *added = tn_arena_array(&reader->draft.arena, tn_mjcf_class, 1);
    if (reader->draft.arena.failed || !tn_xml_hash_add(reader->classes, name, *added))
        return tn_out_of_memory(reader->err);
    **added = *parent;
    return TN_OK;
}

static tn_mjcf_handler read_default;

/* Nested classes come last, so that they inherit everything of this one. */
static const tn_mjcf_child DEFAULT_CHILDREN[] = {
    {"joint", tn_mjcf_read_default_joint},
    {"geom", tn_mjcf_read_default_geom},
    {TN_ACTUATOR_TAGS, tn_mjcf_read_default_actuator},
    {"site", tn_mjcf_read_default_site},
    {"tendon", tn_mjcf_read_default_tendon},
    {"equality", tn_mjcf_read_default_equality},
    {"pair", tn_mjcf_read_default_pair},
    {"mesh", tn_mjcf_read_default_mesh},
    {"material", tn_mjcf_read_default_material},
    {"camera", tn_mjcf_read_default_camera},
    {"texture light flex", NULL},
    {"default", read_default},
    {0},
};

static tn_status read_default(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_TRY(tn_mjcf_read_branch(reader, node, &(tn_schema){.passed_over = "class"}, node));
    const char *name = tn_mjcf_get(node, "class");
    const tn_origin origin = tn_mjcf_origin(node);
    if (!tn_mjcf_is(node->parent, "default")) {
        if (name && *name && strcmp(name, "main") != 0)
            return tn_fail_at(reader->err, origin, "the outermost default class is 'main', not '%s'", name);
    } else {
        if (!name || !*name) return tn_fail_at(reader->err, origin, "a nested <default> needs a class name");
        if (xmlHashLookup(reader->classes, BAD_CAST name))
            return tn_fail_at(reader->err, origin, "another default class already has the name '%s'", name);
        if (xmlHashSize(reader->classes) >= TN_MAX_CLASSES)
            return tn_past_limit_at(reader->err, origin, TN_MAX_CLASSES, "default classes");
        TN_TRY(add_class(reader, name, scope.defaults, &scope.defaults));
    }
    return tn_mjcf_read_children_by_row(reader, node, DEFAULT_CHILDREN, scope);
}

static tn_status read_deformable(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_mjcf_child CHILDREN[] = {{"skin", NULL}, {"flex", tn_mjcf_refuse}, {0}};
    return tn_mjcf_read_children(reader, node, CHILDREN, scope);
}

/* Only the plugins of sensors change no physics. */
static tn_status read_plugin(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const char SENSORS[] = "mujoco.sensor.";
    const char *name = tn_mjcf_get(node, "plugin");
    return name && strncmp(name, SENSORS, strlen(SENSORS)) == 0 ? TN_OK : tn_mjcf_refuse(reader, node, scope);
}

static tn_status read_extension(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_mjcf_child CHILDREN[] = {{"plugin", read_plugin}, {0}};
    return tn_mjcf_read_children(reader, node, CHILDREN, scope);
}

/* Only nkey shows: keyframes at the reference pose make up that number. */
static tn_status read_size(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_attribute ROW = {"nkey", TN_READ_INTEGERS, 0, 1, 1, NULL};
    int count = 0;
    TN_TRY(tn_mjcf_read_branch(reader, node, &(tn_schema){&ROW, 1, "", true}, &count));
    while (reader->draft.keys.count < count) {
        tn_draft_key key = {0};
        TN_TRY(tn_mjcf_describe(reader, node, scope, &key.item));
        if (!tn_list_push(&reader->draft.keys, key)) return tn_out_of_memory(reader->err);
    }
    return TN_OK;
}

/* In the order of reading, which is not the document's. Each may occur several times. */
static const tn_mjcf_child SECTIONS[] = {
    {"compiler", tn_mjcf_read_compiler},
    {"option", tn_mjcf_read_option},
    {"deformable", read_deformable},
    {"extension", read_extension},
    {"default", read_default},
    {"asset", tn_mjcf_read_assets},
    {"worldbody", tn_mjcf_read_world},
    {"contact", tn_mjcf_read_contacts},
    {"tendon", tn_mjcf_read_tendons},
    {"equality", tn_mjcf_read_equalities},
    {"actuator", tn_mjcf_read_actuators},
    {"sensor", tn_mjcf_read_sensors},
    {"keyframe", tn_mjcf_read_keyframes},
    {"custom", tn_mjcf_read_custom},
    {"size", read_size},
    {"statistic visual", NULL},
    {0},
};

/* That entry bears on sections that are read before its own. */
static bool is_format_1(xmlNode *root) {
    TN_EACH_CHILD(section, root) {
        if (!tn_mjcf_is(section, "custom")) continue;
        TN_EACH_CHILD(entry, section) {
            if (tn_mjcf_has_value(entry, "name", TN_CUSTOM_FORMAT))
                return tn_mjcf_has_value(entry, "data", "1");
        }
    }
    return false;
}

tn_status tn_mjcf_read(tn_mjcf_reader *reader) {
    const tn_mjcf_pose pose = {.quat = tn_quat_identity()};
    const tn_mjcf_class built_in = {
        .joint = {.draft = tn_draft_default_joint(), .limited = TN_AUTO, .actuator_force_limited = TN_AUTO},
        .geom = {.draft = tn_draft_default_geom(), .pose = pose, .fit_scale = 1},
        .mesh = {.source = tn_mesh_source_default()},
        .site = {.draft = tn_draft_default_site(), .pose = pose},
        .tendon = {.draft = tn_draft_default_tendon(), .limited = TN_AUTO, .actuator_force_limited = TN_AUTO},
        .camera = {.pose = pose, .resolution = {1, 1}, .field_of_view = 45},
        .equality = tn_draft_default_equality(),
        .pair = {.draft = tn_draft_default_pair()},
        .actuator = {.draft = tn_draft_default_actuator(),
                     .ctrl_limited = TN_AUTO,
                     .force_limited = TN_AUTO,
                     .act_limited = TN_AUTO,
                     .law = {.act_count = -1, .dynamics = {1}, .gain = {1}}},
    };
    xmlNode *root = xmlDocGetRootElement(reader->document);
    tn_mjcf_scope scope = {0};
    reader->is_format_1 = is_format_1(root);
    reader->length_search = tn_default_length_search();
    reader->classes = xmlHashCreate(0);
    reader->custom_names = xmlHashCreate(0);
    reader->meshes = xmlHashCreate(0);
    reader->height_fields = xmlHashCreate(0);
    reader->named_geoms = xmlHashCreate(0);
    if (!reader->draft.folder)
        reader->draft.folder = tn_mjcf_folder_of(tn_mjcf_origin(root).file, &reader->draft);
    if (!reader->draft.folder) return tn_out_of_memory(reader->err);
    TN_TRY(tn_mjcf_note_named_geoms(reader, root, scope));
    TN_TRY(tn_mjcf_mark_sensed(reader, root));
    TN_TRY(add_class(reader, "main", &built_in, &scope.defaults));
    TN_TRY(tn_mjcf_read_branch(reader, root, &(tn_schema){.passed_over = "model"}, root));
    return tn_mjcf_read_children_by_row(reader, root, SECTIONS, scope);
}
