/* <site>. */
#include "io/mjcf/reader.h"

#define RECORD tn_mjcf_site
static const tn_attribute SITE_ROWS[] = {
    TN_KEYWORD("type", draft.site.type, TN_SHAPE_TYPES),
    TN_NUMBERS("size", draft.site.size, 1, 3),
    TN_POSE_ROWS,
    TN_NUMBERS("fromto", pose.fromto, 6, 6),
    TN_REFUSED("mesh"),
};
TN_SCHEMA(SITE, SITE_ROWS, "name class group rgba material user");
#undef RECORD

static tn_status read_record(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_site *record) {
    TN_TRY(tn_mjcf_read_leaf(reader, node, &SITE, record, NULL));
    return tn_mjcf_pose_complete(&record->pose, node, reader->err);
}

tn_status tn_mjcf_read_default_site(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    return read_record(reader, node, &scope.defaults->site);
}

tn_status tn_mjcf_read_site(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    tn_mjcf_site record = scope.defaults->site;
    tn_site *site = &record.draft.site;
    TN_TRY(read_record(reader, node, &record));
    TN_TRY(tn_mjcf_shape_resolve(&record.pose, &reader->angles, node, site->type, site->size, &site->frame,
                                 reader->err));
    site->frame = tn_placement_leave(scope.frame, site->frame);
    site->body = scope.body;
    TN_TRY(tn_mjcf_describe(reader, node, scope, &record.draft.item));
    return tn_list_push(&reader->draft.sites, record.draft) ? TN_OK : tn_out_of_memory(reader->err);
}
