#include "io/mjcf/assets.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file.h"
#include "io/mjcf/sensed.h"

/* The path of `name` as seen from a folder. NULL, from an earlier failure, is passed on. */
static const char *joined(const char *folder, const char *name, tn_draft *draft) {
    if (!folder || !name) return NULL;
    if (*name == '/' || !*folder) return name;
    if (!*name) return folder;
    char *path = tn_arena_take(&draft->arena, strlen(folder) + strlen(name) + 2);
    if (draft->arena.failed) return NULL;
    char *end = stpcpy(path, folder);
    (void)stpcpy(end[-1] == '/' ? end : stpcpy(end, "/"), name);
    return path;
}

/* Without links and dots, if the path exists. */
static const char *resolved(const char *path, tn_draft *draft) {
    char real[PATH_MAX];
    return path && realpath(path, real) ? tn_draft_keep(draft, real) : path;
}

const char *tn_mjcf_folder_of(const char *file, tn_draft *draft) {
    return resolved(tn_path_beside(file, ".", &draft->arena), draft);
}

static const char *folder_for(const tn_mjcf_reader *reader, const xmlNode *asset, tn_draft *draft) {
    return joined(reader->draft.folder,
                  tn_mjcf_is(asset, "texture") ? reader->texture_folder : reader->mesh_folder, draft);
}

static const char *without_folder(const char *file) {
    while (strpbrk(file, "/\\")) file = strpbrk(file, "/\\") + 1;
    return file;
}

static const char *path_of(tn_mjcf_reader *reader, const xmlNode *asset, const char *file) {
    tn_draft *draft = &reader->draft;
    return tn_path_shortened(joined(folder_for(reader, asset, draft),
                                    tn_mjcf_path(reader->strip_paths ? without_folder(file) : file, draft),
                                    draft),
                             &draft->arena);
}

const char *tn_mjcf_asset_path(tn_mjcf_reader *reader, const xmlNode *asset) {
    return path_of(reader, asset, tn_mjcf_get(asset, "file"));
}

/* A pipe could wait for ever, and saving reads the file again. */
tn_status tn_mjcf_find_asset(tn_mjcf_reader *reader, const xmlNode *asset, const char **path) {
    *path = tn_mjcf_asset_path(reader, asset);
    if (!*path) return tn_out_of_memory(reader->err);
    struct stat file;
    if (stat(*path, &file) != 0) return tn_fail(reader->err, TN_BAD_INPUT, "cannot find '%s'", *path);
    return S_ISREG(file.st_mode) ? TN_OK
                                 : tn_fail(reader->err, TN_BAD_INPUT, "'%s' is not a regular file", *path);
}

const char *tn_mjcf_asset_name(const xmlNode *asset, tn_draft *draft) {
    const char *name = tn_mjcf_get(asset, "name"), *file = tn_mjcf_get(asset, "file");
    if (name || !file) return name;
    char *stem = (char *)tn_draft_keep(draft, without_folder(file));
    if (stem && strrchr(stem, '.')) *strrchr(stem, '.') = '\0';
    return stem;
}

/* As in MuJoCo, a file that is not in its folder may lie beside the included file that names it. The document
 * forgets its includes, so it is given the whole path. */
static tn_status seek_beside_include(tn_mjcf_reader *reader, xmlNode *node) {
    const char *file = tn_mjcf_get(node, "file"), *naming = tn_mjcf_origin(node).file;
    if (naming == tn_mjcf_origin(xmlDocGetRootElement(reader->document)).file) return TN_OK;
    const char *usual = tn_mjcf_asset_path(reader, node);
    const char *beside =
        joined(tn_mjcf_folder_of(naming, &reader->draft), tn_mjcf_path(file, &reader->draft), &reader->draft);
    if (!usual || !beside) return tn_out_of_memory(reader->err);
    if (access(usual, F_OK) == 0 || access(beside, F_OK) != 0) return TN_OK;
    return tn_mjcf_put(node, "file", beside) ? TN_OK : tn_out_of_memory(reader->err);
}

static tn_status locate_file(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    (void)scope;
    if (!tn_mjcf_get(node, "file")) return TN_OK;
    TN_TRY(seek_beside_include(reader, node));
    const char *path = tn_mjcf_asset_path(reader, node);
    return path && tn_draft_note_file(&reader->draft, path) ? TN_OK : tn_out_of_memory(reader->err);
}

