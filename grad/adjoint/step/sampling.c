#include "adjoint/step/sampling.h"

#include "adjoint/step/signal.h"
#include "step/sensor_history.h"

/* The count of steps is rounded, so it has no derivative. */
tn_bar *tn_shift_samples_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_sim *sim) {
    const tn_model *model = sim->model;
    tn_bar *samples_bar = tn_arena_array(&sim->arena, tn_bar, tn_sensor_history_size(model)),
           *next = samples_bar, *act_bar = state_bar + model->nv + model->nv;
    if (sim->arena.failed) return NULL;
    if (model->counts_steps) act_bar[model->na - 1] = (tn_bar){0};
    for (const tn_sensor *sensor = model->sensors; sensor < model->sensors + model->sensor_count; sensor++) {
        if (!tn_sensor_is_due(model, sensor, sim->step.qpos)) continue;
        const bool is_tied = tn_tick_is_tied(model, sensor, sim->step.qpos);
        const int size = sensor->history.samples * sensor->size;
        tn_bar *own = act_bar + sensor->history.first;
        for (int k = 0; k < sensor->size; k++) {
            if (is_tied) tn_flag_tie(model_bar, &model->timestep, own[k]);
            *next++ = own[k];
        }
        for (int i = 0; i < size; i++) own[i] = i + sensor->size < size ? own[i + sensor->size] : (tn_bar){0};
    }
    return samples_bar;
}

bool tn_samples_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                    const tn_bar *samples_bar, tn_sim *sim) {
    const tn_step_data *step = &sim->step;
    const tn_signal_set due = tn_due_signals(sim->model, step->qpos, &sim->arena);
    if (sim->arena.failed || tn_bars_are_zero(samples_bar, due.count)) return !sim->arena.failed;
    tn_sensing at;
    return tn_sensing_open_samples(&at, sim, &due, step, step->qpos, step->ctrl, NULL) == TN_OK &&
           tn_sensing_vjp(model_bar, state_bar, ctrl_bar, samples_bar, &at, &due, NULL) == TN_OK;
}
