/* A recording's controls, and where they are known. */
#ifndef TN_IDENTIFY_CONTROLS_H
#define TN_IDENTIFY_CONTROLS_H

#include "identify/recording.h"

/* Fill in the controls and is_driven of a recording that has its instants. Refuses one that gives some, but
 * never all. */
tn_status tn_read_controls(tn_recording *recording, const tn_model *model, tn_arena *arena, tn_error *err);
/* How many rows are tied to neither neighbour by known controls. */
int tn_undriven_rows(const tn_recording *recording);
/* Refuse to fit a mocap body's pose where another recording gives it and this one does not. */
tn_status tn_check_held_poses(const tn_recording *recording, const tn_model *model, const int *parameters,
                              int count, tn_error *err);

#endif
