/* <hfield>, and the geoms that take their shape from one. It is read only once a geom needs it. */
#include <float.h>
#include <stdlib.h>
#include <strings.h>

#include "base/number.h"
#include "io/elevations.h"
#include "io/file.h"
#include "io/mjcf/assets.h"
#include "shapes/terrain.h"

typedef struct {
    xmlNode *node;
    const char *name;
    int index; /* In the draft; -1 until it is read. */
} field_asset;

typedef struct {
    tn_height_field field;
    tn_numbers elevations;
} field_record;

#define RECORD field_record
static const tn_attribute FIELD_ROWS[] = {
    TN_INTEGERS("nrow", field.rows, 1),
    TN_INTEGERS("ncol", field.columns, 1),
    TN_NUMBERS("size", field.size, 4, 4),
    TN_NUMBER_LIST("elevation", elevations),
};
TN_SCHEMA(FIELD, FIELD_ROWS, "name file content_type");
#undef RECORD

tn_status tn_mjcf_read_height_field(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    (void)scope;
    if (!tn_mjcf_get(node, "file")) TN_TRY(tn_mjcf_require(reader, node, "name"));
    const char *name = tn_mjcf_asset_name(node, &reader->draft);
    field_asset *asset = tn_arena_array(&reader->draft.arena, field_asset, 1);
    if (reader->draft.arena.failed) return tn_out_of_memory(reader->err);
    *asset = (field_asset){node, name, -1};
    if (xmlHashLookup(reader->height_fields, BAD_CAST name))
        return tn_fail_at(reader->err, tn_mjcf_origin(node), "another hfield already has the name '%s'",
                          name);
    return tn_xml_hash_add(reader->height_fields, name, asset) ? TN_OK : tn_out_of_memory(reader->err);
}

xmlNode *tn_mjcf_height_field_node(const tn_mjcf_reader *reader, const char *name) {
    const field_asset *asset = xmlHashLookup(reader->height_fields, BAD_CAST name);
    return asset ? asset->node : NULL;
}

static tn_status read_file(tn_elevations *grid, tn_mjcf_reader *reader, const xmlNode *node, int room) {
    const char *path, *type = tn_mjcf_get(node, "content_type");
    if (type && *type && tn_word_position("image/png image/vnd.mujoco.hfield", type) < 0)
        return tn_fail(reader->err, TN_BAD_INPUT,
                       "content_type is '%s'; give image/png or image/vnd.mujoco.hfield", type);
    TN_TRY(tn_mjcf_find_asset(reader, node, &path));
    const char *extension = strrchr(path, '.');
    const bool is_png =
        type && *type ? strcmp(type, "image/png") == 0 : extension && !strcasecmp(extension, ".png");
    char *bytes = NULL;
    size_t size;
    TN_TRY(tn_file_read(path, &bytes, &size, reader->err));
    reader->terrain_bytes += size;
    const tn_status status =
        reader->terrain_bytes > (size_t)TN_MAX_TERRAIN_MIB << 20
            ? tn_fail(reader->err, TN_BAD_INPUT,
                      "the files of all height fields make more than %d MiB, which is the limit",
                      TN_MAX_TERRAIN_MIB)
            : tn_elevations_decode(grid, bytes, size, is_png, room, reader->err);
    free(bytes);
    if (status == TN_BAD_INPUT) tn_error_prefix(reader->err, "%s: ", path);
    return status;
}

/* The attribute lists the rows as in a picture, from the highest y down. */
static tn_status read_list(tn_elevations *grid, const field_record *record, int room, tn_error *err) {
    const int rows = record->field.rows, columns = record->field.columns, count = record->elevations.count;
    if (rows == 0 && columns == 0) return tn_fail(err, TN_BAD_INPUT, "give a file, or nrow and ncol");
    TN_TRY(tn_elevations_open(grid, rows, columns, room, err));
    if (count > 0 && count != rows * columns)
        return tn_fail(err, TN_BAD_INPUT, "elevation has %d numbers, and %d rows of %d columns take %d",
                       count, rows, columns, rows * columns);
    for (int i = 0; i < count; i++) {
        const double value = record->elevations.values[i];
        grid->values[(rows - 1 - i / columns) * columns + i % columns] =
            fabs(value) <= FLT_MAX ? (float)value : INFINITY;
    }
    return TN_OK;
}

