/* The laws of devices. A device's gain is its whole demand, with the partials by its length and velocity; its
 * input is 1 and its bias 0. Ranges and implicit steps then treat it as any other actuator. */
#ifndef TN_DYNAMICS_DEVICE_H
#define TN_DYNAMICS_DEVICE_H

#include "dynamics/activation.h"

typedef struct {
    /* Set efforts[index].gain and the rates of its activations, once the effort has its velocity. */
    void (*evaluate)(const tn_forces *forces, int index);
    /* Write its entries of next_act[na]: forces->act a step later, at the given rates[na]. */
    void (*advance)(const tn_forces *forces, int index, const tn_real *rates, tn_real *next_act);
    /* How near it is to a kink of its own. */
    tn_real (*margin)(const tn_forces *forces, int index);
} tn_device;

extern const tn_device tn_pid_device, tn_dc_motor_device, tn_orientation_device;

static inline const tn_device *tn_device_of(const tn_actuator *actuator) {
    if (actuator->gain_type == TN_GAIN_PID) return &tn_pid_device;
    return actuator->gain_type == TN_GAIN_DC_MOTOR ? &tn_dc_motor_device : &tn_orientation_device;
}

/* One control of a device. */
typedef struct {
    tn_real given, command; /* Before and after its range, */
    const tn_real *range;   /* which is NULL if it has none. */
} tn_device_control;

static inline tn_device_control tn_device_control_of(const tn_forces *forces, const tn_actuator *actuator,
                                                     int k) {
    tn_device_control control = {.given =
                                     forces->ctrl ? forces->ctrl[actuator->first_ctrl + k] : tn_splat(0)};
    if (!forces->kinematics->model->disabled.clamp_ctrl) control.range = tn_control_range(actuator, k);
    control.command = tn_limited(control.given, control.range != NULL, control.range);
    return control;
}

/* Whether a value lies beyond plus or minus a bound. A bound that is not above 0 is none. */
static inline tn_mask tn_exceeds(tn_real value, tn_real bound) {
    return (bound > 0) & (tn_abs(value) > bound);
}
static inline tn_real tn_bounded(tn_real value, tn_real bound) {
    return tn_select(bound > 0, tn_clamp(value, -bound, bound), value);
}
static inline tn_real tn_bound_margin(tn_real value, tn_real bound) {
    return tn_select(bound > 0, tn_abs(tn_abs(value) / bound - 1), 1);
}

#endif
