/* A mocap body's path between the rows of a trajectory. */
#include "io/trajectory_inputs.h"
#include "model/law.h"

/* Rows further apart than this many seconds are jumps, and no samples of a motion. */
static const double LONGEST_SAMPLE_INTERVAL = 0.0501;

/* One coordinate of a position, or the four of a quaternion. */
typedef struct {
    const tn_model *model;
    const tn_trajectory *trajectory;
    int columns[4], count;
} track;

static int next_row(const track *of, int row) {
    do row++;
    while (row < of->trajectory->rows && !tn_row_has_values(of->trajectory, row, of->columns, of->count));
    return row;
}

static void read_row(const track *of, int row, double *values) {
    for (int k = 0; k < of->count; k++) values[k] = tn_trajectory_cell(of->trajectory, row, of->columns[k]);
}

/* Along a line, or by the shorter rotation at a steady rate. `row` is the last that is due, or else the
 * first. */
static void sample(const track *of, int row, int later, double step, double *values) {
    const double *times = of->trajectory->times, h = of->model->timestep,
                 late = step * h - (times[row] - times[0]);
    read_row(of, row, values);
    if (!tn_law_of(of->model)->mocap_velocity || later == of->trajectory->rows || late <= TN_TIME_SLACK * h ||
        times[later] - times[row] > LONGEST_SAMPLE_INTERVAL)
        return;
    const double share = late / (times[later] - times[row]);
    double end[4];
    read_row(of, later, end);
    if (of->count == 1) {
        *values += share * (*end - *values);
        return;
    }
    const tn_quat from = tn_quat_load(values);
    tn_quat_store(values, tn_quat_product(
                              from, tn_quat_exp(tn_scale(share, tn_quat_between(from, tn_quat_load(end))))));
}

void tn_follow_pose(const tn_model *model, const tn_trajectory *trajectory, const int *signals, int column,
                    double first_step, int steps, double *control) {
    const int part = tn_quat_part(tn_signal_input(model, signals[column]));
    if (part > 0) return;
    track of = {model, trajectory, {column}, part == 0 ? 4 : 1};
    for (int k = 1; k < of.count; k++)
        while (signals[of.columns[k]] != signals[column] + k) of.columns[k]++;
    int row = next_row(&of, -1);
    if (row == trajectory->rows) return;
    for (int step = 0, later = next_row(&of, row); step < steps; step++) {
        for (; tn_row_is_due(model, trajectory, later, first_step + step); later = next_row(&of, row))
            row = later;
        sample(&of, row, later, first_step + step, control + (size_t)step * (size_t)tn_control_count(model));
    }
}
