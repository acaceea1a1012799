/* From bytes to a libxml2 tree, within the limits, and without reading anything else. */
#ifndef TN_IO_MJCF_XML_H
#define TN_IO_MJCF_XML_H

#include <libxml/tree.h>
#include <stdint.h>
#include <tenon/status.h>

/* What the files of one model have used so far. Starts zeroed. */
typedef struct {
    size_t bytes;
    int nodes, includes;
} tn_xml_usage;

/* `text` ends with an extra NUL. `file` must outlive the document: the root's _private points at it. Without
 * an `encoding`, the document declares its own. Release the document with xmlFreeDoc, also on failure. */
tn_status tn_xml_parse(const char *text, size_t size, const char *file, const char *encoding,
                       tn_xml_usage *usage, xmlDoc **document, tn_error *err);

/* The line on which an element starts. libxml2's own field has 16 bits, and tells where the tag ends. */
static inline int tn_xml_line(const xmlNode *element) {
    return (int)(intptr_t)element->psvi;
}
static inline void tn_xml_set_line(xmlNode *element, int line) {
    element->psvi = (void *)(intptr_t)line; /* NOLINT(performance-no-int-to-ptr): as libxml2 does for text */
}

#endif
