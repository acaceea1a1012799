/* A builder's life, its bodies and its geoms. */
#include "builder/builder.h"

#include <libxml/parser.h>
#include <stdlib.h>

#include "io/elevations.h"
#include "io/mjcf/assets.h"
#include "model/orientation.h"
#include "model/suggestion.h"

static const char ORIGIN[] = "<builder>";

bool tn_builder_begin(tn_builder *builder) {
    if (!builder || builder->status != TN_OK) return false;
    builder->calls++;
    return true;
}

void tn_builder_end(tn_builder *builder, tn_status status, const char *kind, const char *name) {
    if (status == TN_BAD_INPUT)
        tn_error_prefix(&builder->failure, "%s:%d: %s '%s': ", ORIGIN, builder->calls, kind,
                        name ? name : "");
    builder->status = builder->editor.failed ? tn_out_of_memory(&builder->failure) : status;
}

tn_status tn_builder_check_name(tn_builder *builder, const char *name) {
    bool printable = name && *name && xmlCheckUTF8(BAD_CAST name);
    for (const char *c = name; printable && *c; c++) printable = (unsigned char)*c >= ' ';
    return printable ? TN_OK : tn_fail(&builder->failure, TN_BAD_INPUT, "give it a name of printable UTF-8");
}

static void offer_body(void *body, void *suggestion, const xmlChar *name) {
    (void)body;
    tn_suggestion_offer(suggestion, (const char *)name, strlen((const char *)name));
}

tn_status tn_builder_find(tn_builder *builder, const char *name, tn_built_body **body) {
    *body = xmlHashLookup(builder->bodies, BAD_CAST name);
    if (*body) return TN_OK;
    tn_suggestion suggestion = {.wanted = name ? name : ""};
    xmlHashScan(builder->bodies, offer_body, &suggestion);
    tn_error_write(&builder->failure, "there is no body '%s'", suggestion.wanted);
    tn_suggestion_append(&suggestion, &builder->failure);
    return TN_BAD_INPUT;
}

tn_status tn_builder_read_frame(tn_builder *builder, const tn_frame *frame, tn_placement *placement) {
    const tn_frame given = frame ? *frame : (tn_frame){0};
    const tn_vec3 pos = tn_vec3_load(given.pos);
    const tn_quat quat = tn_quat_load(given.quat);
    if (!isfinite(tn_norm(pos) + tn_quat_norm(quat)))
        return tn_fail(&builder->failure, TN_BAD_INPUT, "a position or a quaternion is not finite");
    *placement = tn_placement_of(pos, tn_can_normalise(tn_quat_norm(quat)) ? quat : tn_quat_identity());
    return TN_OK;
}

static tn_status add_body(tn_builder *builder, const char *name, const tn_frame *in_world) {
    tn_mjcf_editor *editor = &builder->editor;
    TN_TRY(tn_builder_check_name(builder, name));
    if (xmlHashLookup(builder->bodies, BAD_CAST name))
        return tn_fail(&builder->failure, TN_BAD_INPUT, "another body already has this name");
    tn_built_body *body = tn_arena_zeros(&editor->reader.draft.arena, tn_built_body, 1);
    if (editor->reader.draft.arena.failed || !tn_xml_hash_add(builder->bodies, name, body))
        return tn_out_of_memory(&builder->failure);
    body->name = tn_assembly_text(editor, "%s", name);
    body->parent = builder->world;
    body->node = tn_assembly_section(editor, "worldbody");
    if (body->parent) body->node = tn_assembly_add(editor, body->node, "body", name, builder->calls);
    if (!body->parent) builder->world = body;
    return tn_builder_read_frame(builder, in_world, &body->frame);
}

void tn_builder_body(tn_builder *builder, const char *name, const tn_frame *in_world) {
    if (tn_builder_begin(builder)) tn_builder_end(builder, add_body(builder, name, in_world), "body", name);
}

static tn_status add_geom(tn_builder *builder, const char *name, const char *body_name,
                          const tn_frame *in_body, const char *shape, double mass, xmlNode **added) {
    tn_mjcf_editor *editor = &builder->editor;
    tn_built_body *body;
    tn_placement placement;
    TN_TRY(tn_builder_check_name(builder, name));
    TN_TRY(tn_builder_find(builder, body_name, &body));
    TN_TRY(tn_builder_read_frame(builder, in_body, &placement));
    xmlNode *geom = *added = tn_assembly_add(editor, body->node, "geom", name, builder->calls);
    tn_mjcf_set(editor, geom, "type", shape);
    tn_mjcf_set_numbers(editor, geom, "mass", &mass, 1);
    tn_assembly_place(editor, geom, &placement);
    return TN_OK;
}

