/* Checking a trajectory against a model, and taking controls from it. */
#include "io/trajectory.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/limits.h"
#include "io/trajectory_inputs.h"
#include "io/trajectory_names.h"
#include "model/state.h"

bool tn_row_has_values(const tn_trajectory *trajectory, int row, const int *columns, int count) {
    for (int i = 0; i < count; i++)
        if (isnan(tn_trajectory_cell(trajectory, row, columns[i]))) return false;
    return true;
}

int tn_trajectory_first_row(const tn_trajectory *trajectory, const int *columns, int count) {
    for (int row = 0; row < trajectory->rows; row++)
        if (tn_row_has_values(trajectory, row, columns, count)) return row;
    return -1;
}

bool tn_row_is_due(const tn_model *model, const tn_trajectory *trajectory, int row, double step) {
    return row < trajectory->rows &&
           trajectory->times[row] - trajectory->times[0] <= (step + TN_TIME_SLACK) * model->timestep;
}

static void copy_row_to_state(const tn_model *model, const tn_trajectory *trajectory, const int *signals,
                              int row, double *state) {
    for (int column = 0; column < trajectory->columns; column++) {
        const tn_signal *signal = &model->signals[signals[column]];
        const double value = tn_trajectory_cell(trajectory, row, column);
        if (signal->type == TN_SIGNAL_STATE && !isnan(value)) state[signal->index] = value;
    }
}

tn_status tn_trajectory_check_shape(const tn_trajectory *trajectory, tn_error *err) {
    TN_TRY(tn_check_struct(trajectory, "trajectory", err));
    const int rows = trajectory->rows, columns = trajectory->columns;
    if (rows < 0 || columns < 0)
        return tn_fail(err, TN_BAD_INPUT, "a trajectory cannot have %d rows and %d columns", rows, columns);
    if ((rows > 0 && !trajectory->times) || (columns > 0 && !trajectory->names) ||
        (rows > 0 && columns > 0 && !trajectory->values))
        return tn_fail(err, TN_BAD_INPUT, "the trajectory's names, times or values are NULL");
    for (int column = 0; column < columns; column++)
        if (!trajectory->names[column])
            return tn_fail(err, TN_BAD_INPUT, "trajectory.names[%d] is NULL", column);
    return TN_OK;
}

/* Judge the row as a state, with harmless values wherever it is silent. */
static tn_status check_quaternions(const tn_model *model, const tn_trajectory *trajectory, const int *signals,
                                   int row, double *state, tn_error *err) {
    for (int i = 0; i < tn_state_size(model); i++) state[i] = NAN;
    copy_row_to_state(model, trajectory, signals, row, state);
    for (int j = 0; j < model->joint_count; j++) {
        const tn_joint *joint = &model->joints[j];
        if (!tn_joint_has_quaternion(joint->type)) continue;
        double *quat = state + joint->first_qpos + tn_joint_scalar_count(joint->type);
        if (isnan(tn_quat_norm(tn_quat_load(quat)))) tn_quat_store(quat, tn_quat_identity());
    }
    for (int i = 0; i < tn_state_size(model); i++)
        if (isnan(state[i])) state[i] = 0;
    return tn_state_check(model, state, NULL, err);
}

static tn_status check_numbers(const tn_trajectory *trajectory, int row, tn_error *err) {
    const double time = trajectory->times[row];
    if (!isfinite(time)) return tn_fail(err, TN_BAD_INPUT, "the time is missing or not finite");
    if (row > 0 && time <= trajectory->times[row - 1])
        return tn_fail(err, TN_BAD_INPUT, "time %s: %.15g follows %.15g; times must increase",
                       time < trajectory->times[row - 1] ? "runs backwards" : "stands still", time,
                       trajectory->times[row - 1]);
    for (int column = 0; column < trajectory->columns; column++)
        if (isinf(tn_trajectory_cell(trajectory, row, column)))
            return tn_fail(err, TN_BAD_INPUT, "%s is infinite", trajectory->names[column]);
    return TN_OK;
}

tn_status tn_trajectory_check_rows(const tn_model *model, const tn_trajectory *trajectory, const int *signals,
                                   int *bad_row, tn_error *err) {
    *bad_row = -1;
    if (trajectory->rows == 0) return tn_fail(err, TN_BAD_INPUT, "there are no rows of data");
    double *state = calloc((size_t)tn_state_size(model) + model->input_count + 1, sizeof *state);
    if (!state) return tn_out_of_memory(err);
    tn_status status = TN_OK;
    for (int row = 0; row < trajectory->rows && status == TN_OK; row++) {
        status = check_numbers(trajectory, row, err);
        if (status == TN_OK) status = check_quaternions(model, trajectory, signals, row, state, err);
        if (status == TN_OK && model->mocap_count > 0)
            status = tn_check_pose_row(model, trajectory, signals, row, state + tn_state_size(model), err);
        if (status != TN_OK) *bad_row = row;
    }
    free(state);
    return status;
}

