/* <geom>. */
#include "io/mjcf/reader.h"
#include "model/inertia.h"
#include "model/orientation.h"

#define RECORD tn_mjcf_geom
static const tn_attribute GEOM_ROWS[] = {
    TN_KEYWORD("type", draft.geom.type, "plane sphere capsule box | cylinder ellipsoid mesh hfield sdf"),
    TN_NUMBERS("size", draft.geom.size, 1, 3),
    TN_POSE_ROWS,
    TN_NUMBERS("fromto", fromto, 6, 6),
    TN_NUMBER("mass", draft.mass),
    TN_NUMBER("density", draft.density),
    TN_INTEGERS("group", group, 1),
    TN_INTEGERS("contype", draft.geom.contype, 1),
    TN_INTEGERS("conaffinity", draft.geom.conaffinity, 1),
    TN_INTEGERS("condim", draft.geom.surface.condim, 1),
    TN_INTEGERS("priority", draft.geom.surface.priority, 1),
    TN_NUMBERS("friction", draft.geom.surface.friction, 1, 3),
    TN_NUMBERS("solref", draft.geom.surface.softness.solref, 1, 2),
    TN_NUMBERS("solimp", draft.geom.surface.softness.solimp, 1, 5),
    TN_NUMBER("solmix", draft.geom.surface.solmix),
    TN_NUMBER("margin", draft.geom.surface.margin),
    TN_NUMBER("gap", draft.geom.surface.gap),
    TN_REFUSED("mesh"),
    TN_REFUSED("hfield"),
    TN_ONLY("shellinertia", "false | true"),
    TN_ONLY_ZERO("adhesion"),
    TN_ONLY_ZERO("surfacevel"),
};
TN_SCHEMA(GEOM, GEOM_ROWS, "name class rgba material user fitscale fluidshape fluidcoef");
#undef RECORD

static tn_status read_record(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_geom *record) {
    TN_TRY(tn_mjcf_read_leaf(reader, node, &GEOM, record, &record->unsupported));
    return tn_mjcf_pose_choose_form(&record->pose, node, reader->err);
}

tn_status tn_mjcf_read_default_geom(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    return read_record(reader, node, &scope.defaults->geom);
}

/* The geom's z axis points from the second point to the first. */
static tn_status span_points(tn_mjcf_reader *reader, const xmlNode *node, tn_mjcf_geom *record) {
    tn_geom *geom = &record->draft.geom;
    const tn_vec3 from = tn_vec3_load(record->fromto), to = tn_vec3_load(record->fromto + 3);
    const tn_vec3 span = tn_sub(from, to);
    const char *flaw = NULL;
    if (geom->type != TN_CAPSULE && geom->type != TN_BOX) flaw = "needs a capsule or a box";
    if (tn_norm(record->pose.pos) > 0) flaw = "cannot be combined with pos";
    if (!tn_can_normalise(tn_norm(span))) flaw = "needs two different points";
    if (flaw) return tn_fail_at(reader->err, tn_mjcf_origin(node), "<geom> fromto %s", flaw);
    geom->size[1] = geom->size[0];
    geom->size[geom->type == TN_CAPSULE ? 1 : 2] = tn_norm(span) / 2;
    geom->frame =
        (tn_placement){.pos = tn_scale(0.5, tn_add(from, to)), .quat = tn_quat_from_z_axis(tn_unit(span))};
    return TN_OK;
}

static bool only_affects_looks(const tn_draft *draft, const tn_draft_geom *geom, int body) {
    const bool weighs = (isnan(geom->mass) ? geom->density : geom->mass) != 0 && body > 0 &&
                        tn_inertia_is_from_geoms(&draft->inertia_rules, &draft->bodies.items[body]);
    return !weighs && geom->geom.contype == 0 && geom->geom.conaffinity == 0;
}

tn_status tn_mjcf_read_geom(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    tn_mjcf_geom record = scope.defaults->geom;
    tn_geom *geom = &record.draft.geom;
    TN_TRY(read_record(reader, node, &record));
    if (record.group < reader->inertia_groups[0] || record.group > reader->inertia_groups[1])
        record.draft.mass = 0;
    if (tn_attributes_refuse(node, &record.unsupported, NULL) != TN_OK) {
        if (only_affects_looks(&reader->draft, &record.draft, scope.body)) return TN_OK;
        return tn_attributes_refuse(node, &record.unsupported, reader->err);
    }
    if (isnan(record.fromto[0]))
        TN_TRY(tn_mjcf_pose_resolve(&record.pose, &reader->angles, node, &geom->frame, reader->err));
    else
        TN_TRY(span_points(reader, node, &record));
    geom->frame = tn_placement_leave(scope.frame, geom->frame);
    geom->body = scope.body;
    TN_TRY(tn_mjcf_describe(reader, node, scope, &record.draft.item));
    return tn_list_push(&reader->draft.geoms, record.draft) ? TN_OK : tn_out_of_memory(reader->err);
}
