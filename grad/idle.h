/* Why a rollout does not depend on a parameter. */
#ifndef TN_IDLE_H
#define TN_IDLE_H

#include "step/step.h"

/* What one geom's contacts have been like. Starts zeroed. */
typedef struct {
    int condim;           /* The largest among its contacts. */
    int partner;          /* A geom that it touched, plus 1. */
    int unpaired_partner; /* One that it touched outside any explicit pair, plus 1. */
    bool had_say, gave_friction[3], gave_restitution;
} tn_geom_history;

/* Note the contacts that carried force in a solved step, in history[geom_count]. */
void tn_history_add(tn_geom_history *history, const tn_step_data *step);
bool tn_is_surface_parameter(const tn_model *model, int parameter);
/* Write the cause, as a clause, if it is one that the model and the history show. */
bool tn_explain_idle(const tn_model *model, const tn_geom_history *history, int parameter, tn_error *cause);

#endif
