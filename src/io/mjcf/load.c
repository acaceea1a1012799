/* From an open MJCF document to a model that is ready to step. */
#include "dynamics/constants.h"
#include "io/mjcf/reader.h"
#include "model/compile.h"

tn_status tn_mjcf_build(tn_mjcf_reader *reader, tn_model **model, tn_error *err) {
    TN_TRY(tn_mjcf_read(reader));
    reader->draft.document = tn_mjcf_text(reader->document, &reader->draft);
    if (!reader->draft.document) return tn_out_of_memory(err);
    TN_TRY(tn_draft_compile(&reader->draft, model, err));
    const tn_status status = tn_model_derive(*model, err);
    if (status == TN_OK) {
        tn_mjcf_tune_springs(&reader->draft, *model);
        return TN_OK;
    }
    tn_error_prefix(err, "%s: ", tn_mjcf_origin(xmlDocGetRootElement(reader->document)).file);
    tn_model_free(*model);
    *model = NULL;
    return status;
}
