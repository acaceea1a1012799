#include "io/mjcf/document.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "io/file.h"
#include "io/mjcf/loose_xml.h"

enum { MAX_DEPTH = 1000, MAX_BYTES = 1 << 28 };

/* One file being parsed, and the first thing that went wrong with it. */
typedef struct {
    const char *file;
    tn_status status;
    tn_error *err;
} parsing;

#if LIBXML_VERSION >= 21200
typedef const xmlError reported_error;
#else
typedef xmlError reported_error;
#endif

static void note_error(void *context, reported_error *error) {
    parsing *state = context;
    /* URDF files often use a prefix such as drake: without declaring it. */
    if (state->status != TN_OK || error->level < XML_ERR_ERROR || error->domain == XML_FROM_NAMESPACE) return;
    const char *message = error->message ? error->message : "";
    if (error->code == XML_ERR_NO_MEMORY)
        state->status = tn_out_of_memory(state->err);
    else
        state->status = tn_fail_at(state->err, ((tn_origin){state->file, error->line > 0 ? error->line : 1}),
                                   "malformed XML: %.*s", (int)strcspn(message, "\n"), message);
}

static void stop_parsing(xmlParserCtxt *parser, const char *cause) {
    parsing *state = parser->_private;
    if (state->status == TN_OK)
        state->status =
            tn_fail_at(state->err, ((tn_origin){state->file, xmlSAX2GetLineNumber(parser)}), "%s", cause);
    xmlStopParser(parser);
}

/* Without a document type there are no entities, so nothing expands and nothing outside is read. */
static void refuse_doctype(void *parser, const xmlChar *name, const xmlChar *public_id,
                           const xmlChar *system_id) {
    (void)name, (void)public_id, (void)system_id;
    stop_parsing(parser, "model files have no document type or entities; remove the <!DOCTYPE>");
}

static const char TOO_DEEP[] = "elements are nested more than 1000 deep";

static void start_element(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                          int namespace_count, const xmlChar **namespaces, int attribute_count,
                          int defaulted_count, const xmlChar **attributes) {
    xmlParserCtxt *parser = context;
    if (parser->nodeNr >= MAX_DEPTH)
        stop_parsing(parser, TOO_DEEP);
    else
        xmlSAX2StartElementNs(parser, name, prefix, uri, namespace_count, namespaces, attribute_count,
                              defaulted_count, attributes);
}

/* `file` must outlive the document: the root remembers it, as do the nodes that an include brings in. */
static tn_status parse_strictly(const char *bytes, size_t size, const char *file, const char *encoding,
                                xmlDoc **document, tn_error *err) {
    const tn_origin start = {file, 1};
    if (size == 0) return tn_fail_at(err, start, "the file is empty");
    if (size > MAX_BYTES) return tn_fail_at(err, start, "the file is larger than %d MiB", MAX_BYTES >> 20);
    xmlInitParser();
    parsing state = {file, TN_OK, err};
    /* This handler is per thread, and also hears of failed decoding, which libxml2 would otherwise print. */
    const xmlStructuredErrorFunc host_handler = xmlStructuredError;
    void *host_context = xmlStructuredErrorContext;
    xmlSetStructuredErrorFunc(&state, note_error);
    xmlParserCtxt *parser = xmlNewParserCtxt();
    if (parser) {
        parser->_private = &state;
        parser->sax->internalSubset = refuse_doctype;
        parser->sax->startElementNs = start_element;
        *document =
            xmlCtxtReadMemory(parser, bytes, (int)size, NULL, encoding,
                              XML_PARSE_NONET | XML_PARSE_NODICT | XML_PARSE_HUGE | XML_PARSE_BIG_LINES);
        xmlFreeParserCtxt(parser);
    }
    xmlSetStructuredErrorFunc(host_context, host_handler);
    TN_TRY(state.status);
    xmlNode *root = xmlDocGetRootElement(*document);
    if (!root) return tn_out_of_memory(err);
    root->_private = (void *)file;
    return TN_OK;
}

/* Text that is not XML gets a second try, read as MuJoCo reads it. Bytes that are not UTF-8 are then Latin-1.
 */
static tn_status parse(const char *text, size_t size, const char *file, const char *encoding,
                       xmlDoc **document, tn_error *err) {
    const tn_status status = parse_strictly(text, size, file, encoding, document, err);
    if (status != TN_BAD_INPUT || size > MAX_BYTES || strlen(text) != size) return status;
    xmlFreeDoc(*document);
    *document = NULL;
    char *tight = tn_xml_tightened(text);
    if (!tight) return tn_out_of_memory(err);
    const tn_status second = parse_strictly(
        tight, strlen(tight), file, xmlCheckUTF8(BAD_CAST tight) ? "UTF-8" : "ISO-8859-1", document, err);
    free(tight);
    return second;
}

