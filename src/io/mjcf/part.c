#include "io/mjcf/part.h"

#include "base/number.h"

xmlNode *tn_mjcf_next_tagged(xmlNode *node, const char *tag) {
    while (node && !tn_mjcf_is(node, tag)) node = xmlNextElementSibling(node);
    return node;
}

static void measure(const xmlNode *node, size_t affix, double *nodes, double *bytes) {
    *nodes += node->type != XML_TEXT_NODE;
    *bytes += xmlStrlen(node->name) + xmlStrlen(node->content);
    if (node->type != XML_ELEMENT_NODE) return;
    *nodes += node->children != NULL; /* Its end tag. */
    /* Copying a tag takes time with the square of its attributes, of which no valid one has this many. */
    enum { MANY = 64 };
    int count = 0;
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        *nodes += ++count > MANY ? count : 1;
        *bytes += xmlStrlen(attribute->name) + (double)(strlen(tn_mjcf_value(attribute)) + affix);
    }
    for (const xmlNode *child = node->children; child; child = child->next)
        measure(child, affix, nodes, bytes);
}

tn_status tn_part_spend(tn_mjcf_part *part, double nodes, double bytes) {
    tn_mjcf_totals *totals = part->totals;
    totals->copied_nodes += nodes;
    totals->copied_bytes += bytes;
    if (totals->copied_nodes > TN_MAX_COPIED_NODES)
        return tn_past_limit_at(part->err, part->cause, TN_MAX_COPIED_NODES,
                                "tags and attributes in replicas and attachments");
    if (totals->copied_bytes > TN_MAX_COPIED_MIB << 20)
        return tn_past_limit_at(part->err, part->cause, TN_MAX_COPIED_MIB, "MiB in replicas and attachments");
    return TN_OK;
}

tn_status tn_part_reserve(tn_mjcf_part *part, const xmlNode *node, int times, size_t affix) {
    double nodes = 0, bytes = 0;
    measure(node, affix, &nodes, &bytes);
    return tn_part_spend(part, times * nodes, times * bytes);
}

tn_status tn_part_count_copies(tn_mjcf_part *part, double count) {
    if (part->totals->copies + count > TN_MAX_COPIES)
        return tn_past_limit_at(part->err, part->cause, TN_MAX_COPIES, "replicas and attachments");
    part->totals->copies += (int)count;
    return TN_OK;
}

tn_status tn_part_count_search(tn_mjcf_part *part, const xmlNode *node) {
    double *searched = &part->totals->searched_nodes;
    ++*searched;
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next)
        *searched += 1 + (double)strlen(tn_mjcf_value(attribute)) / 1024;
    if (*searched <= TN_MAX_SEARCHED_NODES) return TN_OK;
    return tn_past_limit_at(part->err, part->cause, TN_MAX_SEARCHED_NODES,
                            "tags and attributes to search for what replicas and attachments name");
}

static bool nests_within(xmlNode *node, int levels) {
    TN_EACH_CHILD(child, node) {
        if (levels <= 1 || !nests_within(child, levels - 1)) return false;
    }
    return true;
}

tn_status tn_part_check_nesting(const tn_mjcf_part *part, xmlNode *node) {
    int levels = TN_MAX_NESTING;
    for (const xmlNode *above = node->parent; above->type == XML_ELEMENT_NODE; above = above->parent)
        levels--;
    if (levels > 0 && nests_within(node, levels)) return TN_OK;
    return tn_past_limit_at(part->err, part->cause, TN_MAX_NESTING, "levels of nesting");
}

/* Keep a new node only if libxml2 made all of it. */
static xmlNode *checked(tn_mjcf_part *part, tn_xml_watch *watch, xmlNode *node) {
    if (tn_xml_watch_end(watch) && node) return node;
    xmlFreeNode(node);
    part->editor.failed = true;
    return NULL;
}

