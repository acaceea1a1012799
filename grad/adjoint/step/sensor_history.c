#include "adjoint/step/sensor_history.h"

#include "adjoint/dynamics/delay.h"

void tn_sense_recalled_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor,
                           int component) {
    const tn_model *model = bar->at->model;
    const tn_taps taps = tn_sensor_taps(bar->at, sensor);
    double slope = 0, jump = 0;
    for (int k = 0; k < taps.count; k++) {
        const int entry = tn_history_entry(&sensor->history, taps.first + k, component);
        const double sample = tn_act_of(model, bar->at->state)[entry];
        bar->state[2 * model->nv + entry] += taps.weights[k] * value_bar;
        slope += taps.slopes[k] * sample;
        if (taps.on_kink) jump += (2 * k - 1) * sample;
    }
    tn_age_vjp(bar->model_bar, slope * value_bar, jump * value_bar, &sensor->delay);
}
