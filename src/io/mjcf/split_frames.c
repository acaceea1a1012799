/* A pose that passes through a <frame> is rounded. So before an element's pose is written, the element steps
 * out of its frames. It keeps its class and its place in the order, and its neighbours keep their frames. */
#include "io/mjcf/edit.h"

static xmlAttr *pose_attribute(const xmlNode *frame) {
    xmlAttr *attribute = frame->properties;
    while (attribute && tn_word_position(TN_POSE_ATTRIBUTES, (const char *)attribute->name) < 0)
        attribute = attribute->next;
    return attribute;
}

static bool is_in_posed_frame(const xmlNode *node) {
    for (node = node->parent; tn_mjcf_is(node, "frame"); node = node->parent)
        if (pose_attribute(node)) return true;
    return false;
}

/* Move the node and all that follows it into a nameless copy of their frame, which comes next. */
static void split_frame_at(tn_mjcf_editor *editor, xmlNode *node) {
    xmlNode *frame = node->parent, *copy = tn_mjcf_new_element(editor, "frame");
    if (!copy) return;
    for (const xmlAttr *attribute = frame->properties; attribute; attribute = attribute->next)
        tn_mjcf_set(editor, copy, (const char *)attribute->name, tn_mjcf_value(attribute));
    tn_mjcf_unset(copy, "name");
    const char *space = tn_mjcf_line_start(frame);
    tn_mjcf_add_space(editor, frame->parent, xmlAddNextSibling(frame, copy), space);
    for (xmlNode *moved = xmlIsBlankNode(node->prev) ? node->prev : node, *next; moved; moved = next) {
        next = moved->next;
        xmlUnlinkNode(moved);
        xmlAddChild(copy, moved); /* No two texts are neighbours, so none is merged. */
    }
    tn_mjcf_add_space(editor, frame, NULL, space);
}

void tn_mjcf_split_frames(tn_mjcf_editor *editor, xmlNode *node) {
    for (; !editor->failed && is_in_posed_frame(node); node = node->parent) {
        if (xmlNextElementSibling(node)) split_frame_at(editor, xmlNextElementSibling(node));
        if (xmlPreviousElementSibling(node)) split_frame_at(editor, node);
        while (pose_attribute(node->parent)) xmlRemoveProp(pose_attribute(node->parent));
        editor->again = true;
    }
}
