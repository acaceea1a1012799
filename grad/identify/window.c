/* The sensitivity S = d(state) / d(start, directions) is carried forward: S+ = A S + [0 P]. */
#include "identify/window.h"

#include <cblas.h>
#include <string.h>

#include "base/error.h"
#include "dynamics/delay.h"

/* Beyond this a sensitivity says nothing, and its squares would soon overflow. */
static const double LARGEST_SENSITIVITY = 1e100;

static tn_lane *lane_of(const tn_shooting *s) {
    return &s->pack->lanes[s->lane];
}

static const double *ctrl_now(const tn_shooting *s) {
    return s->span.recording->controls + (size_t)s->step * tn_control_count(lane_of(s)->sim->model);
}

/* totals[count][columns] += scale * (partials chained with S) */
static void chain(const tn_shooting *s, double *restrict totals, int count, double scale) {
    const tn_model *model = lane_of(s)->sim->model;
    const int size = tn_tangent_size(model), columns = s->columns, width = columns + tn_control_count(model);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, count, columns, size, scale, s->partials, width,
                s->sensitivity, columns, 1, totals, columns);
    for (int i = 0; i < count; i++)
        for (int j = size; j < columns; j++)
            totals[(size_t)i * columns + j] +=
                scale * s->partials[(size_t)i * width + tn_control_count(model) + j];
}

static tn_status carry_sensitivity(tn_shooting *s, tn_error *err) {
    tn_sim *sim = lane_of(s)->sim;
    const size_t entries = (size_t)tn_tangent_size(sim->model) * s->columns;
    TN_TRY(tn_step_jacobian(sim, s->extras.directions, s->partials, err));
    double *next = memset(s->next_sensitivity, 0, entries * sizeof(double));
    chain(s, next, tn_tangent_size(sim->model), 1);
    s->next_sensitivity = s->sensitivity;
    s->sensitivity = next;
    const double size = cblas_dasum((int)entries, next, 1);
    return size < LARGEST_SENSITIVITY ? TN_OK : tn_fail(err, TN_NOT_FINITE, "the derivatives overflowed");
}

/* Move on to the end of the step that the lane has just taken. */
static tn_status accept_step(tn_shooting *s, tn_error *err) {
    const tn_lane *lane = lane_of(s);
    if (lane->status != TN_OK) return tn_fail(err, lane->status, "%s", lane->error.message);
    if (s->extras.meetings || s->columns) TN_TRY(tn_pack_expose(s->pack, s->lane, err));
    if (s->extras.meetings && !tn_meetings_add(s->extras.meetings, &lane->sim->step))
        return tn_out_of_memory(err);
    if (s->columns) TN_TRY(carry_sensitivity(s, err));
    double *spare = s->state;
    s->state = s->next_state;
    s->next_state = spare;
    s->step++;
    return TN_OK;
}

static double *jacobian_of(const tn_shooting *s, int row) {
    return s->columns ? s->extras.jacobian + (size_t)row * s->span.recording->channel_count * s->columns
                      : NULL;
}

/* Add the present state's share to the rows that lie less than a step from it, and finish those it passes. */
static tn_status sample(tn_shooting *s, tn_error *err) {
    tn_sim *sim = lane_of(s)->sim;
    const tn_recording *recording = s->span.recording;
    const tn_signal_set signals = tn_recording_signals(recording, sim->model);
    const tn_instant *instants = recording->instants + s->span.first_row;
    const size_t state_size = (size_t)tn_state_size(sim->model);
    if (instants[s->shot->rows_reached].step > s->step) return TN_OK;
    TN_TRY(tn_signals_read(sim, &signals, s->state, ctrl_now(s), s->values, err));
    if (s->columns)
        TN_TRY(tn_signals_jacobian(sim, &signals, s->state, ctrl_now(s), s->extras.directions, s->partials,
                                   err));
    for (int row = s->shot->rows_reached; row < s->span.rows && instants[row].step <= s->step; row++) {
        const bool is_after = instants[row].step < s->step;
        const double share = is_after ? instants[row].share : 1 - instants[row].share;
        double *values = s->shot->residuals + (size_t)row * signals.count;
        for (int c = 0; c < signals.count; c++) values[c] += share * s->values[c];
        if (s->columns) chain(s, jacobian_of(s, row), signals.count, share);
        if (s->extras.states && !is_after)
            memcpy(s->extras.states + row * state_size, s->state, state_size * sizeof(double));
        if (!is_after && instants[row].share > 0) continue;
        if (s->extras.values)
            memcpy(s->extras.values + (size_t)row * signals.count, values, signals.count * sizeof(double));
        tn_recording_compare(recording, s->span.first_row + row, values, jacobian_of(s, row), s->columns);
        s->shot->rows_reached = row + 1;
    }
    return TN_OK;
}

