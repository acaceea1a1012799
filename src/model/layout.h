/* The order of a model's bodies, joints, geoms and sites, and the indices that tie them together. */
#ifndef TN_MODEL_LAYOUT_H
#define TN_MODEL_LAYOUT_H

#include "model/draft.h"

/* Number a draft's bodies depth first, and its joints, geoms and sites by body; siblings keep their order.
 * Then copy them to a loose model, with its dofs and trees. False if memory runs out. */
bool tn_lay_out(tn_model *model, tn_draft *draft, tn_arena *arena);

#endif
