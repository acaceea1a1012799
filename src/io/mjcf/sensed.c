#include "io/mjcf/sensed.h"

#include "base/number.h"
#include "io/mjcf/xml_watch.h"

void *tn_mjcf_marked(const tn_mjcf_reader *reader, const char *kind, const char *name) {
    return name ? xmlHashLookup2(reader->sensed, BAD_CAST name, BAD_CAST kind) : NULL;
}

tn_status tn_mjcf_mark(tn_mjcf_reader *reader, const char *kind, const char *name, void *value) {
    if (!name || tn_mjcf_marked(reader, kind, name)) return TN_OK;
    tn_xml_watch watch;
    tn_xml_watch_begin(&watch);
    const bool added = xmlHashAddEntry2(reader->sensed, BAD_CAST name, BAD_CAST kind, value) == 0;
    return tn_xml_watch_end(&watch) && added ? TN_OK : tn_out_of_memory(reader->err);
}

static tn_status mark_sensor(tn_mjcf_reader *reader, xmlNode *sensor) {
    static const char *const MEASURED[][2] = {
        {"geom", "geom1"}, {"geom", "geom2"}, {"body", "body1"}, {"body", "body2"}};
    const bool measures = reader->detail == TN_READ_WHOLE &&
                          tn_word_position("distance normal fromto", tn_mjcf_tag(sensor)) >= 0;
    for (int i = 0; measures && i < TN_COUNT_OF(MEASURED); i++)
        TN_TRY(tn_mjcf_mark(reader, MEASURED[i][0], tn_mjcf_get(sensor, MEASURED[i][1]), sensor));
    reader->casts_rays |= reader->detail == TN_READ_WHOLE && tn_mjcf_is(sensor, "rangefinder");
    if (tn_mjcf_has_value(sensor, "objtype", "camera"))
        TN_TRY(tn_mjcf_mark(reader, "named camera", tn_mjcf_get(sensor, "objname"), sensor));
    if (tn_mjcf_has_value(sensor, "reftype", "camera"))
        TN_TRY(tn_mjcf_mark(reader, "named camera", tn_mjcf_get(sensor, "refname"), sensor));
    return tn_mjcf_mark(reader, "named camera", tn_mjcf_get(sensor, "camera"), sensor);
}

tn_status tn_mjcf_mark_sensed(tn_mjcf_reader *reader, xmlNode *root) {
    reader->sensed = xmlHashCreate(0);
    if (!reader->sensed) return tn_out_of_memory(reader->err);
    TN_EACH_CHILD(section, root) {
        if (tn_mjcf_is(section, "compiler") && tn_mjcf_get(section, "discardvisual"))
            reader->discards_visuals = tn_mjcf_has_value(section, "discardvisual", "true");
        if (!tn_mjcf_is(section, "sensor")) continue;
        TN_EACH_CHILD(sensor, section) TN_TRY(mark_sensor(reader, sensor));
    }
    return TN_OK;
}

bool tn_mjcf_geom_is_measured(const tn_mjcf_reader *reader, const tn_draft_geom *geom) {
    return tn_mjcf_marked(reader, "geom", geom->item.name) ||
           tn_mjcf_marked(reader, "body", reader->draft.bodies.items[geom->geom.body].item.name);
}

/* rgba may be NULL. */
static bool is_transparent(const char *rgba) {
    double value = 1;
    int count = 0;
    while (rgba && count < 4 && tn_number_parse(rgba, &value, &rgba)) count++;
    return count == 4 && value == 0;
}

tn_status tn_mjcf_read_default_material(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    (void)reader;
    if (tn_mjcf_get(node, "rgba")) scope.defaults->material_rgba = tn_mjcf_get(node, "rgba");
    return TN_OK;
}

tn_status tn_mjcf_read_material(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    if (!reader->casts_rays) return TN_OK;
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    const char *own = tn_mjcf_get(node, "rgba");
    return is_transparent(own ? own : scope.defaults->material_rgba)
               ? tn_mjcf_mark(reader, "transparent material", tn_mjcf_get(node, "name"), node)
               : TN_OK;
}

/* A material's colour overrides the geom's here. */
bool tn_mjcf_geom_stops_rays(const tn_mjcf_reader *reader, const tn_mjcf_geom *record) {
    const tn_draft_geom *draft = &record->draft;
    if (!reader->casts_rays) return false;
    if (reader->discards_visuals && draft->geom.contype == 0 && draft->geom.conaffinity == 0 &&
        !xmlHashLookup(reader->named_geoms, BAD_CAST draft->item.name) &&
        !tn_mjcf_marked(reader, "geom", draft->item.name))
        return false;
    return record->material && *record->material
               ? !tn_mjcf_marked(reader, "transparent material", record->material)
               : !is_transparent(record->rgba);
}
