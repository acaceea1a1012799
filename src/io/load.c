/* From a file or text to a model. The root element tells MJCF from URDF. */
#include "io/load.h"

#include "base/error.h"
#include "io/urdf/urdf.h"

typedef tn_status document_opener(const char *input, tn_draft *draft, xmlDoc **document, tn_error *err);

/* With `options`, the document must be URDF. */
static tn_status build(tn_mjcf_editor *editor, const tn_urdf_options *options, tn_model **model,
                       tn_error *err) {
    const xmlNode *root = tn_mjcf_root(editor);
    if (tn_mjcf_is(root, "robot"))
        return tn_urdf_build(editor, options ? options : &(tn_urdf_options){0}, model, err);
    if (!options) return tn_mjcf_build(&editor->reader, model, err);
    return tn_fail_at(err, tn_mjcf_origin(root), "this is MJCF, and the options are for URDF");
}

static tn_status load(document_opener *open_document, const char *input, const tn_urdf_options *options,
                      tn_model **model, tn_error *err) {
    if (model) *model = NULL;
    if (!input || !model) return tn_fail(err, TN_BAD_INPUT, "the input or the place for its model is NULL");
    tn_mjcf_editor editor = {0};
    tn_status status = tn_mjcf_reader_start(&editor.reader, err);
    if (status == TN_OK) status = open_document(input, &editor.reader.draft, &editor.reader.document, err);
    if (status == TN_OK) status = build(&editor, options, model, err);
    tn_mjcf_reader_free(&editor.reader);
    return status;
}

tn_status tn_model_load(const char *path, tn_model **model, tn_error *err) {
    return load(tn_mjcf_open_file, path, NULL, model, err);
}

static tn_status open_unfused(const char *path, tn_draft *draft, xmlDoc **document, tn_error *err) {
    TN_TRY(tn_mjcf_open_file(path, draft, document, err));
    for (xmlNode *node = xmlFirstElementChild(xmlDocGetRootElement(*document)); node;
         node = xmlNextElementSibling(node))
        if (tn_mjcf_is(node, "compiler")) tn_mjcf_unset(node, "fusestatic");
    return TN_OK;
}

tn_status tn_model_load_unfused(const char *path, tn_model **model, tn_error *err) {
    return load(open_unfused, path, NULL, model, err);
}

tn_status tn_model_parse(const char *text, tn_model **model, tn_error *err) {
    return load(tn_mjcf_open_text, text, NULL, model, err);
}

tn_status tn_model_load_urdf(const char *path, const tn_urdf_options *options, tn_model **model,
                             tn_error *err) {
    if (model) *model = NULL;
    if (options) TN_TRY(tn_check_struct(options, "options", err));
    return load(tn_mjcf_open_file, path, options ? options : &(tn_urdf_options){0}, model, err);
}
