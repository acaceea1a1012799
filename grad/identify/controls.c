#include "identify/controls.h"

#include <gsl/gsl_statistics_double.h>
#include <tenon/run.h>

#include "base/error.h"
#include "dynamics/actuation.h"
#include "io/trajectory.h"
#include "model/inputs.h"

/* A control that is not given for this many of its usual intervals was lost, and not held. */
static const double GAP = 8;
enum { FEWEST_SAMPLES = 8 };

/* The first row from `row` on that gives a value, or the number of rows. */
static int next_given(const tn_trajectory *trajectory, int row, int column) {
    while (row < trajectory->rows && isnan(tn_trajectory_cell(trajectory, row, column))) row++;
    return row;
}

/* The median time between a column's values. A column with only a few gives the changes of a control that is
 * held in between, for however long. */
static double usual_interval(const tn_trajectory *trajectory, int column, double *intervals) {
    size_t count = 0;
    for (int row = next_given(trajectory, 0, column), next;
         (next = next_given(trajectory, row + 1, column)) < trajectory->rows; row = next)
        intervals[count++] = trajectory->times[next] - trajectory->times[row];
    return count >= FEWEST_SAMPLES ? gsl_stats_median(intervals, 1, count) : INFINITY;
}

/* Mark the rows on the way to which one control is unknown: those up to its first value, and those in a gap.
 */
static void mark_gaps(tn_recording *recording, const tn_model *model, int control, int column,
                      double *scratch) {
    const tn_trajectory *trajectory = recording->trajectory;
    const double *times = trajectory->times;
    const int last = trajectory->rows - 1;
    const double mean = (times[last] - times[0]) / last, usual = usual_interval(trajectory, column, scratch);
    for (int given = -1, next; given < last; given = next) {
        next = (int)tn_min(next_given(trajectory, given + 1, column), last);
        if (given >= 0 && times[next] - times[given] <= GAP * tn_max(tn_max(usual, mean), model->timestep))
            continue;
        for (int row = given + 1; row <= next; row++) {
            if (row == 0 || (given >= 0 && times[row] - times[given] < 1.5 * usual)) continue;
            recording->is_driven[row] = false;
            recording->unknown_control = control;
        }
    }
}

static int column_of_control(const tn_model *model, const tn_trajectory *trajectory, const int *signals,
                             int control) {
    for (int column = 0; column < trajectory->columns; column++) {
        const tn_signal *signal = &model->signals[signals[column]];
        if (signal->type == TN_SIGNAL_CTRL && signal->index == control) return column;
    }
    return -1;
}

static bool has_control_column(const tn_model *model, const tn_trajectory *trajectory, const int *signals) {
    for (int column = 0; column < trajectory->columns; column++)
        if (model->signals[signals[column]].type == TN_SIGNAL_CTRL) return true;
    return false;
}

int tn_undriven_rows(const tn_recording *recording) {
    int count = 0;
    for (int row = 0; row < recording->rows; row++)
        count += !recording->is_driven[row] && (row + 1 == recording->rows || !recording->is_driven[row + 1]);
    return count;
}

static tn_status check_actuators(tn_recording *recording, const tn_model *model, const int *signals,
                                 double *scratch, tn_error *err) {
    const tn_trajectory *trajectory = recording->trajectory;
    const bool has_controls = has_control_column(model, trajectory, signals);
    for (int control = 0; control < model->nu; control++) {
        const int actuator = tn_model_actuator_of(model, TN_CTRL, control);
        if (!tn_actuator_works(model, &model->actuators[actuator])) continue;
        recording->is_passive = !has_controls;
        if (recording->is_passive) return TN_OK;
        const int column = column_of_control(model, trajectory, signals, control),
                  first = column < 0 ? recording->rows : next_given(trajectory, 0, column);
        if (first == recording->rows)
            return tn_fail(err, TN_BAD_INPUT,
                           "%s: it never gives ctrl.%d, the control of actuator '%s'; add that column, with "
                           "a 0 in its first row if the control was always 0",
                           recording->name, control, tn_model_name(model, TN_ACTUATOR, actuator));
        mark_gaps(recording, model, control, column, scratch);
    }
    return TN_OK;
}

/* An input without a column did not act. One whose column is empty did, but is unknown. */
static tn_status check_inputs(tn_recording *recording, const tn_model *model, const int *signals,
                              double *scratch, tn_error *err) {
    const tn_trajectory *trajectory = recording->trajectory;
    for (int column = 0; column < trajectory->columns; column++) {
        const tn_signal *signal = &model->signals[signals[column]];
        if (signal->type != TN_SIGNAL_INPUT) continue;
        if (next_given(trajectory, 0, column) == recording->rows)
            return tn_fail(err, TN_BAD_INPUT,
                           "%s: column %s has no values; give some, or leave it out if it did not act",
                           recording->name, model->text + signal->name);
        recording->gives[tn_signal_column(model, signal)] = true;
        mark_gaps(recording, model, tn_signal_column(model, signal), column, scratch);
    }
    return TN_OK;
}

tn_status tn_read_controls(tn_recording *recording, const tn_model *model, tn_arena *arena, tn_error *err) {
    const tn_trajectory *trajectory = recording->trajectory;
    const int steps = recording->instants[recording->rows - 1].step + 2;
    int *signals = tn_arena_array(arena, int, trajectory->columns);
    double *scratch = tn_arena_array(arena, double, recording->rows);
    recording->controls = tn_arena_array(arena, double, (size_t)steps *tn_control_count(model));
    recording->is_driven = tn_arena_array(arena, bool, recording->rows);
    recording->gives = tn_arena_zeros(arena, bool, tn_control_count(model));
    if (arena->failed) return tn_out_of_memory(err);
    TN_TRY(tn_trajectory_bind(model, trajectory, signals, err));
    for (int row = 0; row < recording->rows; row++) recording->is_driven[row] = row > 0;
    TN_TRY(check_actuators(recording, model, signals, scratch, err));
    TN_TRY(check_inputs(recording, model, signals, scratch, err));
    if (tn_undriven_rows(recording) == recording->rows)
        return tn_fail(
            err, TN_BAD_INPUT,
            "%s: there is nothing to fit, because %s or another control is unknown between any two rows",
            recording->name, tn_model_name(model, TN_CTRL, recording->unknown_control));
    const tn_run run = {.size = sizeof run, .schedule = trajectory};
    return tn_run_controls(model, &run, steps, recording->controls, err);
}

tn_status tn_check_held_poses(const tn_recording *recording, const tn_model *model, const int *parameters,
                              int count, tn_error *err) {
    for (int control = model->nu; control < tn_control_count(model); control++) {
        const tn_input *input = tn_input_in(model, control);
        if (input->kind != TN_INPUT_POSE || tn_is_next_pose(input) || recording->gives[control]) continue;
        for (int p = 0; p < count; p++)
            if (model->parameters[parameters[p]].slot == tn_slot_of(model, tn_pose_parameter(model, input)))
                return tn_fail(err, TN_BAD_INPUT,
                               "%s cannot be fitted, because the input %s replaces it, and %s has no such "
                               "column; fit it to recordings that all lack that input",
                               tn_model_name(model, TN_PARAMETER, parameters[p]), model->text + input->name,
                               recording->name);
    }
    return TN_OK;
}
