#include "identify/loss.h"

#include "base/error.h"
#include "model/state.h"

/* Of the t distribution: 90% efficient on Gaussian noise, and it bears up to a fifth of outliers. */
static const double DEGREES_OF_FREEDOM = 4;
/* A row that a shot did not reach counts as this many scales off. */
static const double UNREACHED = 1e4;
/* Short windows absorb some noise into their starts. A scale below this share of long windows' is not from
 * that. */
static const double SHARE_FROM_NOISE = 0.3;
/* Least spread, in SI units, so that a signal that stands still has one. */
static const double LEAST_SPREAD = 0.05;
/* Least scale / spread: outright, and as a share of the typical one, lest one signal take over the fit. */
static const double LEAST_LEVEL = 1e-7, LEAST_SHARE_OF_LEVEL = 0.01;

double tn_loss_weight(const tn_estimation *e, double z) {
    return e->request.least_squares ? 1 : (DEGREES_OF_FREEDOM + 1) / (DEGREES_OF_FREEDOM + z * z);
}

double tn_loss_curvature(const tn_estimation *e, double z) {
    return e->request.least_squares
               ? 1
               : tn_loss_weight(e, z) * (DEGREES_OF_FREEDOM - z * z) / (DEGREES_OF_FREEDOM + z * z);
}

void tn_loss_of_shot(const tn_estimation *e, const tn_span *span, tn_shot *shot) {
    const int channels = span->recording->channel_count;
    shot->loss = 0;
    for (int c = 0; c < channels; c++) {
        const tn_noise *noise = &e->noise[tn_noise_of(span->recording, c)];
        for (int row = 0; row < span->rows; row++) {
            const double residual = shot->residuals[(size_t)row * channels + c];
            if (isnan(residual)) continue;
            const double z = isinf(residual) ? UNREACHED : residual / tn_scale_at(noise, span, row);
            shot->loss += noise->weight * (e->request.least_squares ? z * z
                                                                    : (DEGREES_OF_FREEDOM + 1) *
                                                                          log1p(z * z / DEGREES_OF_FREEDOM));
        }
    }
}

typedef struct {
    double sum, count;
} tally;

/* Squares about the column's mean in this recording. A quaternion's turn is taken to spread by a radian. */
static void tally_spread(const tn_recording *recording, int channel, tally *total) {
    double mean = 0, squares = 0, count = 0;
    for (int row = 0; row < recording->rows; row++) {
        const double value = recording->measured[(size_t)row * recording->channel_count + channel];
        if (isnan(value)) continue;
        const double change = value - mean;
        mean += change / ++count;
        squares += change * (value - mean);
    }
    total->sum += channel < 4 * recording->quaternion_count ? count : squares;
    total->count += count;
}

/* The first of the signals that make up one vector with this one. */
static int group_of(const tn_model *model, int index) {
    const tn_signal *signal = &model->signals[index];
    if (signal->type != TN_SIGNAL_STATE || signal->index >= model->nq + model->nv) return index;
    const bool is_position = signal->index < model->nq;
    const tn_joint *joint = is_position ? tn_joint_of_qpos(model, signal->index)
                                        : &model->joints[model->dofs[signal->index - model->nq].joint];
    if (!tn_joint_has_quaternion(joint->type)) return index;
    const int offset = signal->index - (is_position ? joint->first_qpos : model->nq + joint->first_dof);
    return index - (is_position && offset >= tn_joint_scalar_count(joint->type) ? 0 : offset % 3);
}