static void abandon(const tn_shooting *s, tn_error *err) {
    const tn_recording *recording = s->span.recording;
    const size_t channels = (size_t)recording->channel_count;
    const double *measured = recording->measured + s->span.first_row * channels;
    for (size_t i = s->shot->rows_reached * channels; i < s->span.rows * channels; i++)
        s->shot->residuals[i] = isnan(measured[i]) ? NAN : INFINITY;
    tn_error_prefix(err, "%s, step %d: ", recording->name, s->step);
}

/* Go on from a state that has been reached with this status. True if another step is needed. */
static bool carry_on(tn_shooting *s, tn_status status) {
    if (status == TN_OK) status = sample(s, &s->failure);
    if (status != TN_OK) abandon(s, &s->failure);
    s->scratch->failed |= status == TN_NO_SPACE;
    if (status != TN_OK || s->shot->rows_reached == s->span.rows) return false;
    tn_lane *lane = lane_of(s);
    lane->state = s->state;
    lane->ctrl = ctrl_now(s);
    lane->next_state = s->next_state;
    return true;
}

/* The controls before a window are recorded, so their histories at its start are no unknowns. */
static void recall_controls(const tn_shooting *s, const tn_model *model) {
    TN_FOR_KEPT_CONTROLS(actuator, model) {
        const tn_history *history = &actuator->history;
        const double *now = ctrl_now(s) + actuator->first_ctrl;
        for (int sample = 0; sample < history->samples && sample < s->step; sample++)
            for (int c = 0; c < history->width; c++) {
                const int entry = model->nv + tn_history_entry(history, sample, c);
                s->state[model->nq + entry] = now[c - (ptrdiff_t)(sample + 1) * tn_control_count(model)];
                if (s->columns) s->sensitivity[(size_t)(model->nv + entry) * (s->columns + 1)] = 0;
            }
    }
}

bool tn_shooting_begin(tn_shooting *s, tn_pack *pack, int lane, tn_arena *scratch) {
    const tn_model *model = pack->lanes[lane].sim->model;
    const size_t size = (size_t)tn_tangent_size(model), channels = (size_t)s->span.recording->channel_count,
                 columns = s->extras.jacobian ? size + s->extras.directions->count : 0;
    s->pack = pack;
    s->lane = lane;
    s->step = s->span.recording->instants[s->span.first_row].step;
    s->columns = (int)columns;
    s->state = tn_arena_array(scratch, double, tn_state_size(model));
    s->next_state = tn_arena_array(scratch, double, tn_state_size(model));
    s->sensitivity = tn_arena_zeros(scratch, double, size *columns);
    s->next_sensitivity = tn_arena_array(scratch, double, size *columns);
    s->partials = tn_arena_array(scratch, double,
                                 columns ? (size + channels) * (columns + tn_control_count(model)) : 0);
    s->values = tn_arena_array(scratch, double, channels);
    s->scratch = scratch;
    if (scratch->failed) return false;
    memcpy(s->state, s->shot->start, (size_t)tn_state_size(model) * sizeof(double));
    memset(s->shot->residuals, 0, s->span.rows * channels * sizeof(double));
    if (columns) memset(s->extras.jacobian, 0, s->span.rows * channels * columns * sizeof(double));
    for (size_t i = 0; columns && i < size; i++) s->sensitivity[i * columns + i] = 1;
    if (model->ctrl_history_size > 0 && s->span.recording->is_driven[s->span.first_row])
        recall_controls(s, model);
    s->shot->rows_reached = 0;
    return carry_on(s, TN_OK);
}

bool tn_shooting_advance(tn_shooting *s) {
    return carry_on(s, accept_step(s, &s->failure));
}
