/* The loss: twice the negative log-likelihood of residuals that follow Student's t, or a Gaussian, with a
 * scale for each signal that is estimated along with the parameters. */
#ifndef TN_IDENTIFY_LOSS_H
#define TN_IDENTIFY_LOSS_H

#include "identify/estimation.h"

/* For a residual of z scales: loss'(z) / (2 z), and loss''(z) / 2. */
double tn_loss_weight(const tn_estimation *e, double z);
double tn_loss_curvature(const tn_estimation *e, double z);
/* Set shot->loss. */
void tn_loss_of_shot(const tn_estimation *e, const tn_span *span, tn_shot *shot);

#endif
