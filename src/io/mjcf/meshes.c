/* <mesh>, and the geoms that take their shape from one. A mesh is read only once a geom needs it. */
#include <stdlib.h>

#include "io/mesh_builtin.h"
#include "io/mjcf/assets.h"
#include "shapes/descriptor.h"

typedef struct {
    tn_mjcf_mesh record;
    xmlNode *node;
    bool loaded;
    tn_mesh mesh;
    int hull;      /* Where it starts in the draft's hull words, or -1. */
    int triangles; /* Likewise. */
} mesh_asset;

#define RECORD tn_mjcf_mesh
static const tn_attribute MESH_ROWS[] = {
    TN_NUMBERS("scale", source.scale, 3, 3),
    TN_NUMBERS("refpos", source.refpos, 3, 3),
    TN_NUMBERS("refquat", source.refquat, 4, 4),
    TN_KEYWORD("inertia", source.inertia, "legacy convex exact shell"),
    TN_INTEGERS("maxhullvert", source.most_hull_vertices, 1),
    TN_NUMBER_LIST("vertex", vertices),
    TN_NUMBER_LIST("face", faces),
    TN_KEYWORD("builtin", builtin, TN_BUILTIN_MESHES),
    TN_NUMBER_LIST("params", parameters),
};
TN_SCHEMA(MESH, MESH_ROWS, "name class file content_type normal texcoord facetexcoord smoothnormal material");
#undef RECORD

tn_status tn_mjcf_read_default_mesh(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    tn_mjcf_mesh *record = &scope.defaults->mesh;
    return tn_mjcf_read_leaf(reader, node, &MESH, record, &record->unsupported);
}

tn_status tn_mjcf_read_mesh(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    if (!tn_mjcf_get(node, "file")) TN_TRY(tn_mjcf_require(reader, node, "name"));
    const char *name = tn_mjcf_asset_name(node, &reader->draft);
    mesh_asset *asset = tn_arena_array(&reader->draft.arena, mesh_asset, 1);
    if (reader->draft.arena.failed) return tn_out_of_memory(reader->err);
    *asset = (mesh_asset){.record = scope.defaults->mesh, .node = node, .hull = -1, .triangles = -1};
    TN_TRY(tn_attributes_read(node, &MESH, &asset->record, &asset->record.unsupported, &reader->draft.arena,
                              reader->err));
    if (xmlHashLookup(reader->meshes, BAD_CAST name))
        return tn_fail_at(reader->err, tn_mjcf_origin(node), "another mesh already has the name '%s'", name);
    return tn_xml_hash_add(reader->meshes, name, asset) ? TN_OK : tn_out_of_memory(reader->err);
}

xmlNode *tn_mjcf_mesh_node(const tn_mjcf_reader *reader, const char *name) {
    const mesh_asset *asset = xmlHashLookup(reader->meshes, BAD_CAST name);
    return asset ? asset->node : NULL;
}

const tn_mjcf_mesh *tn_mjcf_mesh_record(const tn_mjcf_reader *reader, const char *name) {
    const mesh_asset *asset = xmlHashLookup(reader->meshes, BAD_CAST name);
    return asset ? &asset->record : NULL;
}

static tn_status take_lists(tn_mjcf_reader *reader, const tn_mjcf_mesh *record, tn_mesh_source *source) {
    if (record->vertices.count == 0)
        return tn_fail(reader->err, TN_BAD_INPUT, "it has no file and no vertices");
    if (record->vertices.count % 3 != 0 || record->faces.count % 3 != 0)
        return tn_fail(reader->err, TN_BAD_INPUT, "each vertex and each face takes 3 numbers");
    source->vertices = record->vertices.values;
    source->vertex_count = record->vertices.count / 3;
    source->face_count = record->faces.count / 3;
    int *faces = tn_arena_array(&reader->draft.arena, int, record->faces.count);
    if (reader->draft.arena.failed) return tn_out_of_memory(reader->err);
    source->faces = faces;
    for (int i = 0; i < record->faces.count; i++) {
        const double index = record->faces.values[i];
        if (index != floor(index) || index < 0 || index >= source->vertex_count)
            return tn_fail(reader->err, TN_BAD_INPUT, "a face names vertex %g, and there are %d", index,
                           source->vertex_count);
        faces[i] = (int)index;
    }
    return TN_OK;
}

static tn_status find_file(tn_mjcf_reader *reader, const mesh_asset *asset, tn_mesh_source *source) {
    source->content_type = tn_mjcf_get(asset->node, "content_type");
    return tn_mjcf_find_asset(reader, asset->node, &source->path);
}

static tn_status complete_source(tn_mjcf_reader *reader, const mesh_asset *asset, tn_mesh_source *source) {
    const tn_mjcf_mesh *record = &asset->record;
    const bool has_file = tn_mjcf_get(asset->node, "file");
    if (!record->builtin)
        return has_file ? find_file(reader, asset, source) : take_lists(reader, record, source);
    if (has_file || record->vertices.count > 0)
        return tn_fail(reader->err, TN_BAD_INPUT, "a builtin mesh takes no file or vertices");
    return tn_mesh_build(source, record->builtin, record->parameters.values, record->parameters.count,
                         &reader->draft.arena, reader->err);
}

