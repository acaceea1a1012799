#include "adjoint/dynamics/delay.h"

void tn_age_vjp(const tn_model_bar *model_bar, tn_bar age_bar, tn_bar jump_bar, const tn_real *delay) {
    const tn_real *h = &model_bar->model->timestep;
    *tn_field_bar(model_bar, delay) += age_bar / *h;
    *tn_field_bar(model_bar, h) -= *delay / (*h * *h) * age_bar;
    tn_flag_tie(model_bar, delay, jump_bar);
    tn_flag_tie(model_bar, h, jump_bar);
}

/* Leaves in bar->ctrl only the lanes without a delay. */
static void read_history_vjp(const tn_forces_bar *bar, const tn_actuator *actuator) {
    const tn_model *model = bar->model_bar->model;
    const tn_history *history = &actuator->history;
    const tn_real *act = bar->forces->act;
    tn_bar *acting_bar = bar->ctrl + actuator->first_ctrl, age_bar = {0}, jump_bar = {0};
    TN_FOR_LANES(lane, tn_lanes_of(actuator->delay > 0)) {
        const tn_taps taps = tn_control_taps(model, actuator, bar->forces->progress, lane);
        for (int c = 0; c < history->width; c++) {
            const tn_plain_bar value_bar = TN_BAR_LANE(acting_bar[c], lane);
            for (int k = 0; k < taps.count; k++) {
                const int entry = tn_history_entry(history, taps.first + k, c);
                const double sample = TN_LANE(act[entry], lane);
                TN_BAR_LANE(bar->act[entry], lane) += taps.weights[k] * value_bar;
                TN_BAR_LANE(age_bar, lane) += taps.slopes[k] * sample * value_bar;
                if (taps.on_kink) TN_BAR_LANE(jump_bar, lane) += (2 * k - 1) * sample * value_bar;
            }
            TN_BAR_LANE(acting_bar[c], lane) = (tn_plain_bar){0};
        }
    }
    for (int c = 0; c < history->width; c++) tn_flag_tie(bar->model_bar, &actuator->delay, acting_bar[c]);
    tn_age_vjp(bar->model_bar, age_bar, jump_bar, &actuator->delay);
}

void tn_delay_controls_vjp(const tn_forces_bar *bar) {
    const tn_model *model = bar->model_bar->model;
    TN_FOR_KEPT_CONTROLS(actuator, model) read_history_vjp(bar, actuator);
    for (int i = 0; i < model->nu; i++) bar->given_ctrl[i] += bar->ctrl[i];
}

void tn_push_controls_vjp(const tn_model *model, tn_bar *act_bar, tn_bar *ctrl_bar) {
    TN_FOR_KEPT_CONTROLS(actuator, model) {
        const int width = actuator->history.width, size = actuator->history.samples * width;
        tn_bar *own = act_bar + actuator->history.first;
        for (int c = 0; c < width; c++) ctrl_bar[actuator->first_ctrl + c] += own[c];
        for (int i = 0; i < size; i++) own[i] = i + width < size ? own[i + width] : (tn_bar){0};
    }
}
