#include "identify/loss.h"

#include "base/error.h"

/* Of the t distribution: 90% efficient on Gaussian noise, and it bears up to a fifth of outliers. */
static const double DEGREES_OF_FREEDOM = 4;
/* A row that a shot did not reach counts as this many scales off. */
static const double UNREACHED = 1e4;
/* Least spread, in SI units, so that a signal that stands still has one. */
static const double LEAST_SPREAD = 1e-3;
/* Least scale / spread: outright, and as a share of the typical one, lest one signal take over the fit. */
static const double LEAST_LEVEL = 1e-7, LEAST_SHARE_OF_LEVEL = 0.03;
enum { MOST_SCALE_PASSES = 40 };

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
            const double z = isinf(residual) ? UNREACHED : residual / noise->scale;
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

tn_status tn_noise_start(tn_estimation *e, tn_error *err) {
    tally *tallies = tn_arena_zeros(&e->arena, tally, e->model->signal_count);
    if (e->arena.failed) return tn_out_of_memory(err);
    for (const tn_recording *r = e->recordings; r < e->recordings + e->request.recording_count; r++)
        for (int c = 0; c < r->channel_count; c++) tally_spread(r, c, &tallies[tn_noise_of(r, c)]);
    for (int s = 0; s < e->model->signal_count; s++)
        if (tallies[s].count > 0)
            e->noise[s].scale = e->noise[s].spread =
                tn_max(sqrt(tallies[s].sum / tallies[s].count), LEAST_SPREAD);
    return TN_OK;
}

static void tally_residuals(const tn_estimation *e, const tn_window *window, tally *tallies) {
    const int channels = window->span.recording->channel_count;
    for (int c = 0; c < channels; c++) {
        const int signal = tn_noise_of(window->span.recording, c);
        for (int row = 0; row < window->shot.rows_reached; row++) {
            const double z = window->shot.residuals[(size_t)row * channels + c] / e->noise[signal].scale;
            if (isnan(z)) continue;
            tallies[signal].sum += tn_loss_weight(e, z) * z * z;
            tallies[signal].count++;
        }
    }
}

/* One pass of scale^2 = mean(weight residual^2). Returns the largest relative change. */
static double refine_scales(tn_estimation *e, tally *tallies) {
    for (int s = 0; s < e->model->signal_count; s++) tallies[s] = (tally){0};
    for (int w = 0; w < e->window_count; w++) tally_residuals(e, &e->windows[w], tallies);
    double change = 0;
    for (int s = 0; s < e->model->signal_count; s++) {
        tn_noise *noise = &e->noise[s];
        if (tallies[s].count == 0) continue;
        const double factor =
            tn_max(sqrt(tallies[s].sum / tallies[s].count), LEAST_LEVEL * noise->spread / noise->scale);
        noise->scale *= factor;
        change = tn_max(change, fabs(factor - 1));
    }
    return change;
}

tn_status tn_noise_estimate(tn_estimation *e, tn_error *err) {
    const tn_arena_mark mark = e->arena.top;
    tally *tallies = tn_arena_array(&e->arena, tally, e->model->signal_count);
    if (e->arena.failed) return tn_out_of_memory(err);
    for (int pass = 0; pass < MOST_SCALE_PASSES && refine_scales(e, tallies) > 0.01;) pass++;
    tn_arena_release(&e->arena, mark);
    const double least = LEAST_SHARE_OF_LEVEL * tn_noise_level(e);
    for (tn_noise *noise = e->noise; noise < e->noise + e->model->signal_count; noise++)
        noise->scale = tn_max(noise->scale, least * noise->spread);
    for (tn_window *window = e->windows; window < e->windows + e->window_count; window++)
        tn_loss_of_shot(e, &window->span, &window->shot);
    return TN_OK;
}

double tn_noise_level(const tn_estimation *e) {
    tally moving = {0}, all = {0};
    for (const tn_noise *noise = e->noise; noise < e->noise + e->model->signal_count; noise++) {
        if (noise->scale == 0) continue;
        const double level = log(noise->scale / noise->spread);
        all = (tally){all.sum + level, all.count + 1};
        if (noise->spread > LEAST_SPREAD) moving = (tally){moving.sum + level, moving.count + 1};
    }
    return exp(moving.count > 0 ? moving.sum / moving.count : all.sum / all.count);
}

bool tn_noise_is_nil(const tn_estimation *e) {
    return tn_noise_level(e) < 2 * LEAST_LEVEL;
}
