#include "step/sampling.h"

#include <string.h>

#include "base/error.h"
#include "step/sensor_history.h"
#include "step/stage.h"

static void push(const tn_sensing *at, const tn_sensor *sensor, double *next_act) {
    double *samples = next_act + sensor->history.first;
    memmove(samples + sensor->size, samples,
            (size_t)(sensor->history.samples - 1) * sensor->size * sizeof *samples);
    for (int k = 0; k < sensor->size; k++) samples[k] = tn_sense_bounded(at, sensor, k) + 0.0;
}

tn_status tn_sample_sensors(tn_sim *sim, const tn_step_data *solved, const double *state, const double *ctrl,
                            double *next_state, tn_error *err) {
    const tn_model *model = sim->model;
    const int size = tn_sensor_history_size(model), first = tn_state_size(model) - size;
    const tn_arena_mark mark = sim->arena.top;
    const tn_signal_set due = tn_due_signals(model, state, &sim->arena);
    if (sim->arena.failed) return tn_out_of_memory(err);
    tn_sensing at;
    TN_TRY(tn_sensing_open_samples(&at, sim, &due, solved, state, ctrl, err));
    for (int i = first; i < first + size; i++) next_state[i] = state[i] + 0.0;
    double *next_act = next_state + model->nq + model->nv;
    for (int i = 0; i < due.count; i++) {
        const tn_signal *signal = &model->signals[due.indices[i]];
        if (signal->component == 0) push(&at, &model->sensors[signal->index], next_act);
    }
    if (model->counts_steps) next_act[model->na - 1] = round(next_act[model->na - 1]) + 1;
    if (sim->arena.failed) return tn_out_of_memory(err);
    tn_arena_release(&sim->arena, mark);
    return tn_check_bounded(model, next_state + first, first, size, err);
}
