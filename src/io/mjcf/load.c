/* From an open MJCF document to a model that is ready to step. */
#include "dynamics/constants.h"
#include "dynamics/rotor.h"
#include "io/mjcf/entries.h"
#include "io/mjcf/integrator.h"
#include "model/compile.h"
#include "model/fields.h"
#include "model/parameters.h"

/* What cannot be derived is the fault of the joint that the message starts with, or else of the file. */
static tn_origin origin_of_fault(const tn_mjcf_reader *reader, const tn_model *model, const tn_error *err) {
    for (int j = 0; err && j < reader->draft.joints.count; j++) {
        const tn_draft_item *joint = &reader->draft.joints.items[j].item;
        tn_error start;
        tn_error_write(&start, "joint '%s' ", tn_model_name(model, TN_JOINT, joint->index));
        if (strncmp(err->message, start.message, strlen(start.message)) == 0) return joint->origin;
    }
    return tn_mjcf_origin(xmlDocGetRootElement(reader->document));
}

/* settotalmass and springdamper compute values after the checks of the compiler, and can overflow. */
static tn_status check_finite(const tn_model *model, tn_item_list list, tn_error *err) {
    for (int p = 0; p < model->parameter_count; p++) {
        const tn_parameter *parameter = &model->parameters[p];
        if (tn_fields[parameter->field].kind != (int)list.kind || isfinite(tn_parameter_value(model, p)))
            continue;
        int i = 0;
        while (tn_item_at(list, i)->index != parameter->element) i++;
        return tn_fail_at(err, tn_item_at(list, i)->origin,
                          "%s comes out as %g; a number that it depends on is too large or too small",
                          tn_model_name(model, TN_PARAMETER, p), tn_parameter_value(model, p));
    }
    return TN_OK;
}

static tn_status complete(const tn_mjcf_reader *reader, tn_model *model, tn_error *err) {
    TN_TRY(tn_mjcf_store_entries(reader, model));
    TN_TRY(check_finite(model, TN_ITEMS(TN_BODY, reader->draft.bodies), err));
    const tn_status status = tn_model_derive(model, err);
    if (status != TN_OK) {
        tn_origin_prefix(err, origin_of_fault(reader, model, err));
        return status;
    }
    TN_TRY(tn_mjcf_find_length_ranges(reader, model));
    TN_TRY(tn_mjcf_check_wrap_chains(&reader->draft, model, err));
    tn_mjcf_tune_springs(&reader->draft, model);
    TN_TRY(tn_mjcf_store_entries(reader, model)); /* They count for more than a springdamper. */
    tn_derive_rotors(model);
    return check_finite(model, TN_ITEMS(TN_JOINT, reader->draft.joints), err);
}

/* A model holds its notices, so it is made again if its entries give rise to any. */
static tn_status compile(tn_mjcf_reader *reader, tn_model **model, tn_error *err) {
    TN_TRY(tn_draft_compile(&reader->draft, model, err));
    const int notices = reader->draft.notices.count;
    TN_TRY(tn_mjcf_settle_entries(reader, *model));
    if (reader->draft.notices.count == notices) return TN_OK;
    tn_model_free(*model);
    return tn_draft_compile(&reader->draft, model, err);
}

tn_status tn_mjcf_build(tn_mjcf_reader *reader, tn_model **model, tn_error *err) {
    TN_TRY(tn_mjcf_expand(reader));
    TN_TRY(tn_mjcf_read(reader));
    reader->draft.document = tn_mjcf_text(reader->document, &reader->draft);
    if (!reader->draft.document) return tn_out_of_memory(err);
    tn_status status = compile(reader, model, err);
    if (status == TN_OK) status = complete(reader, *model, err);
    if (status == TN_OK) status = tn_mjcf_check_integrator(reader, *model, err);
    if (status == TN_OK) return TN_OK;
    tn_model_free(*model);
    *model = NULL;
    return status;
}
