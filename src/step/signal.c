#include "step/signal.h"

bool tn_signals_read(const tn_signal_set *signals, const double *state, const double *ctrl, double *values,
                     tn_arena *scratch) {
    const tn_arena_mark mark = scratch->top;
    tn_kinematics kinematics = {0};
    for (int i = 0; i < signals->count; i++) {
        const tn_signal *signal = &signals->model->signals[signals->indices[i]];
        if (!tn_signal_needs_kinematics(signal)) {
            values[i] = signal->type == TN_SIGNAL_STATE ? state[signal->index]
                        : ctrl                          ? ctrl[signal->index]
                                                        : 0;
            continue;
        }
        if (!kinematics.bodies && !tn_kinematics_compute(&kinematics, signals->model, state, scratch))
            return false;
        values[i] = tn_component(kinematics.bodies[signal->index].pos, signal->component);
    }
    tn_arena_release(scratch, mark);
    return true;
}
