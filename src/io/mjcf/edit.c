#include "io/mjcf/edit.h"

#include "base/number.h"
#include "model/inertia.h"

void tn_mjcf_set(tn_mjcf_editor *editor, xmlNode *node, const char *attribute, const char *text) {
    if (node && !tn_mjcf_put(node, attribute, text)) editor->failed = true;
}

void tn_mjcf_rename(tn_mjcf_editor *editor, xmlNode *node, const char *tag) {
    tn_xml_watch watch;
    tn_xml_watch_begin(&watch);
    xmlChar *name = xmlStrdup(BAD_CAST tag); /* xmlNodeSetName could leave it without one. */
    if (!tn_xml_watch_end(&watch) || !name) {
        editor->failed = true;
        return;
    }
    xmlFree((xmlChar *)node->name); /* Our documents have no dictionary, so a node owns its name. */
    node->name = name;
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

void tn_mjcf_unlink(xmlNode *node) {
    xmlNode *blanks = xmlIsBlankNode(node->prev) ? node->prev : NULL;
    xmlUnlinkNode(blanks);
    xmlFreeNode(blanks);
    xmlUnlinkNode(node);
}

void tn_mjcf_remove(xmlNode *node) {
    tn_mjcf_unlink(node);
    xmlFreeNode(node);
}

void tn_mjcf_set_scaled(tn_mjcf_editor *editor, xmlNode *node, const char *attribute, const double *values,
                        int count, double unit) {
    char text[2 * TN_NUMBER_SIZE], *end = text;
    for (int k = 0; k < count; k++) {
        if (k > 0) *end++ = ' ';
        end += strlen(tn_number_format_scaled(end, unit, values[k]));
    }
    tn_mjcf_set(editor, node, attribute, text);
}

void tn_mjcf_set_orientation(tn_mjcf_editor *editor, xmlNode *node, tn_quat quat) {
    double numbers[4];
    tn_quat_store(numbers, quat);
    for (tn_orientation_form form = TN_BY_AXIS_ANGLE; form <= TN_BY_EULER; form++)
        tn_mjcf_unset(node, tn_orientation_attributes[form]);
    tn_mjcf_set_numbers(editor, node, "quat", numbers, 4);
}

void tn_mjcf_remove_inertial(xmlNode *node) {
    for (xmlNode *child = xmlFirstElementChild(node), *next; child; child = next) {
        next = xmlNextElementSibling(child);
        if (tn_mjcf_is(child, "frame"))
            tn_mjcf_remove_inertial(child);
        else if (tn_mjcf_is(child, "inertial"))
            tn_mjcf_remove(child);
    }
}

void tn_mjcf_set_inertial(tn_mjcf_editor *editor, xmlNode *node, const tn_body *body) {
    TN_EACH_CHILD(child, node) {
        if (tn_mjcf_is(child, "frame")) tn_mjcf_remove_inertial(child);
    }
    const tn_placement *frame = &body->inertial;
    double moments[3] = {body->inertia[0], body->inertia[1], body->inertia[2]};
    tn_inertia_bound(moments);
    xmlNode *inertial = tn_mjcf_child_or_new(editor, node, "inertial");
    tn_mjcf_unset(inertial, "fullinertia");
    for (tn_orientation_form form = TN_BY_QUAT; form <= TN_BY_EULER; form++)
        tn_mjcf_unset(inertial, tn_orientation_attributes[form]);
    tn_mjcf_set_numbers(editor, inertial, "pos", (double[]){frame->pos.x, frame->pos.y, frame->pos.z}, 3);
    tn_mjcf_set_numbers(editor, inertial, "mass", &body->mass, 1);
    tn_mjcf_set_numbers(editor, inertial, "diaginertia", moments, 3);
    if (frame->quat.w != 1 || tn_norm(frame->quat.v) != 0)
        tn_mjcf_set_orientation(editor, inertial, frame->quat);
}

const char *tn_mjcf_line_start(const xmlNode *node) {
    if (!node->prev || !node->prev->content || !xmlIsBlankNode(node->prev)) return NULL;
    return strrchr((const char *)node->prev->content, '\n');
}

void tn_mjcf_add_space(tn_mjcf_editor *editor, xmlNode *parent, xmlNode *next, const char *space) {
    if (!space) return;
    tn_xml_watch watch;
    tn_xml_watch_begin(&watch);
    xmlNode *text = xmlNewDocText(parent->doc, BAD_CAST space);
    if (text && !text->content)
        xmlFreeNode(text);
    else if (next)
        xmlAddPrevSibling(next, text);
    else
        xmlAddChild(parent, text);
    if (!tn_xml_watch_end(&watch)) editor->failed = true;
}

xmlNode *tn_mjcf_new_element(tn_mjcf_editor *editor, const char *tag) {
    if (editor->failed) return NULL;
    tn_xml_watch watch;
    tn_xml_watch_begin(&watch);
    xmlNode *element = xmlNewDocNode(editor->reader.document, NULL, BAD_CAST tag, NULL);
    if (tn_xml_watch_end(&watch) && element) return element;
    xmlFreeNode(element);
    editor->failed = true;
    return NULL;
}

xmlNode *tn_mjcf_append(tn_mjcf_editor *editor, xmlNode *parent, const char *tag) {
    if (!parent) editor->failed = true;
    xmlNode *element = tn_mjcf_new_element(editor, tag);
    if (!element) return NULL;
    xmlNode *last = xmlLastElementChild(parent);
    if (last) {
        /* A comment that ends the last child's line stays on it. */
        const bool ends_blank = xmlIsBlankNode(parent->last);
        tn_mjcf_add_space(editor, parent,
                          ends_blank ? xmlAddPrevSibling(parent->last, element)
                                     : xmlAddChild(parent, element),
                          tn_mjcf_line_start(last));
        return element;
    }
    const char *outer = tn_mjcf_line_start(parent);
    tn_mjcf_add_space(editor, parent, NULL, outer);
    tn_mjcf_add_space(editor, parent, NULL, outer ? "  " : NULL);
    xmlAddChild(parent, element);
    tn_mjcf_add_space(editor, parent, NULL, outer);
    return element;
}

xmlNode *tn_mjcf_child_or_new(tn_mjcf_editor *editor, xmlNode *parent, const char *tag) {
    for (xmlNode *child = xmlLastElementChild(parent); child; child = xmlPreviousElementSibling(child))
        if (tn_mjcf_is(child, tag)) return child;
    xmlNode *first = xmlFirstElementChild(parent);
    if (!first) return tn_mjcf_append(editor, parent, tag);
    xmlNode *element = tn_mjcf_new_element(editor, tag);
    if (element)
        tn_mjcf_add_space(editor, parent, xmlAddPrevSibling(parent->children, element),
                          tn_mjcf_line_start(first));
    return element;
}
