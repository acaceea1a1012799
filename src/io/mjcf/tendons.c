/* <tendon>. */
#include "io/mjcf/reader.h"

#define RECORD tn_mjcf_tendon
static const tn_attribute TENDON_ROWS[] = {
    TN_LIMIT_AND_FRICTION_ROWS(draft.tendon),
    TN_NUMBERS("stiffness", draft.tendon.stiffness, 1, 3),
    TN_NUMBERS("damping", draft.tendon.own.damping, 1, 3),
    TN_NUMBER("armature", draft.tendon.own.armature),
    TN_NUMBER_LIST("springlength", spring_length),
};
TN_SCHEMA(TENDON, TENDON_ROWS, "name class group user width material rgba tensionref");
#undef RECORD

#define RECORD tn_draft_waypoint
static const tn_attribute JOINT_ROWS[] = {TN_TEXT("joint", name), TN_NUMBER("coef", number)};
TN_SCHEMA(JOINT, JOINT_ROWS, "");
static const tn_attribute SITE_ROWS[] = {TN_TEXT("site", name), TN_ONLY_ZERO("capstan")};
TN_SCHEMA(SITE, SITE_ROWS, "");
static const tn_attribute GEOM_ROWS[] = {TN_TEXT("geom", name), TN_TEXT("sidesite", side_site),
                                         TN_NUMBER("turns", number), TN_ONLY_ZERO("capstan")};
TN_SCHEMA(GEOM, GEOM_ROWS, "");
static const tn_attribute PULLEY_ROWS[] = {TN_NUMBER("divisor", number)};
TN_SCHEMA(PULLEY, PULLEY_ROWS, "");
#undef RECORD

tn_status tn_mjcf_read_default_tendon(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    tn_mjcf_tendon *record = &scope.defaults->tendon;
    record->draft.tendon.has_polynomials |= tn_mjcf_gives_polynomial(node);
    return tn_mjcf_read_leaf(reader, node, &TENDON, record, &record->unsupported);
}

/* Each waypoint needs the attribute of its first row, and a joint its coefficient too. */
static tn_status read_waypoint(tn_mjcf_reader *reader, xmlNode *node, tn_draft_waypoint *point) {
    static const tn_schema *const SCHEMAS[] = {&JOINT, &SITE, &GEOM, &PULLEY};
    point->type = (tn_waypoint_type)tn_word_position("joint site geom pulley", tn_mjcf_tag(node));
    const tn_schema *schema = SCHEMAS[point->type];
    TN_TRY(tn_mjcf_require(reader, node, schema->rows[0].name));
    if (point->type == TN_WAYPOINT_JOINT) TN_TRY(tn_mjcf_require(reader, node, "coef"));
    point->is_spool = tn_mjcf_get(node, "turns");
    return tn_mjcf_read_leaf(reader, node, schema, point, NULL);
}

static tn_status read_path(tn_mjcf_reader *reader, xmlNode *node, tn_draft_tendon *draft) {
    static const tn_mjcf_child FIXED[] = {{"joint", NULL}, {0}};
    static const tn_mjcf_child SPATIAL[] = {{"site geom pulley", NULL}, {0}};
    TN_TRY(tn_mjcf_read_children(reader, node, draft->tendon.spatial ? SPATIAL : FIXED, (tn_mjcf_scope){0}));
    tn_draft_waypoint *path =
        tn_arena_zeros(&reader->draft.arena, tn_draft_waypoint, xmlChildElementCount(node));
    if (reader->draft.arena.failed) return tn_out_of_memory(reader->err);
    draft->path = path;
    TN_EACH_CHILD(child, node) TN_TRY(read_waypoint(reader, child, &path[draft->path_count++]));
    return TN_OK;
}

/* One number stands for both ends of the dead band, and -1 for the length at rest. */
static tn_status take_spring_length(tn_mjcf_reader *reader, const xmlNode *node, tn_numbers given,
                                    tn_tendon *tendon) {
    if (given.count == 0) return TN_OK;
    if (given.count > 2)
        return tn_fail_at(reader->err, tn_mjcf_origin(node), "<%s> springlength: give 1 to 2 numbers, not %d",
                          tn_mjcf_tag(node), given.count);
    double *length = tendon->given_spring_length;
    length[0] = given.values[0];
    length[1] = given.values[given.count - 1];
    tendon->has_spring_length = length[0] != -1 || length[1] != -1;
    return TN_OK;
}

static tn_status read_tendon(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    tn_mjcf_tendon record = scope.defaults->tendon;
    tn_tendon *tendon = &record.draft.tendon;
    tendon->spatial = tn_mjcf_is(node, "spatial");
    tendon->has_polynomials |= tn_mjcf_gives_polynomial(node);
    TN_TRY(
        tn_attributes_read(node, &TENDON, &record, &record.unsupported, &reader->draft.arena, reader->err));
    TN_TRY(tn_attributes_refuse(node, &record.unsupported, reader->err));
    TN_TRY(tn_mjcf_limit_acts(reader, node, "", record.limited, tendon->limit.range, &tendon->limit.limited));
    TN_TRY(tn_mjcf_limit_acts(reader, node, "actuatorfrc", record.actuator_force_limited,
                              tendon->actuator_force_range, &tendon->actuator_force_limited));
    TN_TRY(take_spring_length(reader, node, record.spring_length, tendon));
    TN_TRY(read_path(reader, node, &record.draft));
    TN_TRY(tn_mjcf_describe(reader, node, scope, &record.draft.item));
    return tn_list_push(&reader->draft.tendons, record.draft) ? TN_OK : tn_out_of_memory(reader->err);
}

tn_status tn_mjcf_read_tendons(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_mjcf_child CHILDREN[] = {{"fixed spatial", read_tendon}, {0}};
    return tn_mjcf_read_children(reader, node, CHILDREN, scope);
}