static bool keep(tn_draft *draft, tn_draft_height_field *added, const tn_elevations *grid) {
    const int count = grid->rows * grid->columns;
    added->field.rows = grid->rows;
    added->field.columns = grid->columns;
    if (count <= TN_MOST_ADJUSTABLE_SAMPLES && draft->elevations.count + count <= TN_MOST_ADJUSTABLE_IN_ALL)
        added->field.adjustable = count;
    tn_draft_numbers *list = added->field.adjustable ? &draft->elevations : &draft->hull_words;
    if (!tn_list_reserve(list, (size_t)list->count + (size_t)count)) return false;
    added->field.first = list->count;
    for (int i = 0; i < count; i++) list->items[list->count++] = grid->values[i];
    return tn_list_push(&draft->height_fields, *added);
}

static tn_status load(tn_mjcf_reader *reader, field_asset *asset) {
    field_record record = {0};
    TN_TRY(tn_mjcf_read_leaf(reader, asset->node, &FIELD, &record, NULL));
    TN_TRY(tn_mjcf_require(reader, asset->node, "size"));
    tn_draft_height_field added = {.field = record.field};
    TN_TRY(tn_mjcf_describe(reader, asset->node, (tn_mjcf_scope){0}, &added.item));
    added.item.name = asset->name;
    const int room = TN_MAX_TERRAIN_SAMPLES - reader->terrain_samples;
    const char *file = tn_mjcf_get(asset->node, "file");
    tn_elevations grid = {0};
    tn_status status = file && *file ? read_file(&grid, reader, asset->node, room)
                                     : read_list(&grid, &record, room, reader->err);
    if (status == TN_OK) status = tn_elevations_normalise(&grid, reader->err);
    if (status == TN_OK && !keep(&reader->draft, &added, &grid)) status = tn_out_of_memory(reader->err);
    if (status == TN_OK) asset->index = reader->draft.height_fields.count - 1;
    reader->terrain_samples += grid.rows * grid.columns;
    free(grid.values);
    return tn_draft_blame(status, &added.item, TN_HFIELD, reader->err);
}

tn_status tn_mjcf_shape_from_height_field(tn_mjcf_reader *reader, const xmlNode *node, tn_mjcf_geom *record) {
    tn_geom *geom = &record->draft.geom;
    if (geom->type != TN_HEIGHT_FIELD || !record->height_field || !*record->height_field)
        return tn_fail_at(reader->err, tn_mjcf_origin(node),
                          "<geom> needs both type=\"hfield\" and the attribute 'hfield', or neither");
    field_asset *asset = xmlHashLookup(reader->height_fields, BAD_CAST record->height_field);
    if (!asset)
        return tn_mjcf_fail_missing(reader, node, reader->height_fields, "hfield", record->height_field);
    if (asset->index < 0) TN_TRY(load(reader, asset));
    geom->height_field = asset->index;
    /* The box that MuJoCo weighs. */
    const double *size = reader->draft.height_fields.items[asset->index].field.size;
    tn_vec3_store(geom->size, (tn_vec3){size[TN_HALF_X], size[TN_HALF_Y],
                                        size[TN_ELEVATION_SCALE] / 4 + size[TN_BASE_DEPTH] / 2});
    return TN_OK;
}

void tn_mjcf_set_elevations(tn_mjcf_editor *editor, xmlNode *node, int rows, int columns,
                            const double *elevations) {
    enum { MOST_DIGITS = 18 };
    tn_mjcf_set_numbers(editor, node, "nrow", (double[]){rows}, 1);
    tn_mjcf_set_numbers(editor, node, "ncol", (double[]){columns}, 1);
    if (!elevations) return;
    char *text = malloc((size_t)rows * columns * MOST_DIGITS + TN_NUMBER_SIZE), *end = text;
    editor->failed |= !text;
    for (int i = 0; text && i < rows * columns; i++) {
        end += strlen(
            tn_number_format_single(end, elevations[(rows - 1 - i / columns) * columns + i % columns]));
        end = stpcpy(end, " ");
    }
    if (text) tn_mjcf_set(editor, node, "elevation", text);
    free(text);
}

void tn_mjcf_embed_height_fields(tn_mjcf_editor *editor) {
    const tn_draft *draft = &editor->reader.draft;
    for (int f = 0; f < draft->height_fields.count; f++) {
        const tn_draft_height_field *given = &draft->height_fields.items[f];
        xmlNode *node = tn_mjcf_node_of(&given->item);
        if (!tn_mjcf_get(node, "file")) continue;
        const tn_draft_numbers *list = given->field.adjustable ? &draft->elevations : &draft->hull_words;
        if (!tn_mjcf_get(node, "name")) tn_mjcf_set(editor, node, "name", given->item.name);
        tn_mjcf_unset(node, "file");
        tn_mjcf_unset(node, "content_type");
        tn_mjcf_set_elevations(editor, node, given->field.rows, given->field.columns,
                               list->items + given->field.first);
    }
}
