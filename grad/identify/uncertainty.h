/* What a fit does not know. */
#ifndef TN_IDENTIFY_UNCERTAINTY_H
#define TN_IDENTIFY_UNCERTAINTY_H

#include "identify/result.h"

/* Set the standard errors and correlations, and warn of what the windows cannot fix. */
tn_status tn_result_add_uncertainty(tn_fit_result *result, tn_estimation *e, tn_error *err);

#endif
