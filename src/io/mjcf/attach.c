/* <attach> becomes a <frame> with a copy of a body, of a frame or of a whole world. */
#include "io/assembly.h"
#include "io/mjcf/references.h"

typedef struct {
    const char *model, *body, *frame, *prefix;
} attach_record;

#define RECORD attach_record
static const tn_attribute ATTACH_ROWS[] = {
    TN_TEXT("model", model),
    TN_TEXT("body", body),
    TN_TEXT("frame", frame),
    TN_TEXT("prefix", prefix),
};
TN_SCHEMA(ATTACH, ATTACH_ROWS, "");
#undef RECORD

typedef struct {
    tn_mjcf_part *part, *source; /* The same, if a model attaches a piece of itself. */
    xmlNode *node;
    attach_record record;
    xmlNode *piece; /* A <body>, a <frame>, or the source's <worldbody>. */
    tn_mjcf_selection selection;
} attachment;

static tn_status find_source(attachment *a) {
    tn_mjcf_part *part = a->part;
    attach_record *record = &a->record;
    TN_TRY(tn_mjcf_read_leaf(&part->editor.reader, a->node, &ATTACH, record, NULL));
    if (!record->prefix) return tn_mjcf_require(&part->editor.reader, a->node, "prefix");
    record->body = tn_mjcf_get(a->node, "body");
    record->frame = tn_mjcf_get(a->node, "frame");
    if (record->body && record->frame)
        return tn_fail_at(part->err, part->cause, "<attach> has both body and frame; give one");
    if (!tn_mjcf_get(a->node, "model"))
        return record->body || record->frame
                   ? TN_OK
                   : tn_fail_at(part->err, part->cause, "<attach> needs a model, a body or a frame");
    tn_mjcf_part *child = xmlHashLookup(part->models, BAD_CAST record->model);
    if (!child)
        return tn_mjcf_fail_missing(&part->editor.reader, a->node, part->models, "model", record->model);
    a->source = child;
    return ++child->attachments > 1 ? TN_OK : tn_part_adapt(part, child);
}

/* A model can only attach what it has finished describing. */
static tn_status find_piece(attachment *a) {
    const char *tag = a->record.frame ? "frame" : "body",
               *name = a->record.frame ? a->record.frame : a->record.body;
    if (!name || (a->source != a->part && a->record.body && strcmp(name, "world") == 0)) {
        a->piece = tn_part_section(a->source, "worldbody");
        return tn_part_status(a->source);
    }
    tn_suggestion suggestion = {.wanted = name};
    xmlNode *root = tn_part_root(a->source), *node = root;
    for (; node && node != a->node && !(tn_mjcf_is(node, tag) && tn_mjcf_has_value(node, "name", name));
         node = tn_mjcf_next_within(node, root))
        TN_TRY(tn_part_count_search(a->part, node));
    for (const xmlNode *above = a->node->parent; node && above; above = above->parent)
        if (above == node)
            return tn_fail_at(a->part->err, a->part->cause, "<attach> is circular: it lies in %s '%s'", tag,
                              name);
    a->piece = node;
    if (node && node != a->node) return TN_OK;
    for (node = root; node && node != a->node; node = tn_mjcf_next_within(node, root)) {
        const char *other = tn_mjcf_is(node, tag) ? tn_mjcf_get(node, "name") : NULL;
        if (other) tn_suggestion_offer(&suggestion, other, strlen(other));
    }
    tn_error_write(a->part->err, "there is no %s '%s' %s %s", tag, name, node ? "before this" : "in",
                   node ? "<attach>" : tn_mjcf_origin(root).file);
    tn_suggestion_append(&suggestion, a->part->err);
    tn_origin_prefix(a->part->err, a->part->cause);
    return TN_BAD_INPUT;
}

/* The class that the piece gets from what surrounds it. */
static const char *inherited_class(const attachment *a) {
    for (const xmlNode *node = a->piece->parent; node->type == XML_ELEMENT_NODE; node = node->parent) {
        if (tn_mjcf_get(node, "childclass")) return tn_mjcf_get(node, "childclass");
        if (tn_mjcf_is(node, "frame") && tn_mjcf_get(node, "class")) return tn_mjcf_get(node, "class");
    }
    return a->source->main_class;
}

/* Classes are not in the compiled model, so theirs may be any prefix that keeps them apart. */
static const char *choose_class_prefix(const attachment *a) {
    tn_mjcf_part *part = a->part;
    const char *prefix = a->record.prefix;
    if (!*prefix || xmlHashLookup(part->prefixes, BAD_CAST prefix))
        prefix = tn_assembly_text(&part->editor, "%sattached%d/", prefix, part->totals->copies);
    if (!xmlHashLookup(part->prefixes, BAD_CAST prefix) && !tn_xml_hash_add(part->prefixes, prefix, part))
        part->editor.failed = true;
    return prefix;
}

/* As in MuJoCo, a key without a name goes by the prefix, and one that was attached before keeps its name.
 * Only the first attachment can do that. */
