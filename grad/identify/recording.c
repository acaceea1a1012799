#include "identify/recording.h"

#include "base/error.h"
#include "identify/controls.h"
#include "identify/guess.h"
#include "io/trajectory.h"
#include "model/inputs.h"
#include "model/state.h"

/* A row this share of a step off the model's clock counts as on it, since times in files are rounded. */
static const double CLOCK_SLACK = 0.01;

static int column_of_state(const tn_model *model, const tn_trajectory *trajectory, const int *signals,
                           int index) {
    for (int column = 0; column < trajectory->columns; column++) {
        const tn_signal *signal = signals[column] < 0 ? NULL : &model->signals[signals[column]];
        if (signal && signal->type == TN_SIGNAL_STATE && signal->index == index) return column;
    }
    return -1;
}

/* Move a column to the channels, leaving -1 as its signal. */
static void take_column(tn_recording *recording, int *signals, int column) {
    recording->columns[recording->channel_count] = column;
    recording->signals[recording->channel_count++] = signals[column];
    signals[column] = -1;
}

static void choose_channels(tn_recording *recording, const tn_model *model, int *signals,
                            const bool *ignored) {
    const tn_trajectory *trajectory = recording->trajectory;
    for (int column = 0; column < trajectory->columns; column++)
        if (ignored[signals[column]] || tn_signal_is_given(&model->signals[signals[column]]))
            signals[column] = -1;
    for (const tn_joint *joint = model->joints; joint < model->joints + model->joint_count; joint++) {
        int columns[4];
        bool whole = tn_joint_has_quaternion(joint->type);
        for (int i = 0; whole && i < 4; i++) {
            const int index = joint->first_qpos + tn_joint_scalar_count(joint->type) + i;
            columns[i] = column_of_state(model, trajectory, signals, index);
            whole = columns[i] >= 0;
        }
        for (int i = 0; whole && i < 4; i++) take_column(recording, signals, columns[i]);
        recording->quaternion_count += whole;
    }
    for (int column = 0; column < trajectory->columns; column++)
        if (signals[column] >= 0) take_column(recording, signals, column);
}

/* False if nothing at all was measured after the first row. */
static bool copy_measurements(tn_recording *recording) {
    const tn_trajectory *trajectory = recording->trajectory;
    bool any = false;
    for (int row = 0; row < recording->rows; row++) {
        double *measured = recording->measured + (size_t)row * recording->channel_count;
        for (int c = 0; c < recording->channel_count; c++) {
            measured[c] = trajectory->values[(size_t)row * trajectory->columns + recording->columns[c]];
            any |= row > 0 && !isnan(measured[c]);
        }
        for (int c = 0; c < 4 * recording->quaternion_count; c += 4)
            tn_quat_store(measured + c, tn_quat_unit(tn_quat_load(measured + c)));
    }
    return any;
}

static bool is_endless_hinge(const tn_model *model, const tn_signal *signal) {
    if (signal->type != TN_SIGNAL_STATE || signal->index >= model->nq) return false;
    const tn_joint *joint = tn_joint_of_qpos(model, signal->index);
    return joint->type == TN_JOINT_HINGE && !joint->limit.limited;
}

/* Encoders wrap. An angle that stays within one turn, and leaps by most of one, has gone on round. */
static void unwrap(const tn_recording *recording, int channel) {
    const size_t stride = (size_t)recording->channel_count;
    double *angles = recording->measured + channel, low = INFINITY, high = -INFINITY, before = NAN, turns = 0;
    for (int row = 0; row < recording->rows; row++)
        low = fmin(low, angles[row * stride]), high = fmax(high, angles[row * stride]);
    for (int row = 0; row < recording->rows && high - low < 2.05 * M_PI; row++) {
        const double angle = angles[row * stride];
        if (isnan(angle)) continue;
        if (fabs(angle - before) > 1.5 * M_PI) turns -= copysign(1, angle - before);
        angles[row * stride] += 2 * M_PI * turns;
        before = angle;
    }
}

