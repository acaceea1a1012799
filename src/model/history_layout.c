#include "model/history_layout.h"

static tn_status append(tn_model *model, tn_history *history, int width, double delay, tn_error *err) {
    if (history->samples < 0)
        return tn_fail(err, TN_BAD_INPUT, "nsample is %d; give 0 or more", history->samples);
    if (delay < 0)
        return tn_fail(err, TN_BAD_INPUT, "delay is %g; give a number that is not negative", delay);
    if (delay > 0 && history->samples == 0)
        return tn_fail(err, TN_BAD_INPUT, "a delay needs a history; give nsample=\"%.0f\" or more",
                       fmax(1, ceil(delay / model->timestep - TN_AGE_SLACK)));
    if ((double)history->samples * width + model->history_size > TN_MAX_HISTORY)
        return tn_past_limit(err, TN_MAX_HISTORY, "numbers in all histories");
    history->width = width;
    history->first = model->na;
    model->na += history->samples * width;
    model->history_size += history->samples * width;
    return TN_OK;
}

tn_status tn_histories_lay_out(tn_model *model, const tn_draft *draft, tn_error *err) {
    for (int a = 0; a < draft->actuators.count; a++) {
        tn_actuator *actuator = &model->actuators[a];
        TN_TRY(tn_draft_blame(append(model, &actuator->history, actuator->ctrl_count, actuator->delay, err),
                              &draft->actuators.items[a].item, TN_ACTUATOR, err));
    }
    model->ctrl_history_size = model->history_size;
    for (int s = 0; s < draft->sensors.count; s++) {
        tn_sensor *sensor = &model->sensors[s];
        TN_TRY(tn_draft_blame(append(model, &sensor->history, sensor->size, sensor->delay, err),
                              &draft->sensors.items[s].item, TN_SENSOR, err));
        model->counts_steps |= sensor->history.samples > 0 && sensor->period > 0;
    }
    model->na += model->counts_steps;
    model->history_size += model->counts_steps;
    return TN_OK;
}