tn_status tn_noise_start(tn_estimation *e, tn_error *err) {
    tally *tallies = tn_arena_zeros(&e->arena, tally, e->model->signal_count);
    if (e->arena.failed) return tn_out_of_memory(err);
    for (int s = 0; s < e->model->signal_count; s++) e->noise[s].group = group_of(e->model, s);
    const tn_recording *end = e->recordings + e->request.recording_count;
    for (const tn_recording *r = e->recordings; r < end; r++)
        for (int c = 0; c < r->channel_count; c++)
            tally_spread(r, c, &tallies[e->noise[tn_noise_of(r, c)].group]);
    for (const tn_recording *r = e->recordings; r < end; r++)
        for (int c = 0; c < r->channel_count; c++) {
            tn_noise *noise = &e->noise[tn_noise_of(r, c)];
            const tally *total = &tallies[noise->group];
            noise->short_scale = INFINITY;
            noise->scale = noise->spread = tn_max(sqrt(total->sum / tn_max(total->count, 1)), LEAST_SPREAD);
        }
    return TN_OK;
}

static void tally_residuals(const tn_estimation *e, const tn_window *window, tally *tallies) {
    const int channels = window->span.recording->channel_count;
    for (int c = 0; c < channels; c++) {
        tally *total = &tallies[e->noise[tn_noise_of(window->span.recording, c)].group];
        for (int row = 0; row < window->shot.rows_reached; row++) {
            const double residual = window->shot.residuals[(size_t)row * channels + c];
            if (!isnan(residual)) *total = (tally){total->sum + fabs(residual), total->count + 1};
        }
    }
}

/* The mean size, unlike a median, does not collapse onto the flight and rest that any parameters explain. */
tn_status tn_noise_estimate(tn_estimation *e, bool evenly, tn_error *err) {
    const tn_arena_mark mark = e->arena.top;
    tally *tallies = tn_arena_zeros(&e->arena, tally, e->model->signal_count);
    if (e->arena.failed) return tn_out_of_memory(err);
    for (int w = 0; w < e->window_count; w++) tally_residuals(e, &e->windows[w], tallies);
    for (tn_noise *noise = e->noise; noise < e->noise + e->model->signal_count; noise++) {
        const tally *total = &tallies[noise->group];
        if (noise->scale > 0 && total->count > 0)
            noise->scale = tn_max(sqrt(M_PI / 2) * total->sum / total->count, LEAST_LEVEL * noise->spread);
    }
    tn_arena_release(&e->arena, mark);
    const double least = (evenly ? 1 : LEAST_SHARE_OF_LEVEL) * tn_noise_level(e);
    for (tn_noise *noise = e->noise; noise < e->noise + e->model->signal_count; noise++) {
        noise->scale = tn_max(noise->scale, least * noise->spread);
        const double share = noise->short_scale / noise->scale;
        noise->head_scale = noise->scale * tn_min(1, tn_max(share, pow(share / SHARE_FROM_NOISE, 2)));
    }
    for (tn_window *window = e->windows; window < e->windows + e->window_count; window++)
        tn_loss_of_shot(e, &window->span, &window->shot);
    return TN_OK;
}

double tn_noise_redundancy(const tn_estimation *e) {
    double squared_sums = 0, squares = 0;
    for (const tn_window *window = e->windows; window < e->windows + e->window_count; window++) {
        const int channels = window->span.recording->channel_count;
        for (int c = 0; c < channels; c++) {
            const tn_noise *noise = &e->noise[tn_noise_of(window->span.recording, c)];
            double sum = 0;
            for (int row = 0; row < window->shot.rows_reached; row++) {
                const double z = window->shot.residuals[(size_t)row * channels + c] /
                                 tn_scale_at(noise, &window->span, row);
                const double influence = isnan(z) ? 0 : tn_loss_weight(e, z) * z;
                sum += influence;
                squares += influence * influence;
            }
            squared_sums += sum * sum;
        }
    }
    return squared_sums > squares ? squared_sums / squares : 1;
}

double tn_noise_level(const tn_estimation *e) {
    tally levels = {0};
    for (const tn_noise *noise = e->noise; noise < e->noise + e->model->signal_count; noise++)
        if (noise->scale > 0) levels = (tally){levels.sum + noise->scale / noise->spread, levels.count + 1};
    return levels.sum / levels.count;
}

bool tn_noise_is_nil(const tn_estimation *e) {
    return tn_noise_level(e) < 2 * LEAST_LEVEL;
}