static tn_status read_clock(tn_recording *recording, const tn_model *model, tn_error *err) {
    const double *times = recording->trajectory->times, duration = times[recording->rows - 1] - times[0];
    if (duration / model->timestep > TN_MAX_STEPS)
        return tn_fail(err, TN_BAD_INPUT,
                       "%s: it lasts %g s, over %d of the model's steps; is its time in seconds?",
                       recording->name, duration, TN_MAX_STEPS);
    for (int row = 0; row < recording->rows; row++) {
        const double steps = (times[row] - times[0]) / model->timestep, whole = floor(steps + CLOCK_SLACK);
        recording->instants[row] = (tn_instant){(int)whole, steps - whole > CLOCK_SLACK ? steps - whole : 0};
    }
    return TN_OK;
}

tn_status tn_recording_bind(tn_recording *recording, const tn_model *model, const tn_trajectory *trajectory,
                            const bool *ignored, tn_arena *arena, tn_error *err) {
    TN_TRY(tn_trajectory_check_shape(trajectory, err));
    const size_t rows = (size_t)trajectory->rows;
    *recording = (tn_recording){.trajectory = trajectory,
                                .name = trajectory->source ? trajectory->source : "a recording",
                                .rows = trajectory->rows,
                                .fitted_rows = trajectory->rows,
                                .columns = tn_arena_array(arena, int, trajectory->columns),
                                .signals = tn_arena_array(arena, int, trajectory->columns),
                                .instants = tn_arena_array(arena, tn_instant, rows),
                                .measured = tn_arena_array(arena, double, rows * trajectory->columns),
                                .measured_states = tn_arena_array(arena, double, rows *tn_state_size(model)),
                                .states = tn_arena_array(arena, double, rows *tn_state_size(model))};
    int *signals = tn_arena_array(arena, int, trajectory->columns);
    if (arena->failed) return tn_out_of_memory(err);
    TN_TRY(tn_trajectory_bind(model, trajectory, signals, err));
    TN_TRY(read_clock(recording, model, err));
    choose_channels(recording, model, signals, ignored);
    if (!copy_measurements(recording))
        return tn_fail(
            err, TN_BAD_INPUT,
            "%s: there is nothing to fit; give two or more rows of a signal other than ctrl or an input",
            recording->name);
    for (int c = 0; c < recording->channel_count; c++)
        if (is_endless_hinge(model, &model->signals[recording->signals[c]])) unwrap(recording, c);
    TN_TRY(tn_read_controls(recording, model, arena, err));
    return tn_guess_states(recording, model, arena) ? TN_OK : tn_out_of_memory(err);
}

/* Multiply the quaternion whose entries lie `stride` apart by `left`. */
static void multiply_in_place(tn_quat left, double *q, size_t stride) {
    const tn_quat product = tn_quat_product(left, (tn_quat){q[0], {q[stride], q[2 * stride], q[3 * stride]}});
    q[0] = product.w;
    for (int i = 0; i < 3; i++) q[(i + 1) * stride] = tn_component(product.v, i);
}

void tn_recording_compare(const tn_recording *recording, int row, double *values, double *rows, int width) {
    const double *measured = recording->measured + (size_t)row * recording->channel_count;
    for (int c = 0; c < 4 * recording->quaternion_count; c += 4) {
        const tn_quat given = tn_quat_load(measured + c);
        const double factor =
            copysign(2, given.w * values[c] + tn_dot(given.v, tn_vec3_load(values + c + 1)));
        const tn_quat left = {factor * given.w, tn_scale(-factor, given.v)};
        multiply_in_place(left, values + c, 1);
        values[c] = NAN;
        for (int i = 0; rows && i < width; i++)
            multiply_in_place(left, rows + (size_t)c * width + i, (size_t)width);
    }
    for (int c = 4 * recording->quaternion_count; c < recording->channel_count; c++) values[c] -= measured[c];
}
