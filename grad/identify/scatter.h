/* How much the reduced gradient would vary between repeats of the experiment. */
#ifndef TN_IDENTIFY_SCATTER_H
#define TN_IDENTIFY_SCATTER_H

#include "identify/estimation.h"

/* Fill in scatter[count][count], such that C^-1 scatter C^-1 is the coordinates' covariance, where C is the
 * reduced curvature. */
tn_status tn_gradient_scatter(tn_estimation *e, const double *curvature, double *scatter, tn_error *err);

#endif
