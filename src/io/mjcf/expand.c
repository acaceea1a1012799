/* The steps that turn a document with MJCF's shorthands into a plain one. */
#include <limits.h>
#include <stdlib.h>

#include "io/mjcf/assets.h"
#include "io/mjcf/part.h"

static bool has_shorthand(xmlNode *root) {
    TN_EACH_WITHIN(node, root) {
        if (tn_mjcf_is(node, "replicate") || tn_mjcf_is(node, "attach") || tn_mjcf_is(node, "model"))
            return true;
        if (tn_mjcf_is_scaling(node)) return true;
        if (tn_mjcf_is(node, "freejoint") && tn_mjcf_has_value(node, "align", "true")) return true;
        if (tn_mjcf_is(node, "compiler") &&
            (tn_mjcf_has_value(node, "fusestatic", "true") || tn_mjcf_has_value(node, "alignfree", "true")))
            return true;
    }
    return false;
}

/* In the order of the text, and the inner before the outer. */
static tn_status expand_within(tn_mjcf_part *part, xmlNode *parent) {
    for (xmlNode *node = xmlFirstElementChild(parent), *next; node; node = next) {
        next = xmlNextElementSibling(node);
        if (tn_mjcf_is_among(node, "body frame replicate")) TN_TRY(expand_within(part, node));
        if (!tn_mjcf_is_among(node, "replicate attach")) continue;
        part->cause = tn_mjcf_origin(node);
        TN_TRY(tn_mjcf_is(node, "attach") ? tn_part_attach(part, node) : tn_part_replicate(part, node));
    }
    return TN_OK;
}

tn_status tn_part_expand_copies(tn_mjcf_part *part) {
    tn_mjcf_reader *reader = &part->editor.reader;
    part->main_class = "main";
    part->models = xmlHashCreate(0);
    part->prefixes = xmlHashCreate(0);
    part->cause = tn_mjcf_origin(tn_part_root(part));
    if (!reader->draft.folder) reader->draft.folder = tn_mjcf_folder_of(part->cause.file, part->draft);
    if (!part->models || !part->prefixes || !reader->draft.folder) return tn_out_of_memory(part->err);
    TN_EACH_SECTION(section, part, "compiler")
    TN_TRY(tn_mjcf_read_compiler(reader, section, (tn_mjcf_scope){0}));
    TN_EACH_SECTION(section, part, "keyframe") part->key_count += (int)xmlChildElementCount(section);
    TN_TRY(tn_part_count_replicas(part));
    TN_TRY(tn_part_read_models(part));
    TN_EACH_SECTION(section, part, "worldbody") TN_TRY(expand_within(part, section));
    return TN_OK;
}

static void free_child(void *child, const xmlChar *name) {
    (void)name;
    tn_part_free(child);
}

void tn_part_free(tn_mjcf_part *part) {
    xmlHashFree(part->models, free_child);
    xmlHashFree(part->prefixes, NULL);
    tn_mjcf_reader_free(&part->editor.reader);
    *part = (tn_mjcf_part){0}; /* A table that ran out of memory may still list it. */
}

static tn_status expand(tn_mjcf_part *part) {
    TN_TRY(tn_part_expand_copies(part));
    TN_TRY(tn_part_scale(part));
    if (part->has_foreign_masses) TN_TRY(tn_part_settle_masses(part));
    TN_TRY(tn_part_fuse_static(part));
    TN_TRY(tn_part_align_free(part));
    TN_TRY(tn_part_join_keys(part));
    tn_mjcf_drop_notes(tn_part_root(part), TN_KEY_NOTES " " TN_WEIGHED_NOTE " " TN_ATTACHED_NOTE);
    return tn_part_check_nesting(part, tn_part_root(part));
}

tn_status tn_mjcf_expand(tn_mjcf_reader *reader) {
    xmlNode *root = xmlDocGetRootElement(reader->document);
    if (!has_shorthand(root)) return TN_OK;
    char real[PATH_MAX];
    tn_mjcf_totals totals = {0};
    tn_mjcf_part part = {.draft = &reader->draft,
                         .totals = &totals,
                         .file = realpath(tn_mjcf_origin(root).file, real),
                         .err = reader->err};
    tn_status status = tn_mjcf_reader_start(&part.editor.reader, reader->err);
    part.editor.reader.document = reader->document;
    part.editor.reader.draft.folder = reader->draft.folder;
    if (status == TN_OK) status = expand(&part);
    part.editor.reader.document = NULL;
    tn_part_free(&part);
    return status;
}