tn_status tn_trajectory_bind(const tn_model *model, const tn_trajectory *trajectory, int *signals,
                             tn_error *err) {
    TN_TRY(tn_trajectory_check_shape(trajectory, err));
    tn_status status = TN_OK;
    int bad_row = -1;
    tn_column_binder binder = {.model = model};
    for (int column = 0; column < trajectory->columns && status == TN_OK; column++)
        status = tn_column_bind(&binder, trajectory->names[column], &signals[column], err);
    tn_column_binder_free(&binder);
    if (status == TN_OK) status = tn_check_pose_columns(model, signals, trajectory->columns, err);
    if (status == TN_OK) status = tn_trajectory_check_rows(model, trajectory, signals, &bad_row, err);
    if (bad_row >= 0) tn_error_prefix(err, "row %d: ", bad_row);
    if (status != TN_OK) tn_error_prefix(err, "%s: ", tn_trajectory_source(trajectory));
    return status;
}

tn_status tn_trajectory_bind_new(const tn_model *model, const tn_trajectory *trajectory, int **signals,
                                 tn_error *err) {
    if (!model) return tn_fail(err, TN_BAD_INPUT, "the model is NULL");
    TN_TRY(tn_trajectory_check_shape(trajectory, err));
    *signals = calloc((size_t)trajectory->columns + 1, sizeof **signals);
    return *signals ? tn_trajectory_bind(model, trajectory, *signals, err) : tn_out_of_memory(err);
}

/* Write one column to control[step * nu], unless it has no value at all. */
static void hold_column(const tn_model *model, const tn_trajectory *trajectory, int column, double first_step,
                        int steps, double *control) {
    int row = tn_trajectory_first_row(trajectory, &column, 1);
    if (row < 0) return;
    double held = tn_trajectory_cell(trajectory, row, column);
    for (int step = 0; step < steps; step++) {
        for (; tn_row_is_due(model, trajectory, row, first_step + step); row++)
            if (tn_row_has_values(trajectory, row, &column, 1))
                held = tn_trajectory_cell(trajectory, row, column);
        control[(size_t)step * (size_t)tn_control_count(model)] = held;
    }
}

tn_status tn_controls_check(const tn_model *model, int steps, const double *controls, tn_error *err) {
    if (!model) return tn_fail(err, TN_BAD_INPUT, "the model is NULL");
    if (steps < 0) return tn_fail(err, TN_BAD_INPUT, "steps is %d; give 0 or more", steps);
    if (steps > TN_MAX_STEPS) return tn_past_limit(err, TN_MAX_STEPS, "steps");
    if (tn_control_count(model) > 0 && steps > 0 && !controls)
        return tn_fail(err, TN_BAD_INPUT, "controls is NULL");
    return TN_OK;
}

static tn_status check_taken(const tn_model *model, const tn_trajectory *trajectory, const int *signals,
                             tn_error *err) {
    for (int column = 0; column < trajectory->columns; column++) {
        const tn_input *input = tn_signal_input(model, signals[column]);
        if (input && input->column < 0 && tn_trajectory_first_row(trajectory, &column, 1) >= 0)
            return tn_fail(err, TN_BAD_INPUT,
                           "%s: the model does not take the input %s; call tn_model_add_trajectory_inputs "
                           "before counting the controls",
                           tn_trajectory_source(trajectory), model->text + input->name);
    }
    return TN_OK;
}

/* A mocap body ends each step in the pose of the next, unless a column of its own says otherwise. */
static void hold_columns(const tn_model *model, const tn_trajectory *trajectory, const int *signals,
                         double first_step, int steps, double *controls) {
    for (int column = 0; column < trajectory->columns; column++) {
        const tn_input *input = tn_signal_input(model, signals[column]);
        if (input && input->kind == TN_INPUT_POSE && !tn_is_next_pose(input) &&
            input[TN_POSE_SIZE].column >= 0)
            tn_follow_pose(model, trajectory, signals, column, first_step + 1, steps,
                           controls + input[TN_POSE_SIZE].column);
    }
    for (int column = 0; column < trajectory->columns; column++) {
        const int place = tn_signal_column(model, &model->signals[signals[column]]);
        const tn_input *input = tn_signal_input(model, signals[column]);
        if (place >= 0 && input && input->kind == TN_INPUT_POSE)
            tn_follow_pose(model, trajectory, signals, column, first_step, steps, controls + place);
        else if (place >= 0)
            hold_column(model, trajectory, column, first_step, steps, controls + place);
    }
}

tn_status tn_trajectory_controls_from(const tn_model *model, const tn_trajectory *trajectory,
                                      double first_step, int steps, double *controls, tn_error *err) {
    int *signals = NULL;
    tn_status status = tn_trajectory_bind_new(model, trajectory, &signals, err);
    if (status == TN_OK) status = check_taken(model, trajectory, signals, err);
    if (status == TN_OK && steps > 0) hold_columns(model, trajectory, signals, first_step, steps, controls);
    free(signals);
    return status;
}

tn_status tn_trajectory_controls(const tn_model *model, const tn_trajectory *trajectory, int steps,
                                 double *controls, tn_error *err) {
    TN_TRY(tn_controls_check(model, steps, controls, err));
    return tn_trajectory_controls_from(model, trajectory, 0, steps, controls, err);
}
