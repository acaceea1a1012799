#include "identify/misfit.h"

#include "base/error.h"
#include "identify/controls.h"
#include "identify/noise.h"
#include "model/law.h"

/* Scale / spread of a signal that the model hardly follows. */
static const double POOR_LEVEL = 0.5;
static const double SLIGHT_LEVEL = 1e-3;          /* The same where it all but reproduces it. */
static const double WHITE = 0.3, PATTERNED = 0.6; /* Correlations. */

static void warn_of_unknown_controls(tn_fit_result *result, const tn_estimation *e) {
    for (const tn_recording *r = e->recordings; r < e->recordings + e->request.recording_count; r++) {
        const int count = tn_undriven_rows(r);
        if (count > 0)
            tn_fit_warn(result, "%s: %d of %d rows were not used, because %s is unknown there", r->name,
                        count, r->rows, tn_model_name(e->model, TN_CTRL, r->unknown_control));
    }
}

static void warn_of_jumps(tn_fit_result *result, const tn_estimation *e) {
    if (e->set_aside) {
        const tn_span *span = &e->windows[e->window_count].span;
        tn_fit_warn(result,
                    "%d of %d windows were set aside, because their motion is chaotic or jumps; one is in %s "
                    "from time %g",
                    e->set_aside, e->window_count + e->set_aside, span->recording->name,
                    span->recording->trajectory->times[span->first_row]);
    }
    if (e->was_rough)
        tn_fit_warn(result,
                    "the motion is chaotic or jumps, so the fit may have stopped short and its standard "
                    "errors may be too small%s",
                    tn_law_of(e->model)->convex ? "; in contact, the coulomb law is smoother" : "");
}

/* Of a signal's residuals from one row to the next. */
static double correlation_of(const tn_estimation *e, int signal) {
    double products = 0, squares = 0;
    for (const tn_window *window = e->windows; window < e->windows + e->window_count; window++) {
        const int channels = window->span.recording->channel_count;
        for (int i = channels; i < window->shot.rows_reached * channels; i++) {
            const double *residual = window->shot.residuals + i;
            if (tn_noise_of(window->span.recording, i % channels) != signal ||
                isnan(*residual + residual[-channels]))
                continue;
            products += *residual * residual[-channels];
            squares += *residual * *residual;
        }
    }
    return products / squares;
}

/* Where most signals are fitted down to white noise, one that is not stands out. */
static void warn_of_patterns(tn_fit_result *result, const tn_estimation *e) {
    int white = 0;
    for (int s = 0; s < e->model->signal_count; s++)
        white += e->noise[s].scale > 0 && correlation_of(e, s) < WHITE;
    for (int s = 0; s < e->model->signal_count && 2 * white > result->fit.signal_count && !tn_noise_is_nil(e);
         s++)
        if (e->noise[s].scale > 0 && correlation_of(e, s) > PATTERNED)
            tn_fit_warn(result,
                        "the residuals of %s show a pattern, unlike most: the model lacks something there, "
                        "or the fit is in a local minimum",
                        tn_model_name(e->model, TN_SIGNAL, s));
}

static bool leaves_only_noise(const tn_estimation *e) {
    if (tn_noise_is_nil(e)) return true;
    for (int s = 0; s < e->model->signal_count && tn_noise_level(e) > SLIGHT_LEVEL; s++)
        if (e->noise[s].scale > 0 && correlation_of(e, s) > PATTERNED) return false;
    return !e->lost_track;
}

tn_status tn_check_passive(tn_fit_result *result, const tn_estimation *e, bool finished, tn_error *err) {
    for (const tn_recording *r = e->recordings; r < e->recordings + e->request.recording_count; r++) {
        if (!r->is_passive) continue;
        if (finished && !leaves_only_noise(e))
            return tn_fail(
                err, TN_BAD_INPUT,
                "%s: it has no column for ctrl.0 or any other control, and controls of 0 do not explain it; "
                "add those columns, with a 0 in the first row for a control that was always 0",
                r->name);
        tn_fit_warn(result, "%s has no column for ctrl.0 or any other control; they were taken as 0%s",
                    r->name, finished ? ", which explains it down to its noise" : "");
        break;
    }
    return TN_OK;
}

void tn_warn_of_misfit(tn_fit_result *result, const tn_estimation *e) {
    warn_of_unknown_controls(result, e);
    warn_of_jumps(result, e);
    warn_of_patterns(result, e);
    if (tn_noise_level(e) > POOR_LEVEL)
        tn_fit_warn(result,
                    "the model does not follow the recordings: residuals are %.0f%% of the signals' spread; "
                    "check the columns, and that units are seconds, metres and radians",
                    100 * tn_noise_level(e));
    else if (e->lost_track && !tn_noise_is_nil(e))
        tn_fit_warn(result, "only short windows could be fitted: over longer ones the model drifts from the "
                            "recordings, so it may lack something");
}
