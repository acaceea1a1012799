/* <equality>. */
#include "io/mjcf/reader.h"

/* In the order of tn_equality_type. */
#define EQUALITY_TAGS "connect weld joint tendon"

typedef struct {
    tn_draft_equality draft;
    const char *sites[2];
    double relative_pose[7];
} equality_record;

#define RECORD equality_record
#define SHARED_ROWS                                                                                          \
    TN_FLAG("active", draft.equality.active, "false true"), TN_SOFTNESS_ROWS("", draft.equality.softness)
#define FRAME_ROWS                                                                                           \
    SHARED_ROWS, TN_TEXT("body1", draft.objects[0]), TN_TEXT("body2", draft.objects[1]),                     \
        TN_TEXT("site1", sites[0]), TN_TEXT("site2", sites[1]),                                              \
        TN_NUMBERS("anchor", draft.equality.anchor, 3, 3)
#define POLYNOMIAL_ROWS(tag)                                                                                 \
    SHARED_ROWS, TN_TEXT(tag "1", draft.objects[0]), TN_TEXT(tag "2", draft.objects[1]),                     \
        TN_NUMBERS("polycoef", draft.equality.polynomial, 1, 5)

static const tn_attribute DEFAULT_ROWS[] = {SHARED_ROWS};
TN_SCHEMA(DEFAULT, DEFAULT_ROWS, "");
static const tn_attribute CONNECT_ROWS[] = {FRAME_ROWS};
TN_SCHEMA(CONNECT, CONNECT_ROWS, "name class");
static const tn_attribute WELD_ROWS[] = {FRAME_ROWS, TN_NUMBERS("relpose", relative_pose, 7, 7),
                                         TN_NUMBER("torquescale", draft.equality.torque_scale)};
TN_SCHEMA(WELD, WELD_ROWS, "name class");
static const tn_attribute JOINT_ROWS[] = {POLYNOMIAL_ROWS("joint")};
TN_SCHEMA(JOINT, JOINT_ROWS, "name class");
static const tn_attribute TENDON_ROWS[] = {POLYNOMIAL_ROWS("tendon")};
TN_SCHEMA(TENDON, TENDON_ROWS, "name class");
#undef RECORD

tn_status tn_mjcf_read_default_equality(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    equality_record record = {.draft = scope.defaults->equality};
    TN_TRY(tn_mjcf_read_leaf(reader, node, &DEFAULT, &record, NULL));
    scope.defaults->equality = record.draft;
    return TN_OK;
}

static tn_status take_sites(tn_mjcf_reader *reader, const xmlNode *node, equality_record *record) {
    tn_draft_equality *draft = &record->draft;
    if (draft->objects[0] || draft->objects[1] || tn_mjcf_get(node, "anchor") || tn_mjcf_get(node, "relpose"))
        return tn_fail_at(reader->err, tn_mjcf_origin(node),
                          "<%s> between sites takes no body, anchor or relpose", tn_mjcf_tag(node));
    TN_TRY(tn_mjcf_require(reader, node, "site1"));
    TN_TRY(tn_mjcf_require(reader, node, "site2"));
    draft->between_sites = true;
    memcpy(draft->objects, record->sites, sizeof draft->objects);
    return TN_OK;
}

static tn_status take_bodies(tn_mjcf_reader *reader, const xmlNode *node, equality_record *record) {
    tn_equality *equality = &record->draft.equality;
    TN_TRY(tn_mjcf_require(reader, node, "body1"));
    if (equality->type == TN_EQUALITY_CONNECT) return tn_mjcf_require(reader, node, "anchor");
    /* A quaternion of zeros asks for the relative pose that the bodies start in. */
    const tn_quat quat = tn_quat_load(record->relative_pose + 3);
    if (tn_quat_norm(quat) == 0) return TN_OK;
    equality->has_relative_pose = true;
    equality->relative_pos = tn_vec3_load(record->relative_pose);
    equality->relative_quat = quat;
    return TN_OK;
}

static tn_status read_equality(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_schema *const SCHEMAS[] = {&CONNECT, &WELD, &JOINT, &TENDON};
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    equality_record record = {.draft = scope.defaults->equality};
    tn_equality *equality = &record.draft.equality;
    equality->type = (tn_equality_type)tn_word_position(EQUALITY_TAGS, tn_mjcf_tag(node));
    TN_TRY(tn_mjcf_read_leaf(reader, node, SCHEMAS[equality->type], &record, NULL));
    if (tn_equality_joins_frames(equality))
        TN_TRY((record.sites[0] || record.sites[1] ? take_sites : take_bodies)(reader, node, &record));
    else
        TN_TRY(tn_mjcf_require(reader, node, equality->type == TN_EQUALITY_JOINT ? "joint1" : "tendon1"));
    TN_TRY(tn_mjcf_describe(reader, node, scope, &record.draft.item));
    return tn_list_push(&reader->draft.equalities, record.draft) ? TN_OK : tn_out_of_memory(reader->err);
}

tn_status tn_mjcf_read_equalities(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_mjcf_child CHILDREN[] = {
        {EQUALITY_TAGS, read_equality}, {"flex flexvert flexstrain", tn_mjcf_refuse}, {0}};
    return tn_mjcf_read_children(reader, node, CHILDREN, scope);
}
