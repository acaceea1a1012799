/* Signs that the model does not describe the recordings. */
#ifndef TN_IDENTIFY_MISFIT_H
#define TN_IDENTIFY_MISFIT_H

#include "identify/result.h"

void tn_warn_of_misfit(tn_fit_result *result, const tn_estimation *e);

#endif
