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

/* Fill in each signal's spread, and start its scale there. */
tn_status tn_noise_start(tn_estimation *e, tn_error *err);
/* Fit the scales to the windows' residuals, and update their losses. Far from the answer, a signal that
 * happens to fit must not take over: with `evenly`, none counts for more than the typical one. */
tn_status tn_noise_estimate(tn_estimation *e, bool evenly, tn_error *err);
/* How many neighbouring residuals say only as much as one independent one: the variance of their sum over
 * that of one of them, per residual, and at least 1. */
double tn_noise_redundancy(const tn_estimation *e);
/* The mean of scale / spread. */
double tn_noise_level(const tn_estimation *e);
/* Whether the residuals are as small as the solver's tolerance lets them be. */
bool tn_noise_is_nil(const tn_estimation *e);

#endif
