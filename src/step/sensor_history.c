#include "step/sensor_history.h"

/* A tick this share of a step after a step's start still belongs to it, since decimal times are rounded. */
static const double TICK_SLACK = 1e-6;

/* All in steps. */
typedef struct {
    double now, first, period;
} schedule;

static bool is_periodic(const tn_model *model, const tn_sensor *sensor) {
    return sensor->history.samples > 0 && sensor->period > model->timestep;
}

static schedule schedule_of(const tn_model *model, const tn_sensor *sensor, const double *state) {
    const double first = sensor->phase == 0 ? 0 : sensor->phase + sensor->period;
    return (schedule){round(tn_act_of(model, state)[model->na - 1]), first / model->timestep,
                      sensor->period / model->timestep};
}

/* The last tick that has been taken once that step is over. Those before tick 0 are the zeros of a new
 * history. */
static double last_tick(const schedule *ticks, double step) {
    return fmax(-1, floor((step + TICK_SLACK - ticks->first) / ticks->period));
}

bool tn_sensor_is_due(const tn_model *model, const tn_sensor *sensor, const double *state) {
    if (sensor->history.samples == 0 || sensor->period == 0) return sensor->history.samples > 0;
    const schedule ticks = schedule_of(model, sensor, state);
    if (!is_periodic(model, sensor)) return ticks.now + TICK_SLACK >= ticks.first;
    return last_tick(&ticks, ticks.now) > last_tick(&ticks, ticks.now - 1);
}

bool tn_tick_is_tied(const tn_model *model, const tn_sensor *sensor, const double *state) {
    if (!is_periodic(model, sensor)) return false;
    const schedule ticks = schedule_of(model, sensor, state);
    return ticks.now > 0 &&
           ticks.first + last_tick(&ticks, ticks.now) * ticks.period > ticks.now - TICK_SLACK;
}

bool tn_sensor_recalls(const tn_model *model, const tn_sensor *sensor, const double *state) {
    return sensor->history.samples > 0 && (sensor->delay > 0 || !tn_sensor_is_due(model, sensor, state));
}

tn_taps tn_sensor_taps(const tn_sensing *at, const tn_sensor *sensor) {
    const tn_history *history = &sensor->history;
    const double age = sensor->delay / at->model->timestep;
    double *ages =
        is_periodic(at->model, sensor) ? tn_arena_array(at->arena, double, history->samples) : NULL;
    if (!ages) return tn_history_taps(history, NULL, age);
    const schedule ticks = schedule_of(at->model, sensor, at->state);
    const double newest = last_tick(&ticks, ticks.now - 1);
    for (int k = 0; k < history->samples; k++)
        ages[k] = ticks.now - ceil(ticks.first + (newest - k) * ticks.period - TICK_SLACK);
    return tn_history_taps(history, ages, age);
}

double tn_sense_recalled(const tn_sensing *at, const tn_sensor *sensor, int component) {
    const tn_taps taps = tn_sensor_taps(at, sensor);
    const double *act = tn_act_of(at->model, at->state);
    double sum = 0;
    for (int k = 0; k < taps.count; k++)
        sum += taps.weights[k] * act[tn_history_entry(&sensor->history, taps.first + k, component)];
    return sum;
}

tn_signal_set tn_due_signals(const tn_model *model, const double *state, tn_arena *arena) {
    int *indices = tn_arena_array(arena, int, tn_sensor_history_size(model)), count = 0;
    for (int s = 0; !arena->failed && s < model->sensor_count; s++) {
        const tn_sensor *sensor = &model->sensors[s];
        if (!tn_sensor_is_due(model, sensor, state)) continue;
        for (int k = 0; k < sensor->size; k++) indices[count++] = sensor->first_signal + k;
    }
    return (tn_signal_set){model, indices, count};
}

bool tn_sampling_needs_solve(const tn_model *model, const double *state) {
    for (const tn_sensor *sensor = model->sensors; sensor < model->sensors + model->sensor_count; sensor++)
        if (tn_sensor_is_due(model, sensor, state) && tn_sensor_need(sensor) >= TN_NEEDS_SOLVE) return true;
    return false;
}
