/* The least and the greatest length of an actuator, found as MuJoCo's compiler finds them: by pulling it each
 * way from the reference pose until only limits, equalities and geometry hold it. */
#ifndef TN_STEP_LENGTH_RANGE_H
#define TN_STEP_LENGTH_RANGE_H

#include "model/length_search.h"
#include "model/model.h"

/* The model must be derived. */
tn_status tn_length_range_find(const tn_model *model, int actuator, const tn_length_search *search,
                               double range[2], tn_error *err);

#endif
