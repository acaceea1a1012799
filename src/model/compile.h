/* From a draft to a model. */
#ifndef TN_MODEL_COMPILE_H
#define TN_MODEL_COMPILE_H

#include "model/draft.h"

/* Check a draft and lay it out. The model's derived fields are left for tn_model_derive. */
tn_status tn_draft_compile(tn_draft *draft, tn_model **model, tn_error *err);

#endif
