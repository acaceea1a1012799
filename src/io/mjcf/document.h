/* MJCF documents as libxml2 trees, with their includes inlined. */
#ifndef TN_IO_MJCF_DOCUMENT_H
#define TN_IO_MJCF_DOCUMENT_H

#include <libxml/tree.h>
#include <string.h>

#include "base/error.h"
#include "io/mjcf/xml.h"
#include "io/mjcf/xml_watch.h"
#include "model/draft.h"

/* Read a file, or text whose includes are relative to the working directory. The draft keeps the names of
 * the files. Release the document with xmlFreeDoc, also on failure. */
tn_status tn_mjcf_open_file(const char *path, tn_draft *draft, xmlDoc **document, tn_error *err);
tn_status tn_mjcf_open_text(const char *text, tn_draft *draft, xmlDoc **document, tn_error *err);
/* The same for the file of another model, which counts against the limits with those read before. */
tn_status tn_mjcf_open_asset(const char *path, tn_draft *draft, tn_xml_usage *usage, xmlDoc **document,
                             tn_error *err);
/* The document as UTF-8 text, which lasts as long as the draft; NULL if memory runs out. */
const char *tn_mjcf_text(xmlDoc *document, tn_draft *draft);

/* The element after `node` in the order of the text, or NULL at the end of `top`. */
xmlNode *tn_mjcf_next_within(xmlNode *node, const xmlNode *top);
tn_origin tn_mjcf_origin(const xmlNode *node);
/* An attribute's value; NULL if the element has none of that name, or an empty one. Blanks are as good as
 * nothing, except in a name. */
const char *tn_mjcf_get(const xmlNode *node, const char *name);
/* A path from a file, with slashes for the backslashes of Windows; NULL if memory runs out. */
const char *tn_mjcf_path(const char *given, tn_draft *draft);
/* False if memory runs out; the attribute may then be gone. */
bool tn_mjcf_put(xmlNode *node, const char *name, const char *value);

static inline const char *tn_mjcf_value(const xmlAttr *attribute) {
    return attribute->children ? (const char *)attribute->children->content : "";
}
static inline const char *tn_mjcf_tag(const xmlNode *node) {
    return (const char *)node->name;
}
static inline bool tn_mjcf_is(const xmlNode *node, const char *tag) {
    return strcmp(tn_mjcf_tag(node), tag) == 0;
}
static inline bool tn_mjcf_has_value(const xmlNode *node, const char *attribute, const char *value) {
    const char *given = tn_mjcf_get(node, attribute);
    return given && strcmp(given, value) == 0;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `child` is declared */
#define TN_EACH_CHILD(child, parent)                                                                         \
    for (xmlNode *child = xmlFirstElementChild(parent); child; child = xmlNextElementSibling(child))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
