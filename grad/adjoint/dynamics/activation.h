/* The adjoint of activations. At the very end of a range, a value is differentiated on the inside. */
#ifndef TN_ADJOINT_DYNAMICS_ACTIVATION_H
#define TN_ADJOINT_DYNAMICS_ACTIVATION_H

#include "adjoint/model/model.h"
#include "dynamics/activation.h"

/* `range` is a field of the model. Returns value_bar. */
static inline tn_bar tn_limited_vjp(const tn_model_bar *model_bar, tn_bar result_bar, double value,
                                    bool limited, const double range[2]) {
    if (!limited || (value >= range[0] && value <= range[1])) return result_bar;
    *tn_field_bar(model_bar, &range[value > range[1]]) += result_bar;
    return (tn_bar){0};
}

/* Returns command_bar. */
tn_bar tn_activation_rate_vjp(const tn_model_bar *model_bar, tn_bar *act_bar, tn_bar rate_bar,
                              const tn_actuator *actuator, double rate);
/* Returns act_bar. */
tn_bar tn_next_activation_vjp(const tn_model_bar *model_bar, tn_bar *rate_bar, tn_bar next_bar,
                              const tn_actuator *actuator, double act, double rate);
/* The target's adjoint passes through unchanged; this adds to the gear's. */
void tn_nearest_aim_vjp(const tn_model_bar *model_bar, tn_bar target_bar, const tn_aim *aim);

#endif
