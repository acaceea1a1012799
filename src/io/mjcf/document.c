#include "io/mjcf/document.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "io/file.h"
#include "io/mjcf/xml.h"

typedef struct {
    dev_t device;
    ino_t inode;
} file_identity;

typedef struct {
    const char *model_path;
    TN_LIST(file_identity) seen;
    tn_xml_usage *usage;
    tn_draft *draft;
    tn_error *err;
} inclusion;

static tn_status parse_file(inclusion *state, const char *path, xmlDoc **document) {
    char *bytes;
    size_t size;
    if (!tn_draft_note_file(state->draft, path)) return tn_out_of_memory(state->err);
    TN_TRY(tn_file_read(path, &bytes, &size, state->err));
    const tn_status status = tn_xml_parse(bytes, size, path, NULL, state->usage, document, state->err);
    free(bytes);
    return status;
}

static tn_status note_seen(inclusion *state, const struct stat *file) {
    return tn_list_push(&state->seen, (file_identity){file->st_dev, file->st_ino})
               ? TN_OK
               : tn_out_of_memory(state->err);
}

/* As in MuJoCo, a file is sought beside the model, then beside the file that names it, and is read once. */
static tn_status locate_include(inclusion *state, const xmlNode *include, const char **path) {
    const tn_origin origin = tn_mjcf_origin(include);
    const char *name = tn_mjcf_get(include, "file");
    if (!name || include->properties->next || xmlFirstElementChild((xmlNode *)include))
        return tn_fail_at(state->err, origin, "<include> takes the attribute 'file' and nothing else");
    if (++state->usage->includes > TN_MAX_INCLUDES)
        return tn_past_limit_at(state->err, origin, TN_MAX_INCLUDES, "includes");
    name = tn_mjcf_path(name, state->draft);
    if (!name) return tn_out_of_memory(state->err);
    tn_arena *arena = &state->draft->arena;
    const char *first = tn_path_shortened(tn_path_beside(state->model_path, name, arena), arena);
    const char *second = tn_path_shortened(tn_path_beside(origin.file, name, arena), arena);
    if (!first || !second) return tn_out_of_memory(state->err);
    struct stat file;
    *path = stat(first, &file) == 0 ? first : second;
    if (stat(*path, &file) != 0 || !S_ISREG(file.st_mode))
        return tn_fail_at(state->err, origin, "cannot find the included file '%s'", *path);
    for (int i = 0; i < state->seen.count; i++)
        if (state->seen.items[i].device == file.st_dev && state->seen.items[i].inode == file.st_ino)
            return tn_fail_at(state->err, origin, "the include of '%s' is circular or repeated", name);
    return note_seen(state, &file);
}

/* Move the children of the included file's root to just after the <include>. */
static tn_status splice_include(inclusion *state, xmlNode *include) {
    const char *path;
    TN_TRY(locate_include(state, include, &path));
    xmlDoc *included = NULL;
    const tn_status status = parse_file(state, path, &included);
    xmlNode *root = status == TN_OK ? xmlDocGetRootElement(included) : NULL;
    tn_xml_watch watch; /* Neighbouring texts are merged. */
    tn_xml_watch_begin(&watch);
    while (root && root->last) {
        root->last->_private = (void *)path;
        xmlAddNextSibling(include, root->last);
    }
    xmlFreeDoc(included);
    return tn_xml_watch_end(&watch) ? status : tn_out_of_memory(state->err);
}

static tn_status inline_includes(inclusion *state, xmlNode *parent, int depth) {
    if (depth > TN_MAX_NESTING)
        return tn_past_limit_at(state->err, tn_mjcf_origin(parent), TN_MAX_NESTING, "levels of nesting");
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

static tn_status complete(inclusion *state, xmlDoc *document) {
    xmlNode *root = xmlDocGetRootElement(document);
    if (tn_mjcf_is(root, "robot")) return TN_OK;
    if (!tn_mjcf_is(root, "mujoco"))
        return tn_fail_at(state->err, tn_mjcf_origin(root),
                          "the root element is <%s>; MJCF's is <mujoco>, and URDF's is <robot>",
                          tn_mjcf_tag(root));
    struct stat file;
    if (stat(state->model_path, &file) == 0) TN_TRY(note_seen(state, &file));
    const tn_status status = inline_includes(state, root, 1);
    free(state->seen.items);
    return status;
}

tn_status tn_mjcf_open_file(const char *path, tn_draft *draft, xmlDoc **document, tn_error *err) {
    return tn_mjcf_open_asset(path, draft, &(tn_xml_usage){0}, document, err);
}

tn_status tn_mjcf_open_asset(const char *path, tn_draft *draft, tn_xml_usage *usage, xmlDoc **document,
                             tn_error *err) {
    inclusion state = {.model_path = path, .usage = usage, .draft = draft, .err = err};
    TN_TRY(parse_file(&state, path, document));
    return complete(&state, *document);
}

tn_status tn_mjcf_open_text(const char *text, tn_draft *draft, xmlDoc **document, tn_error *err) {
    inclusion state = {.model_path = "", .usage = &(tn_xml_usage){0}, .draft = draft, .err = err};
    TN_TRY(tn_xml_parse(text, strlen(text), "<text>", "UTF-8", state.usage, document, err));
    return complete(&state, *document);
}

const char *tn_mjcf_text(xmlDoc *document, tn_draft *draft) {
    xmlChar *text = NULL;
    int size;
    tn_xml_watch watch;
    tn_xml_watch_begin(&watch);
    xmlDocDumpMemoryEnc(document, &text, &size, "UTF-8");
    const char *kept = tn_xml_watch_end(&watch) && text ? tn_draft_keep(draft, (const char *)text) : NULL;
    xmlFree(text);
    return kept;
}

xmlNode *tn_mjcf_next_within(xmlNode *node, const xmlNode *top) {
    xmlNode *next = xmlFirstElementChild(node);
    for (; !next && node != top; node = node->parent) next = xmlNextElementSibling(node);
    return next;
}

tn_origin tn_mjcf_origin(const xmlNode *node) {
    const xmlNode *top = node;
    while (!top->_private) top = top->parent;
    return (tn_origin){top->_private, tn_xml_line(node)};
}

const char *tn_mjcf_get(const xmlNode *node, const char *name) {
    const xmlAttr *attribute = xmlHasProp(node, BAD_CAST name);
    const char *value = attribute ? tn_mjcf_value(attribute) : "";
    const size_t blanks = strcmp(name, "name") == 0 ? 0 : strspn(value, " \t\r\n");
    return value[blanks] ? value : NULL;
}

const char *tn_mjcf_path(const char *given, tn_draft *draft) {
    char *path = (char *)tn_draft_keep(draft, given);
    for (char *letter = path; letter && *letter; letter++)
        if (*letter == '\\') *letter = '/';
    return path;
}

bool tn_mjcf_put(xmlNode *node, const char *name, const char *value) {
    tn_xml_watch watch;
    tn_xml_watch_begin(&watch);
    xmlAttr *attribute = xmlSetProp(node, BAD_CAST name, BAD_CAST value);
    if (tn_xml_watch_end(&watch) && attribute) return true;
    xmlRemoveProp(attribute);
    return false;
}
