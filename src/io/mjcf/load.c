/* From an MJCF file or text to a model that is ready to step. */
#include "dynamics/constants.h"
#include "io/mjcf/reader.h"
#include "model/compile.h"

typedef tn_status document_opener(const char *input, tn_draft *draft, xmlDoc **document, tn_error *err);

static tn_status build(tn_mjcf_reader *reader, tn_model **model, tn_error *err) {
    TN_TRY(tn_mjcf_read(reader));
    reader->draft.document = tn_mjcf_text(reader->document, &reader->draft);
    if (!reader->draft.document) return tn_out_of_memory(err);
    TN_TRY(tn_draft_compile(&reader->draft, model, err));
    const tn_status status = tn_model_derive(*model, err);
    if (status == TN_OK) return TN_OK;
    tn_error_prefix(err, "%s: ", tn_mjcf_origin(xmlDocGetRootElement(reader->document)).file);
    tn_model_free(*model);
    *model = NULL;
    return status;
}

static tn_status load(document_opener *open_document, const char *input, tn_model **model, tn_error *err) {
    if (model) *model = NULL;
    if (!input || !model) return tn_fail(err, TN_BAD_INPUT, "the MJCF or the place for its model is NULL");
    tn_mjcf_reader reader;
    tn_status status = tn_mjcf_reader_start(&reader, err);
    if (status == TN_OK) status = open_document(input, &reader.draft, &reader.document, err);
    if (status == TN_OK) status = build(&reader, model, err);
    tn_mjcf_reader_free(&reader);
    return status;
}

tn_status tn_model_load(const char *path, tn_model **model, tn_error *err) {
    return load(tn_mjcf_open_file, path, model, err);
}

tn_status tn_model_parse(const char *text, tn_model **model, tn_error *err) {
    return load(tn_mjcf_open_text, text, model, err);
}
