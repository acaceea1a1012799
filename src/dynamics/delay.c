#include "dynamics/delay.h"

#include <string.h>

const tn_real *tn_delay_controls(const tn_model *model, const tn_real *act, const tn_real *ctrl,
                                 double progress, tn_arena *arena) {
    tn_real *acting = tn_arena_zeros(arena, tn_real, model->nu);
    if (arena->failed) return NULL;
    if (ctrl) memcpy(acting, ctrl, (size_t)model->nu * sizeof *acting);
    TN_FOR_KEPT_CONTROLS(actuator, model) {
        const tn_history *history = &actuator->history;
        TN_FOR_LANES(lane, tn_lanes_of(actuator->delay > 0)) {
            const tn_taps taps = tn_control_taps(model, actuator, progress, lane);
            for (int c = 0; c < history->width; c++) {
                double sum = 0;
                for (int k = 0; k < taps.count; k++)
                    sum += taps.weights[k] * TN_LANE(act[tn_history_entry(history, taps.first + k, c)], lane);
                TN_LANE(acting[actuator->first_ctrl + c], lane) = sum;
            }
        }
    }
    return acting;
}

void tn_push_controls(const tn_model *model, const tn_real *act, const tn_real *ctrl, tn_real *next_act) {
    TN_FOR_KEPT_CONTROLS(actuator, model) {
        const tn_history *history = &actuator->history;
        for (int c = 0; c < history->width; c++)
            next_act[history->first + c] = ctrl ? ctrl[actuator->first_ctrl + c] : tn_splat(0);
        memcpy(next_act + history->first + history->width, act + history->first,
               (size_t)(history->samples - 1) * history->width * sizeof *act);
    }
}