tn_status tn_mjcf_read_assets(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_mjcf_child FILES[] = {
        {"mesh texture hfield skin", locate_file}, {"material", tn_mjcf_read_material}, {"model", NULL}, {0}};
    TN_TRY(tn_mjcf_read_children(reader, node, FILES, scope));
    TN_EACH_CHILD(child, node) {
        if (tn_mjcf_is(child, "mesh")) TN_TRY(tn_mjcf_read_mesh(reader, child, scope));
        if (tn_mjcf_is(child, "hfield")) TN_TRY(tn_mjcf_read_height_field(reader, child, scope));
    }
    return TN_OK;
}

/* The way from one absolute folder to another. */
static const char *relative(const char *from, const char *to, tn_draft *draft) {
    if (!from || !to) return NULL;
    size_t shared = 0;
    for (size_t i = 0;; i++) {
        if ((from[i] == '/' || !from[i]) && (to[i] == '/' || !to[i])) shared = i;
        if (from[i] != to[i] || !from[i]) break;
    }
    const char *path = to + shared + (to[shared] == '/');
    for (const char *rest = from + shared; *rest; rest++)
        if (rest[0] == '/' && rest[1]) path = joined("..", path, draft);
    return path && !*path ? "." : path;
}

/* The attribute after this one that names an asset's file, or the first if this is NULL. The faces of a cube
 * map are fileleft, fileup and so on. */
static xmlAttr *next_file(xmlNode *root, xmlAttr *attribute) {
    xmlNode *node = attribute ? attribute->parent : root;
    for (attribute = attribute ? attribute->next : NULL; node; attribute = attribute->next) {
        while (!attribute) {
            node = tn_mjcf_next_within(node, root);
            if (!node) return NULL;
            attribute = tn_mjcf_is(node->parent, "asset") ? node->properties : NULL;
        }
        if (strncmp((const char *)attribute->name, "file", 4) == 0 && *tn_mjcf_value(attribute)) break;
    }
    return attribute;
}

static bool uses_relative_files(xmlNode *root) {
    xmlAttr *file = next_file(root, NULL);
    while (file && *tn_mjcf_value(file) == '/') file = next_file(root, file);
    return file != NULL;
}

/* False, with the editor marked as failed, if memory runs out or did for `path`. */
static bool set_file(tn_mjcf_editor *editor, xmlAttr *file, const char *path) {
    editor->failed |= !path;
    if (path) tn_mjcf_set(editor, file->parent, (const char *)file->name, path);
    return !editor->failed;
}

void tn_mjcf_strip_paths(tn_mjcf_editor *editor) {
    xmlNode *root = tn_mjcf_root(editor);
    for (xmlAttr *file = next_file(root, NULL); file; file = next_file(root, file))
        if (!set_file(editor, file,
                      tn_draft_keep(&editor->reader.draft, without_folder(tn_mjcf_value(file)))))
            return;
    editor->reader.strip_paths = false;
    TN_EACH_CHILD(section, root) tn_mjcf_unset(section, "strippath");
}

void tn_mjcf_rebase_assets(tn_mjcf_editor *editor, const tn_mjcf_reader *parent) {
    tn_draft *draft = &editor->reader.draft;
    xmlNode *root = tn_mjcf_root(editor);
    for (xmlAttr *file = next_file(root, NULL); file; file = next_file(root, file)) {
        const char *name = tn_mjcf_asset_name(file->parent, draft),
                   *path = path_of(&editor->reader, file->parent, tn_mjcf_value(file)),
                   *home = resolved(folder_for(parent, file->parent, draft), draft);
        if (name && !tn_mjcf_get(file->parent, "name")) tn_mjcf_set(editor, file->parent, "name", name);
        if (!set_file(editor, file, home && access(home, F_OK) != 0 ? path : relative(home, path, draft)))
            return;
    }
}

static void relocate_folder(tn_mjcf_editor *editor, const char *attribute, const char *given,
                            const char *home) {
    tn_draft *draft = &editor->reader.draft;
    if (*given == '/') return;
    const char *way =
        relative(home, tn_path_shortened(joined(draft->folder, given, draft), &draft->arena), draft);
    if (way)
        tn_mjcf_set(editor, tn_mjcf_child_or_new(editor, tn_mjcf_root(editor), "compiler"), attribute, way);
    else
        editor->failed = true;
}

void tn_mjcf_relocate_assets(tn_mjcf_editor *editor) {
    const char *home = tn_mjcf_folder_of(editor->path, &editor->reader.draft);
    if ((home && strcmp(home, editor->reader.draft.folder) == 0) ||
        !uses_relative_files(tn_mjcf_root(editor)))
        return;
    relocate_folder(editor, "meshdir", editor->reader.mesh_folder, home);
    relocate_folder(editor, "texturedir", editor->reader.texture_folder, home);
}
