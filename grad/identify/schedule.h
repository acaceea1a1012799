/* Multiple shooting: short windows, whose loss has few local minima, lengthen as the fit settles. */
#ifndef TN_IDENTIFY_SCHEDULE_H
#define TN_IDENTIFY_SCHEDULE_H

#include "identify/descent.h"

/* Fit the parameters, leaving the last windows in place. */
tn_status tn_schedule_fit(tn_estimation *e, tn_descent_end *end, tn_error *err);
/* Lay one window over each held-out stretch, with a start that is fitted to its first rows alone. */
tn_status tn_schedule_held_out(tn_estimation *e, tn_error *err);

#endif
