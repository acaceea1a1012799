/* What the optimiser is compared with. */
#ifndef PLANS_RIVALS_H
#define PLANS_RIVALS_H

#include <stdbool.h>
#include <tenon/tenon.h>

/* While this is set, tn_optimize takes its Jacobians by forward differences. */
extern bool use_differences;

/* Improve a plan by smooth random changes, until the request's on_progress asks to stop. The controls are
 * taken to matter on a scale of 1. */
void search_randomly(const tn_model *model, const tn_plan_request *request);

#endif