static tn_status parse_file(const char *path, xmlDoc **document, tn_error *err) {
    char *bytes;
    size_t size;
    TN_TRY(tn_file_read(path, &bytes, &size, err));
    const tn_status status = parse(bytes, size, path, NULL, document, err);
    free(bytes);
    return status;
}

typedef struct {
    const char *model_path;
    TN_LIST(struct stat) seen;
    tn_draft *draft;
    tn_error *err;
} inclusion;

/* As in MuJoCo, a file is sought beside the model, then beside the file that names it, and is read once. */
static tn_status locate_include(inclusion *state, const xmlNode *include, const char **path) {
    const tn_origin origin = tn_mjcf_origin(include);
    const char *name = tn_mjcf_get(include, "file");
    if (!name || include->properties->next || xmlFirstElementChild((xmlNode *)include))
        return tn_fail_at(state->err, origin, "<include> takes the attribute 'file' and nothing else");
    const char *first = tn_path_beside(state->model_path, name, &state->draft->arena);
    const char *second = tn_path_beside(origin.file, name, &state->draft->arena);
    if (!first || !second) return tn_out_of_memory(state->err);
    struct stat file;
    *path = stat(first, &file) == 0 ? first : second;
    if (stat(*path, &file) != 0 || !S_ISREG(file.st_mode))
        return tn_fail_at(state->err, origin, "cannot find the included file '%s'", *path);
    for (int i = 0; i < state->seen.count; i++)
        if (state->seen.items[i].st_dev == file.st_dev && state->seen.items[i].st_ino == file.st_ino)
            return tn_fail_at(state->err, origin, "the include of '%s' is circular or repeated", name);
    return tn_list_push(&state->seen, file) ? TN_OK : tn_out_of_memory(state->err);
}

/* Move the children of the included file's root to just after the <include>. */
static tn_status splice_include(inclusion *state, xmlNode *include) {
    const char *path;
    TN_TRY(locate_include(state, include, &path));
    xmlDoc *included = NULL;
    const tn_status status = parse_file(path, &included, state->err);
    xmlNode *root = status == TN_OK ? xmlDocGetRootElement(included) : NULL;
    while (root && root->last) {
        root->last->_private = (void *)path;
        xmlAddNextSibling(include, root->last);
    }
    xmlFreeDoc(included);
    return status;
}

static tn_status inline_includes(inclusion *state, xmlNode *parent, int depth) {
    if (depth > MAX_DEPTH) return tn_fail_at(state->err, tn_mjcf_origin(parent), "%s", TOO_DEEP);
    for (xmlNode *child = xmlFirstElementChild(parent), *next; child; child = next) {
        const bool is_include = tn_mjcf_is(child, "include");
        TN_TRY(is_include ? splice_include(state, child) : inline_includes(state, child, depth + 1));
        next = xmlNextElementSibling(child);
        if (!is_include) continue;
        xmlUnlinkNode(child);
        xmlFreeNode(child);
    }
    return TN_OK;
}

static tn_status complete(xmlDoc *document, const char *path, tn_draft *draft, tn_error *err) {
    xmlNode *root = xmlDocGetRootElement(document);
    if (tn_mjcf_is(root, "robot")) return TN_OK;
    if (!tn_mjcf_is(root, "mujoco"))
        return tn_fail_at(err, tn_mjcf_origin(root),
                          "the root element is <%s>; MJCF's is <mujoco>, and URDF's is <robot>",
                          tn_mjcf_tag(root));
    inclusion state = {.model_path = path, .draft = draft, .err = err};
    struct stat file;
    if (stat(path, &file) == 0 && !tn_list_push(&state.seen, file)) return tn_out_of_memory(err);
    const tn_status status = inline_includes(&state, root, 1);
    free(state.seen.items);
    return status;
}

tn_status tn_mjcf_open_file(const char *path, tn_draft *draft, xmlDoc **document, tn_error *err) {
    TN_TRY(parse_file(path, document, err));
    return complete(*document, path, draft, err);
}

tn_status tn_mjcf_open_text(const char *text, tn_draft *draft, xmlDoc **document, tn_error *err) {
    TN_TRY(parse(text, strlen(text), "<text>", "UTF-8", document, err));
    return complete(*document, "", draft, err);
}

const char *tn_mjcf_text(xmlDoc *document, tn_draft *draft) {
    xmlChar *text = NULL;
    int size;
    xmlDocDumpMemoryEnc(document, &text, &size, "UTF-8");
    const char *kept = text ? tn_draft_keep(draft, (const char *)text) : NULL;
    xmlFree(text);
    return kept;
}

tn_origin tn_mjcf_origin(const xmlNode *node) {
    const xmlNode *top = node;
    while (!top->_private) top = top->parent;
    return (tn_origin){top->_private, (int)xmlGetLineNo(node)};
}

const char *tn_mjcf_get(const xmlNode *node, const char *name) {
    const xmlAttr *attribute = xmlHasProp(node, BAD_CAST name);
    return attribute ? tn_mjcf_value(attribute) : NULL;
}