/* xmlDocCopyNode leaks if memory runs out. An attribute with a namespace is only for editors. */
static xmlNode *copy_element(tn_mjcf_part *part, const xmlNode *node) {
    xmlNode *copy = tn_mjcf_new_element(&part->editor, tn_mjcf_tag(node));
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next)
        if (!attribute->ns)
            tn_mjcf_set(&part->editor, copy, (const char *)attribute->name, tn_mjcf_value(attribute));
    if (!part->editor.failed) return copy;
    xmlFreeNode(copy);
    return NULL;
}

static xmlNode *copy_text(tn_mjcf_part *part, const xmlNode *node) {
    xmlDoc *document = part->editor.reader.document;
    tn_xml_watch watch;
    tn_xml_watch_begin(&watch);
    return checked(part, &watch,
                   node->type == XML_PI_NODE        ? xmlNewDocPI(document, node->name, node->content)
                   : node->type == XML_COMMENT_NODE ? xmlNewDocComment(document, node->content)
                   : node->type == XML_TEXT_NODE
                       ? xmlNewDocText(document, node->content)
                       : xmlNewCDataBlock(document, node->content, xmlStrlen(node->content)));
}

static xmlNode *copy_alone(tn_mjcf_part *part, const xmlNode *node) {
    if (part->editor.failed) return NULL;
    xmlNode *copy = node->type == XML_ELEMENT_NODE ? copy_element(part, node) : copy_text(part, node);
    if (!copy) return NULL;
    copy->_private = node->_private;
    copy->psvi = node->psvi;
    return copy;
}

xmlNode *tn_part_new(tn_mjcf_part *part, const xmlNode *like, const char *tag) {
    xmlNode *element = tag ? tn_mjcf_new_element(&part->editor, tag) : copy_alone(part, like);
    if (!element) return NULL;
    const tn_origin origin = tn_mjcf_origin(like);
    element->_private = (void *)origin.file;
    tn_xml_set_line(element, origin.line);
    return element;
}

static void add_child(tn_mjcf_part *part, xmlNode *parent, xmlNode *node) {
    tn_xml_watch watch; /* Neighbouring texts are merged. */
    tn_xml_watch_begin(&watch);
    if (!xmlAddChild(parent, node)) xmlFreeNode(node);
    if (!tn_xml_watch_end(&watch)) part->editor.failed = true;
}

void tn_part_move(tn_mjcf_part *part, xmlNode *node, xmlNode *parent) {
    if (node->type == XML_ELEMENT_NODE) node->_private = (void *)tn_mjcf_origin(node).file;
    xmlUnlinkNode(node);
    add_child(part, parent, node);
}

xmlNode *tn_part_insert(tn_mjcf_part *part, xmlNode *next, xmlNode *element) {
    if (!element) return NULL;
    const char *space = tn_mjcf_line_start(next);
    xmlAddPrevSibling(next, element);
    tn_mjcf_add_space(&part->editor, next->parent, next, space && strlen(space) < 256 ? space : NULL);
    return element;
}

xmlNode *tn_part_append(tn_mjcf_part *part, xmlNode *parent, xmlNode *element) {
    if (!parent || !element) {
        xmlFreeNode(element);
        return NULL;
    }
    const xmlNode *last = xmlLastElementChild(parent);
    const char *space = last ? tn_mjcf_line_start(last) : "\n    ";
    if (xmlIsBlankNode(parent->last))
        xmlAddPrevSibling(parent->last, element);
    else
        xmlAddChild(parent, element);
    tn_mjcf_add_space(&part->editor, parent, element, space && strlen(space) < 256 ? space : NULL);
    if (!element->next && !last) tn_mjcf_add_space(&part->editor, parent, NULL, "\n  ");
    return element;
}

void tn_part_copy_contents(tn_mjcf_part *part, const xmlNode *from, xmlNode *to) {
    for (const xmlNode *child = from->children; to && child; child = child->next) {
        xmlNode *copy = copy_alone(part, child);
        if (!copy) return;
        if (child->type == XML_ELEMENT_NODE) tn_part_copy_contents(part, child, copy);
        add_child(part, to, copy);
    }
}

