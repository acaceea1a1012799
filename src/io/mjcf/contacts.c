/* <contact>. */
#include "io/mjcf/reader.h"

#define RECORD tn_mjcf_pair
static const tn_attribute PAIR_ROWS[] = {
    TN_TEXT("geom1", draft.geoms[0]),
    TN_TEXT("geom2", draft.geoms[1]),
    TN_INTEGERS("condim", draft.pair.condim, 1),
    TN_NUMBERS("friction", draft.pair.friction, 1, 5),
    TN_SOFTNESS_ROWS("", draft.pair.softness),
    TN_NUMBERS("solreffriction", draft.pair.friction_solref, 1, 2),
    TN_NUMBER("margin", draft.pair.margin),
    TN_NUMBER("gap", draft.pair.gap),
    TN_ONLY_ZERO("adhesion"),
};
TN_SCHEMA(PAIR, PAIR_ROWS, "name class");
#undef RECORD

#define RECORD tn_draft_exclusion
static const tn_attribute EXCLUDE_ROWS[] = {TN_TEXT("body1", bodies[0]), TN_TEXT("body2", bodies[1])};
TN_SCHEMA(EXCLUDE, EXCLUDE_ROWS, "name");
#undef RECORD

tn_status tn_mjcf_read_default_pair(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    tn_mjcf_pair *record = &scope.defaults->pair;
    return tn_mjcf_read_leaf(reader, node, &PAIR, record, &record->unsupported);
}

static tn_status read_pair(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    tn_mjcf_pair record = scope.defaults->pair;
    tn_geom_pair *pair = &record.draft.pair;
    TN_TRY(tn_mjcf_read_leaf(reader, node, &PAIR, &record, &record.unsupported));
    TN_TRY(tn_attributes_refuse(node, &record.unsupported, reader->err));
    TN_TRY(tn_mjcf_require(reader, node, "geom1"));
    TN_TRY(tn_mjcf_require(reader, node, "geom2"));
    pair->has_friction_solref = pair->friction_solref[0] != 0 || pair->friction_solref[1] != 0;
    TN_TRY(tn_mjcf_describe(reader, node, scope, &record.draft.item));
    return tn_list_push(&reader->draft.pairs, record.draft) ? TN_OK : tn_out_of_memory(reader->err);
}

static tn_status read_exclusion(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    tn_draft_exclusion exclusion = {0};
    TN_TRY(tn_mjcf_read_leaf(reader, node, &EXCLUDE, &exclusion, NULL));
    TN_TRY(tn_mjcf_require(reader, node, "body1"));
    TN_TRY(tn_mjcf_require(reader, node, "body2"));
    TN_TRY(tn_mjcf_describe(reader, node, scope, &exclusion.item));
    return tn_list_push(&reader->draft.exclusions, exclusion) ? TN_OK : tn_out_of_memory(reader->err);
}

tn_status tn_mjcf_read_contacts(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_mjcf_child CHILDREN[] = {{"pair", read_pair}, {"exclude", read_exclusion}, {0}};
    return tn_mjcf_read_children(reader, node, CHILDREN, scope);
}
