/* Giving the histories their places in the state. */
#ifndef TN_MODEL_HISTORY_LAYOUT_H
#define TN_MODEL_HISTORY_LAYOUT_H

#include "model/draft.h"

/* Append the histories to the activations: first the controls', then the sensors', then the count of steps.
 */
tn_status tn_histories_lay_out(tn_model *model, const tn_draft *draft, tn_error *err);

#endif
