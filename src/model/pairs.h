/* Explicit pairs and exclusions, which are kept sorted so that collision finds them quickly. */
#ifndef TN_MODEL_PAIRS_H
#define TN_MODEL_PAIRS_H

#include "model/draft.h"

/* Find the geoms of the draft's pairs in a loose model, and sort that list. */
tn_status tn_pairs_sort(const tn_model *model, tn_draft *draft, tn_error *err);
/* Give a loose model the draft's exclusions. */
tn_status tn_exclusions_list(tn_model *model, const tn_draft *draft, tn_arena *arena, tn_error *err);

#endif