/* Frees the mesh's own. */
static bool keep_blocks(tn_draft *draft, mesh_asset *asset) {
    tn_hull *hull = asset->mesh.hull;
    tn_triangle_tree *triangles = asset->mesh.triangles;
    const bool kept =
        (!hull || tn_draft_keep_block(draft, hull, (size_t)hull->bytes / sizeof(double), &asset->hull)) &&
        (!triangles ||
         tn_draft_keep_block(draft, triangles, tn_triangle_tree_words(triangles), &asset->triangles));
    free(hull);
    free(triangles);
    asset->mesh.hull = NULL;
    asset->mesh.triangles = NULL;
    return kept;
}

static tn_status load(tn_mjcf_reader *reader, mesh_asset *asset, bool needs_hull, bool needs_triangles) {
    needs_hull &= asset->hull < 0;
    needs_triangles &= asset->triangles < 0;
    if (asset->loaded && !needs_hull && !needs_triangles) return TN_OK;
    xmlNode *child = xmlFirstElementChild(asset->node);
    if (child) return tn_mjcf_refuse(reader, child, (tn_mjcf_scope){0});
    TN_TRY(tn_attributes_refuse(asset->node, &asset->record.unsupported, reader->err));
    tn_mesh_source source = asset->record.source;
    source.has_coarse_axes = reader->is_format_1;
    source.collides = needs_hull;
    source.stops_rays = needs_triangles;
    TN_TRY(complete_source(reader, asset, &source));
    TN_TRY(tn_mesh_load(&asset->mesh, &source, reader->err));
    if (!asset->loaded) reader->mesh_vertices += asset->mesh.vertex_count;
    asset->loaded = keep_blocks(&reader->draft, asset);
    if (reader->mesh_vertices > TN_MAX_MESH_VERTICES)
        return tn_past_limit(reader->err, TN_MAX_MESH_VERTICES, "vertices in all meshes");
    return asset->loaded ? TN_OK : tn_out_of_memory(reader->err);
}

/* Size a primitive after the box with the mesh's inertia, or after its bounding box. */
static void fit(const tn_mesh *mesh, tn_geom *geom, bool to_bounds) {
    const double trace = mesh->gyration.x + mesh->gyration.y + mesh->gyration.z;
    for (int k = 0; k < 3; k++)
        geom->size[k] = to_bounds ? tn_component(tn_sub(mesh->high, mesh->low), k) / 2
                                  : sqrt(1.5 * tn_max(0, trace - 2 * tn_component(mesh->gyration, k)));
    if (tn_shape_descriptors[geom->type]->fit) tn_shape_descriptors[geom->type]->fit(geom->size, to_bounds);
}

static void take_shape(const tn_mjcf_reader *reader, const mesh_asset *asset, tn_mjcf_geom *record) {
    const tn_mesh *mesh = &asset->mesh;
    tn_draft_geom *draft = &record->draft;
    tn_geom *geom = &draft->geom;
    draft->has_mesh = true;
    draft->mesh_frame = tn_placement_derived(mesh->pos, mesh->quat);
    if (geom->type == TN_MESH) {
        draft->mesh_solid = (tn_solid){mesh->volume, mesh->gyration};
        geom->mesh = draft->inert ? -1 : asset->hull;
        draft->triangles = asset->triangles;
        tn_vec3_store(geom->size, mesh->half);
        return;
    }
    fit(mesh, geom, reader->fit_to_bounds);
    for (int k = 0; k < 3; k++) geom->size[k] *= record->fit_scale;
    if (reader->fit_to_bounds)
        draft->mesh_frame.pos =
            tn_add(mesh->pos, tn_apply(&draft->mesh_frame.rot, tn_scale(0.5, tn_add(mesh->low, mesh->high))));
}

tn_status tn_mjcf_shape_from_mesh(tn_mjcf_reader *reader, const xmlNode *node, tn_mjcf_geom *record) {
    const tn_origin origin = tn_mjcf_origin(node);
    const tn_shape_type type = record->draft.geom.type;
    if (type <= TN_HEIGHT_FIELD || record->pose.fromto_source)
        return tn_fail_at(reader->err, origin,
                          "<%s> with a mesh cannot be a plane or a height field, or have fromto",
                          tn_mjcf_tag(node));
    mesh_asset *asset = xmlHashLookup(reader->meshes, BAD_CAST record->mesh);
    if (!asset) return tn_mjcf_fail_missing(reader, node, reader->meshes, "mesh", record->mesh);
    const tn_status status = load(reader, asset, type == TN_MESH && !record->draft.inert,
                                  type == TN_MESH && record->draft.stops_rays);
    if (status == TN_OK) {
        take_shape(reader, asset, record);
        return TN_OK;
    }
    tn_error_prefix(reader->err, "<%s> needs mesh '%s' for its %s: ", tn_mjcf_tag(node), record->mesh,
                    record->draft.inert && !record->draft.stops_rays ? "mass" : "shape");
    tn_origin_prefix(reader->err, origin);
    return status;
}
