/* <geom>. */
#include "io/mjcf/sensed.h"
#include "model/inertia.h"

#define RECORD tn_mjcf_geom
static const tn_attribute GEOM_ROWS[] = {
    TN_KEYWORD("type", draft.geom.type, TN_SHAPE_TYPES " | sdf"),
    TN_NUMBERS("size", draft.geom.size, 1, 3),
    TN_POSE_ROWS,
    TN_NUMBERS("fromto", pose.fromto, 6, 6),
    TN_NUMBER("mass", draft.mass),
    TN_NUMBER("density", draft.density),
    TN_INTEGERS("group", group, 1),
    TN_INTEGERS("contype", draft.geom.contype, 1),
    TN_INTEGERS("conaffinity", draft.geom.conaffinity, 1),
    TN_INTEGERS("condim", draft.geom.surface.condim, 1),
    TN_INTEGERS("priority", draft.geom.surface.priority, 1),
    TN_NUMBERS("friction", draft.geom.surface.friction, 1, 3),
    TN_SOFTNESS_ROWS("", draft.geom.surface.softness),
    TN_NUMBER("solmix", draft.geom.surface.solmix),
    TN_NUMBER("margin", draft.geom.surface.margin),
    TN_NUMBER("gap", draft.geom.surface.gap),
    TN_FLAG("fluidshape", draft.geom.has_fluid_shape, "none ellipsoid"),
    TN_NUMBERS("fluidcoef", draft.geom.fluid, 1, 5),
    TN_TEXT("mesh", mesh),
    TN_TEXT("rgba", rgba),
    TN_TEXT("material", material),
    TN_NUMBER("fitscale", fit_scale),
    TN_TEXT("hfield", height_field),
    TN_FLAG("shellinertia", draft.is_shell, "false true"),
    TN_ONLY_ZERO("adhesion"),
    TN_NUMBERS("surfacevel", draft.geom.surface_velocity, 1, 6),
};
TN_SCHEMA(GEOM, GEOM_ROWS, "name class castshadow user");
#undef RECORD

static tn_status read_record(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_geom *record) {
    TN_TRY(tn_mjcf_read_leaf(reader, node, &GEOM, record, &record->unsupported));
    return tn_mjcf_pose_complete(&record->pose, node, reader->err);
}

tn_status tn_mjcf_read_default_geom(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    return read_record(reader, node, &scope.defaults->geom);
}

static bool note_name(tn_mjcf_reader *reader, xmlNode *node, const char *attribute) {
    const xmlChar *name = BAD_CAST tn_mjcf_get(node, attribute);
    /* xmlHashUpdateEntry would never grow the table. */
    return !name || xmlHashLookup(reader->named_geoms, name) ||
           tn_xml_hash_add(reader->named_geoms, (const char *)name, node);
}

tn_status tn_mjcf_note_named_geoms(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    (void)scope;
    bool noted = true;
    TN_EACH_CHILD(section, node) {
        TN_EACH_CHILD(child, section) {
            if (tn_mjcf_is(child, "pair"))
                noted &= note_name(reader, child, "geom1") && note_name(reader, child, "geom2");
            if (tn_mjcf_is(child, "spatial"))
                TN_EACH_CHILD(waypoint, child) noted &= note_name(reader, waypoint, "geom");
            if (tn_mjcf_has_value(child, "objtype", "geom")) noted &= note_name(reader, child, "objname");
            if (tn_mjcf_has_value(child, "reftype", "geom")) noted &= note_name(reader, child, "refname");
        }
    }
    return noted ? TN_OK : tn_out_of_memory(reader->err);
}

static bool weighs(const tn_draft *draft, const tn_draft_geom *geom) {
    const int body = geom->geom.body;
    return (isnan(geom->mass) ? geom->density : geom->mass) != 0 && body > 0 &&
           tn_inertia_is_from_geoms(&draft->inertia_rules, &draft->bodies.items[body]);
}

/* A mesh, a height field, or anything unsupported, matters only as far as the geom collides, weighs or is
 * referred to. */
