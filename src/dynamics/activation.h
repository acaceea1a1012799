/* What an actuator's gain multiplies: its control, or an activation that follows the control. */
#ifndef TN_DYNAMICS_ACTIVATION_H
#define TN_DYNAMICS_ACTIVATION_H

#include "dynamics/lookahead.h"

static inline tn_real tn_limited(tn_real value, bool limited, const tn_real range[2]) {
    return limited ? tn_clamp(value, range[0], range[1]) : value;
}
/* How near a value is to an end of its range, as a share of that range. */
static inline tn_real tn_range_margin(tn_real value, bool limited, const tn_real range[2]) {
    if (!limited) return tn_splat(1);
    return tn_min(tn_abs(value - range[0]), tn_abs(value - range[1])) / (range[1] - range[0]);
}
static inline bool tn_clamps_ctrl(const tn_model *model, const tn_actuator *actuator) {
    return actuator->ctrl_limited && !model->disabled.clamp_ctrl;
}
static inline tn_real tn_filter_time(const tn_actuator *actuator) {
    return tn_max(actuator->time_constant, TN_SHORTEST_FILTER);
}
static inline bool tn_filters_exactly(const tn_model *model, const tn_actuator *actuator) {
    return actuator->activation == TN_ACTIVATION_FILTER_EXACT ||
           (actuator->activation == TN_ACTIVATION_FILTER && tn_stands_in_for_rk4(model));
}

/* The time for which a rate acts: h, or for an exact filter tau (1 - exp(-h / tau)). */
tn_real tn_activation_span(const tn_model *model, const tn_actuator *actuator);
/* The activation a step later, within its range. */
tn_real tn_next_activation(const tn_model *model, const tn_actuator *actuator, tn_real act, tn_real rate);

/* A servo that turns a ball, or one site about another, has a periodic length, and aims at the copy of its
 * target that is nearest to that length. */
typedef struct {
    const tn_real *gear; /* The three entries that set the period, 2 pi |gear|; NULL if there is none. */
    tn_real turns;       /* How many periods were taken off. */
    tn_real target;
} tn_aim;

/* The copy nearest to `length`, whatever the actuator's law. */
tn_aim tn_nearest_copy(const tn_model *model, const tn_actuator *actuator, tn_real target, tn_real length);
/* The same if its gain and bias make a position servo; else the target itself. */
tn_aim tn_nearest_aim(const tn_model *model, const tn_actuator *actuator, tn_real target, tn_real length);

#endif
