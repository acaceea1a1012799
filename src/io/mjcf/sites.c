/* <site>. */
#include "io/mjcf/reader.h"

#define RECORD tn_mjcf_site
static const tn_attribute SITE_ROWS[] = {
    TN_KEYWORD("type", draft.site.type, TN_SHAPE_TYPES),
    TN_NUMBERS("size", draft.site.size, 1, 3),
    TN_POSE_ROWS,
    TN_NUMBERS("fromto", pose.fromto, 6, 6),
    TN_TEXT("mesh", mesh),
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

static tn_status take_mesh(tn_mjcf_reader *reader, const xmlNode *node, tn_mjcf_site *record) {
    tn_site *site = &record->draft.site;
    if (site->type != TN_MESH)
        return tn_fail_at(reader->err, tn_mjcf_origin(node), "<site> with a mesh needs type=\"mesh\"");
    tn_mjcf_geom shape = {.draft.geom.type = TN_MESH, .pose = record->pose, .mesh = record->mesh};
    TN_TRY(tn_mjcf_shape_from_mesh(reader, node, &shape));
    const tn_site_mesh mesh = {{shape.draft.mesh_frame.pos, shape.draft.mesh_frame.rot},
                               shape.draft.geom.mesh};
    if (!tn_draft_keep_block(&reader->draft, &mesh, sizeof mesh / sizeof(double), &site->mesh))
        return tn_out_of_memory(reader->err);
    memcpy(site->size, shape.draft.geom.size, sizeof site->size);
    return TN_OK;
}

tn_status tn_mjcf_read_site(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    tn_mjcf_site record = scope.defaults->site;
    tn_site *site = &record.draft.site;
    TN_TRY(read_record(reader, node, &record));
    TN_TRY(tn_mjcf_shape_resolve(&record.pose, &reader->angles, node, site->type, site->size, &site->frame,
                                 reader->err));
    if (record.mesh && *record.mesh) TN_TRY(take_mesh(reader, node, &record));
    site->frame = tn_placement_leave(scope.frame, site->frame);
    site->body = scope.body;
    TN_TRY(tn_mjcf_describe(reader, node, scope, &record.draft.item));
    return tn_list_push(&reader->draft.sites, record.draft) ? TN_OK : tn_out_of_memory(reader->err);
}
