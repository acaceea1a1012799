/* What figures call a model's signals: "knee" with "angle (rad)", where a file has qpos.12. */
#ifndef TN_CLI_PLOT_LABELS_H
#define TN_CLI_PLOT_LABELS_H

#include "plot/plot.h"

/* Signals of one quantity can share an axis. */
typedef enum {
    POSITION,
    ANGLE,
    QUATERNION,
    VELOCITY,
    ANGULAR_VELOCITY,
    ACTIVATION,
    HISTORY, /* Of a delay. It repeats other curves, so it has no panel. */
    CONTROL,
    APPLIED_FORCE,
    MOCAP_POSE,
    OTHER_SIGNAL,
    QUANTITY_COUNT
} quantity;

typedef struct {
    const char *text;
    quantity measures;
} label;

/* By signal, which is also the order of a state and then the actuators' controls. */
const label *signal_labels(const tn_model *model);
/* By entry of a row of controls. */
const label *control_labels(const tn_model *model);
/* By entry of a tangent. */
const label *tangent_labels(const tn_model *model);
/* The text with its unit, as in "knee (rad)". */
const char *with_unit(label named);
/* The same for a signal's name; any other name stays as it is. */
const char *axis_label(const tn_model *model, const char *signal);

/* Fill up to QUANTITY_COUNT panels, one for each quantity in a table of signals, and return how many. A part
 * of the state that never changes, or controls that are all zero, get none, unless nothing else would. */
int add_motion_panels(panel *panels, const tn_model *model, const tn_trajectory *table);

#endif
