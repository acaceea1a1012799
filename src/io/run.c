/* A run's clock, and its controls from a schedule. */
#include "io/run.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "io/trajectory.h"
#include "model/inputs.h"

/* A whole number, unless the time step has changed during the run. */
static double steps_in(const tn_model *model, double time) {
    const double steps = time / model->timestep;
    return fabs(steps - round(steps)) < 1e-6 ? round(steps) : steps;
}

tn_status tn_run_check(const tn_run *run, tn_error *err) {
    TN_TRY(tn_check_struct(run, "run", err));
    if (isfinite(run->time) && run->schedule_start >= 0 && run->schedule_start <= run->time) return TN_OK;
    return tn_fail(err, TN_BAD_INPUT,
                   "the run's time is %g and its schedule starts at %g; give 0 <= start <= time", run->time,
                   run->schedule_start);
}

double tn_run_time(const tn_model *model, const tn_run *run, int steps) {
    if (!model || tn_run_check(run, NULL) != TN_OK) return NAN;
    return (steps_in(model, run->time) + steps) * model->timestep;
}

tn_status tn_run_controls(const tn_model *model, const tn_run *run, int steps, double *controls,
                          tn_error *err) {
    TN_TRY(tn_run_check(run, err));
    TN_TRY(tn_controls_check(model, steps, controls, err));
    const size_t count = (size_t)tn_control_count(model);
    for (int step = 0; count > 0 && step < steps; step++) {
        double *row = controls + step * count;
        if (run->ctrl)
            tn_stop_mocap_bodies(model, memmove(row, run->ctrl, count * sizeof *row));
        else
            tn_controls_at_rest(model, row);
    }
    if (!run->schedule) return TN_OK;
    return tn_trajectory_controls_from(model, run->schedule, steps_in(model, run->time - run->schedule_start),
                                       steps, controls, err);
}

tn_status tn_run_checksum(const tn_model *model, const tn_run *run, uint64_t *checksum, tn_error *err) {
    const tn_trajectory *schedule = run->schedule;
    const double last_step = steps_in(model, run->time - run->schedule_start) - 1;
    int *signals = NULL;
    const tn_status status = tn_trajectory_bind_new(model, schedule, &signals, err);
    *checksum = 0;
    for (int row = 0; status == TN_OK && tn_row_is_due(model, schedule, row, last_step); row++) {
        for (int column = 0; column < schedule->columns; column++) {
            const tn_signal *signal = &model->signals[signals[column]];
            const double cell[] = {schedule->times[row],
                                   signal->type == TN_SIGNAL_INPUT ? -1 - signal->index : signal->index,
                                   tn_trajectory_cell(schedule, row, column)};
            if (!tn_signal_is_given(signal) || isnan(cell[2])) continue;
            unsigned char bytes[sizeof cell];
            memcpy(bytes, cell, sizeof cell);
            uint64_t hash = TN_EMPTY_HASH;
            for (size_t i = 0; i < sizeof bytes; i++) hash = tn_hash_add(hash, bytes[i]);
            *checksum += hash;
        }
    }
    free(signals);
    return status;
}