static void name_key(const attachment *a, const xmlNode *key, xmlNode *copy) {
    const char *name = tn_mjcf_get(key, "name");
    if (!tn_mjcf_has_note(key, TN_ATTACHED_NOTE))
        tn_part_add_note(a->part, copy, TN_ATTACHED_NOTE, 1, "");
    else if (name && a->source->attachments == 1)
        tn_mjcf_set(&a->part->editor, copy, "name", name);
    if (!name && *a->record.prefix) tn_mjcf_set(&a->part->editor, copy, "name", a->record.prefix);
}

/* Copy all the children of the source's sections of one tag, but for those with a tag in `left_out`. */
static tn_status copy_sections(attachment *a, const char *tag, const char *left_out,
                               const tn_mjcf_renaming *renaming) {
    tn_mjcf_part *part = a->part;
    xmlNode *into = NULL;
    TN_EACH_SECTION(section, a->source, tag) {
        TN_TRY(tn_part_reserve(part, section, 1, strlen(renaming->class_prefix)));
        TN_EACH_CHILD(child, section) {
            if (tn_mjcf_is_among(child, left_out)) continue;
            if (!into) into = tn_part_section(part, tag);
            xmlNode *copy = tn_part_append(part, into, tn_part_copy(part, child));
            tn_mjcf_rename_copy(part, copy, renaming);
            if (copy && tn_mjcf_is(child, "key")) name_key(a, child, copy);
        }
    }
    return tn_part_status(part);
}

/* The source's keys come after the part's own. */
static void renumber_keys(xmlNode *top, int by) {
    TN_EACH_WITHIN(element, top) {
        for (xmlNode *node = element->children; node; node = node->next)
            if (tn_mjcf_is_note(node)) tn_xml_set_line(node, tn_xml_line(node) + by);
    }
}

static void renumber_selection(const attachment *a, int by) {
    renumber_keys(a->piece, by);
    for (int i = 0; i < a->selection.followers.count; i++) renumber_keys(a->selection.followers.items[i], by);
}

static tn_status copy_piece(attachment *a, const tn_mjcf_renaming *renaming) {
    tn_mjcf_part *part = a->part;
    const char *dropped = a->source == part ? TN_KEY_NOTES : "";
    xmlNode *frame = tn_part_insert(part, a->node, tn_part_new(part, a->node, "frame"));
    tn_mjcf_set(&part->editor, frame, "childclass", inherited_class(a));
    if (!tn_mjcf_is(a->piece, "worldbody")) {
        tn_part_append(part, frame, tn_part_copy(part, a->piece));
    } else {
        xmlNode *holder =
            a->record.body ? tn_part_append(part, frame, tn_part_new(part, a->node, "body")) : frame;
        if (a->record.body) tn_mjcf_set(&part->editor, holder, "name", "world");
        if (holder) holder->_private = (void *)tn_mjcf_origin(a->piece).file;
        tn_part_copy_contents(part, a->piece, holder);
    }
    tn_mjcf_rename_copy(part, frame, renaming);
    tn_mjcf_drop_notes(frame, dropped);
    tn_mjcf_copy_followers(part, renaming, dropped);
    TN_TRY(tn_part_status(part));
    return tn_part_check_nesting(part, frame);
}

static tn_status copy_all(attachment *a) {
    tn_mjcf_part *part = a->part;
    const tn_mjcf_renaming renaming = {a->record.prefix, "", &a->selection,
                                       a->source == part ? NULL : choose_class_prefix(a)};
    const size_t affix = strlen(renaming.class_prefix ? renaming.class_prefix : renaming.prefix);
    TN_TRY(tn_part_spend(part, 3, (double)(affix + strlen(inherited_class(a)))));
    TN_TRY(tn_part_reserve(part, a->piece, 1, affix));
    for (int i = 0; i < a->selection.followers.count; i++)
        TN_TRY(tn_part_reserve(part, a->selection.followers.items[i], 1, affix));
    if (a->source == part) return copy_piece(a, &renaming);
    if (a->record.body && tn_mjcf_is(a->piece, "worldbody") &&
        !tn_mjcf_names_add(a->selection.inside, "body", "world"))
        return tn_out_of_memory(part->err);
    renumber_selection(a, part->key_count);
    const tn_status status = copy_piece(a, &renaming);
    renumber_selection(a, -part->key_count);
    TN_TRY(status);
    part->key_count += a->source->key_count;
    TN_TRY(copy_sections(a, "keyframe", "", &renaming));
    TN_TRY(copy_sections(a, "default", "", &renaming));
    /* A skin only gives looks, and its file names bodies without their prefix. */
    TN_TRY(copy_sections(a, "asset", "skin", &renaming));
    TN_TRY(copy_sections(a, "deformable", "skin", &renaming));
    return copy_sections(a, "extension", "", &renaming);
}

tn_status tn_part_attach(tn_mjcf_part *part, xmlNode *node) {
    attachment a = {.part = part, .source = part, .node = node};
    TN_TRY(tn_part_count_copies(part, 1));
    TN_TRY(find_source(&a));
    TN_TRY(find_piece(&a));
    tn_status status = tn_mjcf_select(part, a.source, a.piece, &a.selection);
    if (status == TN_OK) status = copy_all(&a);
    tn_mjcf_selection_free(&a.selection);
    if (status == TN_OK) tn_mjcf_remove(node);
    return status;
}