xmlNode *tn_part_copy(tn_mjcf_part *part, const xmlNode *node) {
    xmlNode *copy = tn_part_new(part, node, NULL);
    tn_part_copy_contents(part, node, copy);
    return copy;
}

xmlNode *tn_part_section(tn_mjcf_part *part, const char *tag) {
    xmlNode *root = tn_part_root(part);
    for (xmlNode *section = xmlLastElementChild(root); section; section = xmlPreviousElementSibling(section))
        if (tn_mjcf_is(section, tag)) return section;
    return tn_part_append(part, root, tn_part_new(part, root, tag));
}

void tn_part_join_worlds(tn_mjcf_part *part) {
    xmlNode *first = tn_mjcf_next_tagged(xmlFirstElementChild(tn_part_root(part)), "worldbody"), *next;
    while (first && (next = tn_mjcf_next_tagged(xmlNextElementSibling(first), "worldbody"))) {
        while (next->children) tn_part_move(part, next->children, first);
        tn_mjcf_remove(next);
    }
}

const char *tn_part_numbers(tn_mjcf_part *part, const double *values, int count) {
    tn_arena *arena = &part->editor.reader.draft.arena;
    char *text = tn_arena_take(arena, (size_t)count * TN_NUMBER_SIZE + 1), *end = text;
    if (arena->failed) {
        part->editor.failed = true;
        return "";
    }
    *end = '\0';
    for (int i = 0; i < count; i++) {
        if (i > 0) *end++ = ' ';
        end += strlen(tn_number_format(end, values[i]));
    }
    return text;
}

void tn_part_add_note(tn_mjcf_part *part, xmlNode *element, const char *word, int number, const char *text) {
    tn_xml_watch watch;
    tn_xml_watch_begin(&watch);
    xmlNode *note = checked(part, &watch, xmlNewDocPI(element->doc, BAD_CAST word, BAD_CAST text));
    if (!note) return;
    tn_xml_set_line(note, number);
    xmlAddChild(element, note);
}

void tn_part_rewrite_note(tn_mjcf_part *part, xmlNode *note, const char *text) {
    tn_xml_watch watch;
    tn_xml_watch_begin(&watch);
    if (!part->editor.failed) xmlNodeSetContent(note, BAD_CAST text);
    if (!tn_xml_watch_end(&watch)) part->editor.failed = true;
}

bool tn_mjcf_has_note(const xmlNode *element, const char *word) {
    for (const xmlNode *node = element->children; node; node = node->next)
        if (tn_mjcf_is_note(node) && tn_mjcf_is(node, word)) return true;
    return false;
}

void tn_mjcf_drop_notes(xmlNode *top, const char *words) {
    TN_EACH_WITHIN(element, top) {
        for (xmlNode *node = element->children, *next; node; node = next) {
            next = node->next;
            if (!tn_mjcf_is_note(node) || !tn_mjcf_is_among(node, words)) continue;
            xmlUnlinkNode(node);
            xmlFreeNode(node);
        }
    }
}

tn_status tn_part_survey(tn_mjcf_part *part, tn_mjcf_detail detail, tn_mjcf_reader *survey) {
    TN_TRY(tn_mjcf_reader_start(survey, part->err));
    survey->document = part->editor.reader.document;
    survey->draft.folder = part->editor.reader.draft.folder;
    survey->detail = detail;
    TN_TRY(tn_part_status(part));
    TN_TRY(tn_mjcf_read(survey));
    /* Without their meshes bodies may weigh nothing, which the compiler would refuse. */
    if (detail == TN_READ_LAYOUT)
        survey->draft.inertia_rules =
            (tn_inertia_rules){.least_mass = 1, .least_inertia = 1, .balance = true};
    return TN_OK;
}

void tn_part_survey_free(tn_mjcf_reader *survey) {
    survey->document = NULL;
    tn_mjcf_reader_free(survey);
}
