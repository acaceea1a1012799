#include "adjoint/dynamics/feedback.h"

#include "adjoint/dynamics/lookahead.h"
#include "dynamics/actuation.h"

/* share = (high - low) / |excess|,  excess = 2 shared - low - high */
static void share_vjp(const tn_forces_bar *bar, int index, tn_bar share_bar, tn_real share) {
    const tn_real *range = bar->model_bar->model->actuators[index].force_range;
    const tn_real excess = 2 * bar->forces->efforts[index].shared - range[0] - range[1];
    const tn_mask held = (share > 0) & (share < 1);
    if (!tn_any(held)) return;
    const tn_bar width_bar = tn_bar_where(held, share_bar / tn_abs(excess)),
                 excess_bar = tn_bar_where(held, -share / excess * share_bar);
    tn_bar *range_bar = tn_field_bar(bar->model_bar, range);
    range_bar[0] -= excess_bar + width_bar;
    range_bar[1] -= excess_bar - width_bar;
    bar->efforts[index].shared += 2 * excess_bar;
}

/* For minus the demand's partial by the length (0) or the velocity (1). Where the step drops a rate below 0,
 * a rate of exactly 0 is a tie of the affine coefficients that give it, and they are differentiated from
 * above. */
static void partial_vjp(const tn_forces_bar *bar, int index, int by, tn_bar rate_bar, tn_mask tied) {
    const tn_actuator *actuator = &bar->model_bar->model->actuators[index];
    const tn_effort *effort = &bar->forces->efforts[index];
    tn_bar bias_bar = rate_bar, gain_bar = effort->input * rate_bar;
    if (tn_any(tied) && actuator->bias_type == TN_BIAS_AFFINE && actuator->servo == TN_SERVO_NONE) {
        tn_flag_tie(bar->model_bar, &actuator->given_bias[1 + by], tn_bar_where(tied, bias_bar));
        bias_bar = tn_bar_where(tn_not(tied), bias_bar);
    }
    if (tn_any(tied) && actuator->gain_type == TN_GAIN_AFFINE) {
        tn_flag_tie(bar->model_bar, &actuator->gain[1 + by], tn_bar_where(tied, gain_bar));
        gain_bar = tn_bar_where(tn_not(tied & (effort->input > 0)), gain_bar);
    }
    bar->efforts[index].bias.partials[by] -= bias_bar;
    bar->efforts[index].gain.partials[by] -= gain_bar;
    bar->efforts[index].input -= effort->gain.partials[by] * rate_bar;
}

static void losses_vjp(const tn_forces_bar *bar, int index, int by, tn_bar rate_bar) {
    if (tn_has_losses(&bar->model_bar->model->actuators[index]))
        bar->losses[index].partials[by] -= tn_bar_where(tn_losses_answer(bar->forces, index), rate_bar);
}

void tn_actuator_damping_vjp(const tn_forces_bar *bar, int index, tn_bar damping_bar) {
    const tn_model *model = bar->model_bar->model;
    const tn_real rate = tn_demand_damping(bar->forces, index), share = tn_feedback_share(bar->forces, index);
    losses_vjp(bar, index, 1, damping_bar);
    if (tn_law_of(model)->conserving) damping_bar = tn_bar_where(rate >= 0, damping_bar);
    partial_vjp(bar, index, 1, share * damping_bar, tn_mask_if(tn_damps_in_solve(model)) & (rate == 0));
    if (tn_servos_look_ahead(model)) tn_servo_spring_damping_vjp(bar, index, share * damping_bar);
    share_vjp(bar, index, rate * damping_bar, share);
}

void tn_actuator_stiffness_vjp(const tn_forces_bar *bar, int index, tn_bar stiffness_bar) {
    const tn_real rate = tn_servo_stiffness(bar->forces, index),
                  share = tn_feedback_share(bar->forces, index);
    losses_vjp(bar, index, 0, stiffness_bar);
    partial_vjp(bar, index, 0, share * stiffness_bar, rate == 0);
    share_vjp(bar, index, rate * stiffness_bar, share);
}
