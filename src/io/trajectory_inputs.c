#include "io/trajectory_inputs.h"

#include <stdlib.h>
#include <tenon/inputs.h>

#include "base/error.h"
#include "model/law.h"

static bool has_column(const int *signals, int columns, int signal) {
    while (columns > 0 && signals[columns - 1] != signal) columns--;
    return columns > 0;
}

tn_status tn_check_pose_columns(const tn_model *model, const int *signals, int columns, tn_error *err) {
    for (int column = 0; column < columns; column++) {
        const tn_input *input = tn_signal_input(model, signals[column]);
        const int part = input ? tn_quat_part(input) : -1;
        /* The signals of inputs lie in the same order as the inputs. */
        for (int other = signals[column] - part; part >= 0 && other < signals[column] - part + 4; other++)
            if (!has_column(signals, columns, other))
                return tn_fail(
                    err, TN_BAD_INPUT,
                    "there is a column %s, but no %s; give all four parts of a quaternion, or none",
                    model->text + input->name, tn_model_name(model, TN_SIGNAL, other));
    }
    return TN_OK;
}

tn_status tn_check_pose_row(const tn_model *model, const tn_trajectory *trajectory, const int *signals,
                            int row, double *values, tn_error *err) {
    for (int column = 0; column < trajectory->columns; column++)
        if (tn_signal_input(model, signals[column]))
            values[model->signals[signals[column]].index] = tn_trajectory_cell(trajectory, row, column);
    for (int column = 0; column < trajectory->columns; column++) {
        const tn_input *first = tn_signal_input(model, signals[column]);
        if (!first || tn_quat_part(first) != 0) continue;
        const double *quat = values + (first - model->inputs);
        int empty = 0;
        for (int k = 0; k < 4; k++) empty += isnan(quat[k]) != 0;
        if (empty == 0) TN_TRY(tn_check_pose_quat(model, first, quat, err));
        if (empty > 0 && empty < 4)
            return tn_fail(err, TN_BAD_INPUT,
                           "the quaternion in %s to qz has only %d of its parts; give all four, or none",
                           model->text + first->name, 4 - empty);
    }
    return TN_OK;
}

/* Take the inputs of the columns that have values, or those `offset` places after them. */
static void take_columns(tn_model *model, const tn_trajectory *trajectory, const int *signals, int offset) {
    for (int column = 0; column < trajectory->columns; column++) {
        const tn_input *input = tn_signal_input(model, signals[column]);
        if (!input || tn_trajectory_first_row(trajectory, &column, 1) < 0) continue;
        if (offset == 0 || (input->kind == TN_INPUT_POSE && !tn_is_next_pose(input)))
            tn_take_input(model, input + offset);
    }
}

tn_status tn_model_add_trajectory_inputs(tn_model *model, const tn_trajectory *trajectory, tn_error *err) {
    int *signals = NULL;
    const tn_status status = tn_trajectory_bind_new(model, trajectory, &signals, err);
    if (status == TN_OK) take_columns(model, trajectory, signals, 0);
    if (status == TN_OK && tn_law_of(model)->mocap_velocity)
        take_columns(model, trajectory, signals, TN_POSE_SIZE);
    free(signals);
    return status;
}
