/* How much the reduced gradient would vary between repeats of the experiment. */
#ifndef TN_IDENTIFY_SCATTER_H
#define TN_IDENTIFY_SCATTER_H

#include "identify/estimation.h"

/* With this many windows, their disagreement measures it without assumptions. */
enum { TN_MANY_WINDOWS = 30 };

/* Add the sum over windows of g g' to scatter[count][count]. Their starts must be eliminated. gradient[count]
 * is room to work in. */
void tn_add_window_scatter(const tn_estimation *e, double *scatter, double *gradient);
/* Fill it in, such that C^-1 scatter C^-1 is the coordinates' covariance, where C is the reduced curvature.
 */
tn_status tn_gradient_scatter(tn_estimation *e, double *scatter, tn_error *err);

#endif
