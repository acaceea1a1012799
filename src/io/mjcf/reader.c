#include "io/mjcf/reader.h"

#include <stdlib.h>

tn_status tn_mjcf_reader_start(tn_mjcf_reader *reader, tn_error *err) {
    *reader = (tn_mjcf_reader){.mesh_folder = "",
                               .texture_folder = "",
                               .angles = {true, "xyz"},
                               .auto_limits = true,
                               .inertia_groups = {0, 5},
                               .err = err};
    if (!tn_xml_start()) return tn_out_of_memory(err);
    return tn_draft_start(&reader->draft, err);
}

void tn_mjcf_reader_free(tn_mjcf_reader *reader) {
    xmlHashFree(reader->classes, NULL);
    xmlHashFree(reader->custom_names, NULL);
    xmlHashFree(reader->meshes, NULL);
    xmlHashFree(reader->height_fields, NULL);
    xmlHashFree(reader->named_geoms, NULL);
    xmlHashFree(reader->sensed, NULL);
    free(reader->entries.items);
    xmlFreeDoc(reader->document);
    tn_draft_free(&reader->draft);
}

tn_status tn_mjcf_refuse(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    (void)scope;
    return tn_fail_at(reader->err, tn_mjcf_origin(node), "<%s> in <%s> is not supported", tn_mjcf_tag(node),
                      tn_mjcf_tag(node->parent));
}

tn_status tn_mjcf_require(tn_mjcf_reader *reader, const xmlNode *node, const char *attribute) {
    if (tn_mjcf_get(node, attribute)) return TN_OK;
    return tn_fail_at(reader->err, tn_mjcf_origin(node), "<%s> needs the attribute '%s'", tn_mjcf_tag(node),
                      attribute);
}

tn_status tn_mjcf_fail_misplaced(const xmlNode *node, const tn_suggestion *suggestion, tn_error *err) {
    tn_error_write(err, "<%s> cannot hold <%s>", tn_mjcf_tag(node->parent), tn_mjcf_tag(node));
    tn_suggestion_append(suggestion, err);
    tn_origin_prefix(err, tn_mjcf_origin(node));
    return TN_BAD_INPUT;
}

static tn_status find_row(const xmlNode *node, const tn_mjcf_child *table, const tn_mjcf_child **row,
                          tn_error *err) {
    for (*row = table; (*row)->tags; ++*row)
        if (tn_word_position((*row)->tags, tn_mjcf_tag(node)) >= 0) return TN_OK;
    tn_suggestion suggestion = {.wanted = tn_mjcf_tag(node)};
    for (; table->tags; table++) tn_words_offer(table->tags, &suggestion);
    return tn_mjcf_fail_misplaced(node, &suggestion, err);
}

/* Read the children of the row `only`, or of every row if that is NULL. */
static tn_status read_some_children(tn_mjcf_reader *reader, xmlNode *parent, const tn_mjcf_child *table,
                                    const tn_mjcf_child *only, tn_mjcf_scope scope) {
    TN_EACH_CHILD(child, parent) {
        const tn_mjcf_child *row;
        TN_TRY(find_row(child, table, &row, reader->err));
        if (row->read && (!only || row == only)) TN_TRY(row->read(reader, child, scope));
    }
    return TN_OK;
}

tn_status tn_mjcf_read_children(tn_mjcf_reader *reader, xmlNode *parent, const tn_mjcf_child *table,
                                tn_mjcf_scope scope) {
    return read_some_children(reader, parent, table, NULL, scope);
}

tn_status tn_mjcf_read_children_by_row(tn_mjcf_reader *reader, xmlNode *parent, const tn_mjcf_child *table,
                                       tn_mjcf_scope scope) {
    for (const tn_mjcf_child *row = table; row->tags; row++)
        TN_TRY(read_some_children(reader, parent, table, row, scope));
    return TN_OK;
}

tn_status tn_mjcf_read_leaf(tn_mjcf_reader *reader, xmlNode *node, const tn_schema *schema, void *record,
                            tn_unsupported *unsupported) {
    xmlNode *child = xmlFirstElementChild(node);
    if (child) return tn_mjcf_refuse(reader, child, (tn_mjcf_scope){0});
    return tn_attributes_read(node, schema, record, unsupported, &reader->draft.arena, reader->err);
}

tn_status tn_mjcf_read_branch(tn_mjcf_reader *reader, const xmlNode *node, const tn_schema *schema,
                              void *record) {
    return tn_attributes_read(node, schema, record, NULL, &reader->draft.arena, reader->err);
}

tn_status tn_mjcf_describe(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope, tn_draft_item *item) {
    TN_TRY(tn_draft_check_counts(&reader->draft, reader->err)); /* Before they fill the memory. */
    tn_mjcf_source *source = tn_arena_array(&reader->draft.arena, tn_mjcf_source, 1);
    if (reader->draft.arena.failed) return tn_out_of_memory(reader->err);
    *source = (tn_mjcf_source){node, scope};
    *item =
        (tn_draft_item){.name = tn_mjcf_get(node, "name"), .origin = tn_mjcf_origin(node), .source = source};
    return TN_OK;
}

static void offer_name(void *entry, void *suggestion, const xmlChar *name) {
    (void)entry;
    tn_suggestion_offer(suggestion, (const char *)name, strlen((const char *)name));
}

tn_status tn_mjcf_fail_missing(tn_mjcf_reader *reader, const xmlNode *node, xmlHashTable *table,
                               const char *what, const char *name) {
    tn_suggestion suggestion = {.wanted = name};
    xmlHashScan(table, offer_name, &suggestion);
    tn_error_write(reader->err, "there is no %s '%s'", what, name);
    tn_suggestion_append(&suggestion, reader->err);
    tn_origin_prefix(reader->err, tn_mjcf_origin(node));
    return TN_BAD_INPUT;
}

tn_status tn_mjcf_select_class(tn_mjcf_reader *reader, const xmlNode *node, const char *attribute,
                               tn_mjcf_scope *scope) {
    const char *name = tn_mjcf_get(node, attribute);
    if (!name) return TN_OK;
    scope->defaults = xmlHashLookup(reader->classes, BAD_CAST name);
    return scope->defaults ? TN_OK
                           : tn_mjcf_fail_missing(reader, node, reader->classes, "default class", name);
}

tn_status tn_mjcf_limit_acts(tn_mjcf_reader *reader, const xmlNode *node, const char *prefix,
                             tn_choice limited, const double range[2], bool *acts) {
    *acts = limited == TN_AUTO ? range[0] < range[1] : limited == TN_YES;
    if (limited != TN_AUTO || reader->auto_limits || (range[0] == 0 && range[1] == 0)) return TN_OK;
    return tn_fail_at(reader->err, tn_mjcf_origin(node),
                      "<%s> has %srange but not %slimited, and autolimits is false", tn_mjcf_tag(node),
                      prefix, prefix);
}