void tn_builder_geom(tn_builder *builder, const char *name, const char *body, const tn_frame *in_body,
                     const char *shape, const double size[3], double mass) {
    if (!tn_builder_begin(builder)) return;
    xmlNode *geom;
    const tn_status status = shape && size
                                 ? add_geom(builder, name, body, in_body, shape, mass, &geom)
                                 : tn_fail(&builder->failure, TN_BAD_INPUT, "its shape or its size is NULL");
    /* MuJoCo draws a plane with a grid, whose spacing is the third number and cannot be 0. */
    if (status == TN_OK)
        tn_mjcf_set_numbers(&builder->editor, geom, "size",
                            strcmp(shape, "plane") == 0 ? (double[]){0, 0, 1} : size, 3);
    tn_builder_end(builder, status, "geom", name);
}

static tn_status add_height_field(tn_builder *builder, const char *name, const double size[4], int rows,
                                  int columns, const double *elevations) {
    tn_mjcf_editor *editor = &builder->editor;
    if (!size) return tn_fail(&builder->failure, TN_BAD_INPUT, "its size is NULL");
    TN_TRY(tn_elevations_check(rows, columns, TN_MAX_TERRAIN_SAMPLES, &builder->failure));
    xmlNode *field =
        tn_assembly_add(editor, tn_assembly_section(editor, "asset"), "hfield", name, builder->calls);
    tn_mjcf_set_numbers(editor, field, "size", size, 4);
    tn_mjcf_set_elevations(editor, field, rows, columns, elevations);
    return TN_OK;
}

void tn_builder_height_field(tn_builder *builder, const char *name, const char *body, const tn_frame *in_body,
                             const double size[4], int rows, int columns, const double *elevations) {
    if (!tn_builder_begin(builder)) return;
    xmlNode *geom;
    tn_status status = add_geom(builder, name, body, in_body, "hfield", 0, &geom);
    if (status == TN_OK) status = add_height_field(builder, name, size, rows, columns, elevations);
    if (status == TN_OK) tn_mjcf_set(&builder->editor, geom, "hfield", name);
    tn_builder_end(builder, status, "hfield", name);
}

static void release(tn_builder *builder) {
    xmlHashFree(builder->bodies, NULL);
    tn_mjcf_reader_free(&builder->editor.reader);
    free(builder);
}

static tn_status start(tn_builder *builder, tn_error *err) {
    tn_mjcf_editor *editor = &builder->editor;
    TN_TRY(tn_mjcf_reader_start(&editor->reader, err));
    tn_assembly_start(editor, ORIGIN);
    /* This keeps a servo stable at any damping. */
    tn_mjcf_set(editor, tn_assembly_section(editor, "option"), "integrator", "implicitfast");
    builder->bodies = xmlHashCreate(0);
    return add_body(builder, "world", NULL) == TN_OK && !editor->failed ? TN_OK : tn_out_of_memory(err);
}

tn_status tn_builder_create(tn_builder **builder, tn_error *err) {
    if (!builder) return tn_fail(err, TN_BAD_INPUT, "the place for the builder is NULL");
    *builder = calloc(1, sizeof **builder);
    if (!*builder) return tn_out_of_memory(err);
    const tn_status status = start(*builder, err);
    if (status == TN_OK) return TN_OK;
    release(*builder);
    *builder = NULL;
    return status;
}

static void place_free_bodies(tn_builder *builder) {
    TN_EACH_CHILD(node, builder->world->node) {
        if (!tn_mjcf_is(node, "body")) continue;
        const tn_built_body *body = xmlHashLookup(builder->bodies, BAD_CAST tn_mjcf_get(node, "name"));
        if (body->joint) continue;
        tn_assembly_place(&builder->editor, node, &body->frame);
        tn_assembly_add(&builder->editor, node, "freejoint",
                        tn_assembly_text(&builder->editor, "%s.free", body->name), tn_mjcf_origin(node).line);
    }
}

static tn_status finish(tn_builder *builder, tn_model **model, tn_error *err) {
    if (builder->status != TN_OK) return tn_fail(err, builder->status, "%s", builder->failure.message);
    if (!model) return tn_fail(err, TN_BAD_INPUT, "the place for the model is NULL");
    place_free_bodies(builder);
    return tn_assembly_compile(&builder->editor, model, err);
}

tn_status tn_builder_finish(tn_builder *builder, tn_model **model, tn_error *err) {
    if (model) *model = NULL;
    if (!builder) return tn_fail(err, TN_BAD_INPUT, "the builder is NULL");
    const tn_status status = finish(builder, model, err);
    release(builder);
    return status;
}