static tn_status read_shape(tn_mjcf_reader *reader, const xmlNode *node, tn_mjcf_geom *record) {
    tn_draft_geom *draft = &record->draft;
    tn_geom *geom = &draft->geom;
    const bool has_mesh = record->mesh && *record->mesh;
    const bool has_field = geom->type == TN_HEIGHT_FIELD || (record->height_field && *record->height_field);
    draft->inert =
        (has_mesh || has_field || tn_attributes_refuse(node, &record->unsupported, NULL) != TN_OK) &&
        ((geom->contype == 0 && geom->conaffinity == 0) || reader->detail != TN_READ_WHOLE) &&
        !geom->has_fluid_shape && !xmlHashLookup(reader->named_geoms, BAD_CAST draft->item.name) &&
        !tn_mjcf_geom_is_measured(reader, draft);
    if (draft->stops_rays && geom->type != TN_MESH) draft->inert = false;
    if (draft->inert && !draft->stops_rays &&
        (reader->detail == TN_READ_LAYOUT || !weighs(&reader->draft, draft))) {
        geom->type = TN_MESH;
        return TN_OK;
    }
    TN_TRY(tn_attributes_refuse(node, &record->unsupported, reader->err));
    for (int k = 0; k < 6 && !draft->inert; k++) geom->has_surface_velocity |= geom->surface_velocity[k] != 0;
    if (geom->has_surface_velocity && has_mesh)
        return tn_fail_at(reader->err, draft->item.origin, "<geom> surfacevel is not supported with a mesh");
    if (draft->is_shell && geom->type == TN_MESH && weighs(&reader->draft, draft))
        return tn_fail_at(reader->err, draft->item.origin,
                          "<geom> shellinertia is for primitives; give its <mesh> inertia=\"shell\"");
    if (has_mesh)
        TN_TRY(tn_mjcf_shape_from_mesh(reader, node, record));
    else if (geom->type == TN_MESH)
        return tn_fail_at(reader->err, draft->item.origin, "<geom> type=\"mesh\" needs the attribute 'mesh'");
    if (has_field) TN_TRY(tn_mjcf_shape_from_height_field(reader, node, record));
    TN_TRY(tn_mjcf_shape_resolve(&record->pose, &reader->angles, node, geom->type, geom->size, &geom->frame,
                                 reader->err));
    if (!has_mesh) return TN_OK;
    const tn_placement given = tn_placement_derived(geom->frame.pos, geom->frame.quat);
    geom->frame = tn_placement_leave(&given, draft->mesh_frame);
    return TN_OK;
}

/* A model that needs a geom only for its rangefinders can still do without both. */
static tn_status read_seen_shape(tn_mjcf_reader *reader, const xmlNode *node, tn_mjcf_geom *record) {
    tn_mjcf_geom seen = *record;
    seen.draft.stops_rays = !reader->unseen_geom && tn_mjcf_geom_stops_rays(reader, record);
    if (!seen.draft.stops_rays) return read_shape(reader, node, record);
    tn_error cause, *err = reader->err;
    reader->err = &cause;
    const tn_status status = read_shape(reader, node, &seen);
    reader->err = err;
    if (status == TN_OK) *record = seen;
    if (status == TN_OK) return TN_OK;
    reader->unseen_geom = status == TN_BAD_INPUT ? tn_draft_keep(&reader->draft, cause.message) : NULL;
    return reader->unseen_geom ? read_shape(reader, node, record) : tn_out_of_memory(err);
}

tn_status tn_mjcf_read_geom(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    tn_mjcf_geom record = scope.defaults->geom;
    tn_geom *geom = &record.draft.geom;
    TN_TRY(read_record(reader, node, &record));
    TN_TRY(tn_mjcf_describe(reader, node, scope, &record.draft.item));
    if (record.group < reader->inertia_groups[0] || record.group > reader->inertia_groups[1])
        record.draft.mass = 0;
    geom->body = scope.body;
    TN_TRY(read_seen_shape(reader, node, &record));
    geom->frame = tn_placement_leave(scope.frame, geom->frame);
    return tn_list_push(&reader->draft.geoms, record.draft) ? TN_OK : tn_out_of_memory(reader->err);
}
