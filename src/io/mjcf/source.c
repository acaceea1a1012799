/* A model's document made to stand alone: each file of a mesh or a height field becomes lists of numbers. */
#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"
#include "io/mesh_surface.h"
#include "io/mjcf/assets.h"

static void write_lists(tn_mjcf_editor *editor, xmlNode *mesh, const tn_mesh_surface *surface, char *room) {
    char *end = room;
    *end = '\0';
    for (int i = 0; i < 3 * surface->vertex_count; i++) {
        end += strlen(tn_number_format(end, tn_component(surface->vertices[i / 3], i % 3)));
        end = stpcpy(end, " ");
    }
    tn_mjcf_set(editor, mesh, "vertex", room);
    end = room;
    for (int i = 0; i < 3 * surface->triangle_count; i++)
        end += sprintf(end, "%d ", surface->triangles[i / 3].vertex[i % 3]);
    tn_mjcf_unset(mesh, "face");
    if (surface->triangle_count > 0) tn_mjcf_set(editor, mesh, "face", room);
}

static tn_status embed_mesh(tn_mjcf_editor *editor, xmlNode *mesh, const char *name, tn_arena *arena,
                            tn_error *err) {
    const tn_mesh_source source = {.path = tn_mjcf_asset_path(&editor->reader, mesh),
                                   .content_type = tn_mjcf_get(mesh, "content_type")};
    if (!source.path) return tn_out_of_memory(err);
    tn_mesh_surface surface;
    TN_TRY(tn_mesh_read(&surface, &source, arena, err));
    const size_t triples = (size_t)tn_max(surface.vertex_count, surface.triangle_count);
    char *room = tn_arena_take(arena, triples * 3 * TN_NUMBER_SIZE + 1);
    if (arena->failed) return tn_out_of_memory(err);
    tn_mjcf_set(editor, mesh, "name", name);
    tn_mjcf_unset(mesh, "file");
    tn_mjcf_unset(mesh, "content_type");
    write_lists(editor, mesh, &surface, room);
    return TN_OK;
}

/* The mesh that a geom or a site names, or else `inherited`. */
static tn_status embed_named(tn_mjcf_editor *editor, const xmlNode *node, const char *inherited,
                             tn_error *err) {
    const char *own = tn_mjcf_get(node, "mesh"), *name = own ? own : inherited;
    xmlNode *mesh = tn_mjcf_mesh_node(&editor->reader, name);
    if (!tn_mjcf_get(mesh, "file")) return TN_OK;
    tn_arena arena = {0};
    const tn_status status = embed_mesh(editor, mesh, name, &arena, err);
    tn_arena_free(&arena);
    return status;
}

static tn_status embed_meshes(tn_mjcf_editor *editor, tn_error *err) {
    const tn_draft *draft = &editor->reader.draft;
    for (int g = 0; g < draft->geoms.count; g++) {
        const tn_mjcf_source *geom = draft->geoms.items[g].item.source;
        if (draft->geoms.items[g].has_mesh)
            TN_TRY(embed_named(editor, geom->node, geom->scope.defaults->geom.mesh, err));
    }
    for (int s = 0; s < draft->sites.count; s++) {
        const tn_mjcf_source *site = draft->sites.items[s].item.source;
        if (draft->sites.items[s].site.mesh >= 0)
            TN_TRY(embed_named(editor, site->node, site->scope.defaults->site.mesh, err));
    }
    return TN_OK;
}

static tn_status write_source(tn_mjcf_editor *editor, const tn_model *model, char **text, tn_error *err) {
    const char *document = model->text + model->document;
    tn_mjcf_reader *reader = &editor->reader;
    if (strstr(document, "<mesh") || model->height_field_count > 0) {
        TN_TRY(tn_mjcf_reader_start(reader, err));
        TN_TRY(tn_mjcf_open_text(document, &reader->draft, &reader->document, err));
        reader->draft.folder = model->text + model->folder;
        TN_TRY(tn_mjcf_read(reader));
        TN_TRY(embed_meshes(editor, err));
        tn_mjcf_embed_height_fields(editor);
        document = tn_mjcf_text(reader->document, &reader->draft);
    }
    *text = document && !editor->failed ? strdup(document) : NULL;
    return *text ? TN_OK : tn_out_of_memory(err);
}

tn_status tn_model_source(const tn_model *model, char **text, tn_error *err) {
    if (text) *text = NULL;
    if (!model || !text) return tn_fail(err, TN_BAD_INPUT, "the model or the place for its text is NULL");
    tn_mjcf_editor editor = {0};
    const tn_status status = write_source(&editor, model, text, err);
    tn_mjcf_reader_free(&editor.reader);
    return status;
}
