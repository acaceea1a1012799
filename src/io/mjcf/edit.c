#include "io/mjcf/edit.h"

#include "base/number.h"

void tn_mjcf_set(tn_mjcf_editor *editor, xmlNode *node, const char *attribute, const char *text) {
    if (node && !xmlSetProp(node, BAD_CAST attribute, BAD_CAST text)) editor->failed = true;
}

void tn_mjcf_set_numbers(tn_mjcf_editor *editor, xmlNode *node, const char *attribute, const double *values,
                         int count) {
    char text[TN_MOST_NUMBERS * TN_NUMBER_SIZE] = "", *end = text;
    for (int i = 0; i < count; i++) {
        if (i > 0) *end++ = ' ';
        end += strlen(tn_number_format(end, values[i]));
    }
    tn_mjcf_set(editor, node, attribute, text);
}

void tn_mjcf_unset(xmlNode *node, const char *attribute) {
    (void)xmlUnsetProp(node, BAD_CAST attribute);
}

/* The line break and the indentation in front of an element; NULL if it does not start a line. */
static const char *line_start(const xmlNode *node) {
    if (!node->prev || !xmlIsBlankNode(node->prev)) return NULL;
    return strrchr((const char *)node->prev->content, '\n');
}

static void add_space_before(xmlNode *node, const char *space) {
    if (space) xmlAddPrevSibling(node, xmlNewDocText(node->doc, BAD_CAST space));
}

static xmlNode *new_element(tn_mjcf_editor *editor, const xmlNode *parent, const char *tag) {
    xmlNode *element = parent ? xmlNewDocNode(parent->doc, NULL, BAD_CAST tag, NULL) : NULL;
    if (!element) editor->failed = true;
    return element;
}

xmlNode *tn_mjcf_append(tn_mjcf_editor *editor, xmlNode *parent, const char *tag) {
    xmlNode *element = new_element(editor, parent, tag);
    if (!element) return NULL;
    xmlNode *last = xmlLastElementChild(parent);
    if (last) {
        /* A comment that ends the last child's line stays on it. */
        const bool ends_blank = xmlIsBlankNode(parent->last);
        add_space_before(ends_blank ? xmlAddPrevSibling(parent->last, element) : xmlAddChild(parent, element),
                         line_start(last));
        return element;
    }
    xmlAddChild(parent, element);
    const char *outer = line_start(parent);
    if (!outer) return element;
    add_space_before(element, outer);
    xmlNodeAddContent(element->prev, BAD_CAST "  ");
    xmlNodeAddContent(parent, BAD_CAST outer);
    return element;
}

xmlNode *tn_mjcf_child_or_new(tn_mjcf_editor *editor, xmlNode *parent, const char *tag) {
    for (xmlNode *child = xmlLastElementChild(parent); child; child = xmlPreviousElementSibling(child))
        if (tn_mjcf_is(child, tag)) return child;
    xmlNode *first = xmlFirstElementChild(parent);
    if (!first) return tn_mjcf_append(editor, parent, tag);
    xmlNode *element = new_element(editor, parent, tag);
    if (element) add_space_before(xmlAddPrevSibling(parent->children, element), line_start(first));
    return element;
}
