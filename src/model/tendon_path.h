/* From the waypoints of a tendon to its terms, and to the dofs that can change its length. */
#ifndef TN_MODEL_TENDON_PATH_H
#define TN_MODEL_TENDON_PATH_H

#include "model/draft.h"

/* Make room in a loose model for the terms of all the draft's tendons. Sets arena->failed if memory runs out.
 */
void tn_tendon_terms_reserve(tn_model *model, const tn_draft *draft, tn_arena *arena);
/* Appends to those terms. The tendon has been copied to its place in the model. */
tn_status tn_resolve_tendon(tn_model *model, const tn_draft_tendon *given, tn_error *err);
/* Once all tendons are resolved. */
tn_status tn_tendon_dofs_list(tn_model *model, tn_arena *arena, tn_error *err);

#endif
