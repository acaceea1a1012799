/* Completing the elements that refer to others by name. Each function finds those others in a loose model,
 * checks that they suit, and fills in the element, which has been copied to its place there. */
#ifndef TN_MODEL_RESOLVE_H
#define TN_MODEL_RESOLVE_H

#include "model/draft.h"

/* A hinge or a slide. */
tn_status tn_find_scalar_joint(const tn_model *model, const char *name, int *joint, tn_error *err);
tn_status tn_resolve_equality(tn_model *model, const tn_draft_equality *given, tn_error *err);
tn_status tn_resolve_actuator(tn_model *model, const tn_draft_actuator *given, tn_error *err);
/* Once all actuators are resolved: complete each orientation servo. False if memory runs out. */
bool tn_add_further_axes(tn_model *model, tn_arena *arena);
tn_status tn_resolve_sensor(tn_model *model, const tn_draft_sensor *given, tn_error *err);

#endif
