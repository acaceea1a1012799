#include "identify/schedule.h"

#include <string.h>

#include "base/error.h"
#include "identify/fallback.h"
#include "identify/noise.h"
#include "identify/retry.h"
#include "model/law.h"

static const double GROWTH = 3;
/* Each stage passes over all the data, so without a limit the time would grow as n log n. Still longer
 * windows would only spare one start in 15,000 steps or more. */
enum { MOST_STAGES = 7 };
enum { MOST_RETREATS = 2 };

static const double SMALL_LEVEL = 0.01, LARGE_LEVEL = 0.05;

/* Longer windows have lost track of the motion if they raise the residuals sharply, and to a level that is
 * large outright or by comparison. A sharp rise alone may only end the overfitting of short windows. */
static bool lost_track(double level, double level_before) {
    return level > 5 * level_before && level > tn_min(LARGE_LEVEL, 1000 * level_before);
}

/* Derivatives do not describe this loss. */
static bool is_rough(const tn_estimation *e) {
    return e->jumps >= 2 && !tn_noise_is_nil(e);
}

/* Improve the guesses at the windows' starts, by fitting each to its own first rows. */
static tn_status settle_starts(tn_estimation *e, tn_layout layout, tn_error *err) {
    tn_descent_end end;
    layout.heads_only = true;
    TN_TRY(tn_lay_windows(e, layout, err));
    TN_TRY(tn_descend(e, TN_STARTS_ONLY, 0, &end, err));
    return tn_keep_states(e, err);
}

static bool can_lengthen(const tn_estimation *e, tn_layout layout) {
    const int count = tn_layout_window_count(e, layout);
    layout.length = INFINITY;
    return tn_layout_window_count(e, layout) < count;
}

static bool measures_whole_states(const tn_estimation *e) {
    for (const tn_recording *r = e->recordings; r < e->recordings + e->request.recording_count; r++) {
        int count = 0;
        for (int c = 0; c < r->channel_count; c++)
            count += e->model->signals[r->signals[c]].type == TN_SIGNAL_STATE;
        if (count < tn_state_size(e->model) - e->model->history_size) return false;
    }
    return true;
}

/* Predict each row from the one before. The measured state then decides the contacts, so the loss is smooth
 * even where a rollout jumps. Noise biases this fit, which later stages mend. */
static tn_status take_first_look(tn_estimation *e, tn_layout layout, tn_descent_end *end, tn_error *err) {
    layout.length = 0;
    TN_TRY(tn_lay_windows(e, layout, err));
    return tn_descend(e, TN_FIRST_LOOK, 0.05, end, err);
}

static tn_status fit_roughly(tn_estimation *e, tn_layout layout, double goal, tn_descent_end *end,
                             tn_error *err) {
    TN_TRY(tn_lay_windows(e, layout, err));
    return tn_descend(e, TN_ROUGHLY, goal, end, err);
}

static tn_status fit_first(tn_estimation *e, tn_layout layout, double goal, tn_descent_end *end,
                           tn_error *err) {
    *end = TN_STILL_FALLING;
    if (measures_whole_states(e)) TN_TRY(take_first_look(e, layout, end, err));
    return *end == TN_INTERRUPTED ? TN_OK : fit_roughly(e, layout, goal, end, err);
}

static tn_status fit_finally(tn_estimation *e, tn_layout layout, double goal, tn_descent_end *end,
                             tn_error *err) {
    TN_TRY(tn_lay_windows(e, layout, err));
    return tn_descend(e, TN_FINALLY, goal, end, err);
}

/* Fit roughly at each length in turn, and leave in `layout` the longest that kept track. */
static tn_status lengthen(tn_estimation *e, tn_layout *layout, tn_descent_end *end, tn_error *err) {
    tn_unknowns *unknowns = &e->unknowns;
    const size_t bytes = (size_t)unknowns->count * sizeof(double);
    double *before = tn_arena_take(&e->arena, bytes), level = INFINITY;
    if (e->arena.failed) return tn_out_of_memory(err);
    int stages = 1;
    for (tn_layout next = *layout; stages < MOST_STAGES && can_lengthen(e, next); next.length *= GROWTH)
        stages++;
    const double share = layout->spacing > 1 ? 0.3 : 0.8;
    for (int stage = 1;; stage++, layout->length *= GROWTH) {
        memcpy(before, unknowns->coordinates, bytes);
        const double goal = share * stage / stages;
        TN_TRY(stage == 1 ? tn_stage_with_retries(e, fit_first, *layout, goal, end, err)
                          : fit_roughly(e, *layout, goal, end, err));
        if (*end == TN_INTERRUPTED) return TN_OK;
        e->lost_track = stage > 1 && (lost_track(tn_noise_level(e), level) || tn_noise_has_straggler(e));
        if (e->lost_track || (stage > 1 && is_rough(e))) break;
        level = tn_noise_level(e);
        for (int s = 0; stage == 1 && s < e->model->signal_count; s++)
            e->noise[s].short_scale = e->noise[s].scale;
        TN_TRY(tn_keep_states(e, err));
        if (stage == stages) return TN_OK;
    }
    layout->length /= GROWTH;
    memcpy(unknowns->coordinates, before, bytes);
    return tn_unknowns_apply(unknowns, before, e->model, err);
}

/* Every stage but the last. Leaves in `layout` the windows for that. */
static tn_status approach(tn_estimation *e, tn_layout *layout, tn_descent_end *end, tn_error *err) {
    *layout = (tn_layout){.length = 1,
                          .spacing = (int)tn_clamp(tn_fitted_steps(e) / TN_SAMPLE_STEPS, 1,
                                                   tn_max(1, e->request.recording_count / 8.0))};
    TN_TRY(tn_complete_states(e, err));
    TN_TRY(lengthen(e, layout, end, err));
    if (*end == TN_INTERRUPTED || layout->spacing == 1) return TN_OK;
    layout->spacing = 1;
    return settle_starts(e, *layout, err);
}

/* Under the mujoco law a slide hops, so short windows can explain it by a wrong friction, and longer ones
 * then lose track. */
static bool needs_guide(const tn_estimation *e, tn_layout layout) {
    bool slides = false;
    for (int p = 0; p < e->unknowns.parameter_count; p++)
        slides |= tn_is_sliding_friction(e->model, e->unknowns.indices[p]);
    return slides && tn_law_of(e->model)->convex && !tn_noise_is_nil(e) &&
           (can_lengthen(e, layout) || tn_noise_level(e) > LARGE_LEVEL);
}

/* Approach afresh under the coulomb law, which is smooth. If that gets to windows of more than `length`, or
 * does far better in such, end in them under the model's own law. */
static tn_status follow_guide(tn_estimation *e, double length, bool *kept, tn_descent_end *end,
                              tn_error *err) {
    for (const tn_recording *r = e->recordings; r < e->recordings + e->request.recording_count; r++)
        memcpy(r->states, r->measured_states, (size_t)r->rows * tn_state_size(e->model) * sizeof(double));
    for (int s = 0; s < e->model->signal_count; s++) e->noise[s].short_scale = INFINITY;
    const double unguided_level = tn_noise_level(e);
    tn_layout layout;
    TN_TRY(tn_model_set_law(e->model, TN_LAW_COULOMB, err));
    TN_TRY(approach(e, &layout, end, err));
    TN_TRY(tn_model_set_law(e->model, e->law, err));
    const double level = tn_noise_level(e);
    const bool is_better =
        layout.length > length || (layout.length == length && lost_track(unguided_level, level));
    /* Soft bounces, for one, are beyond that law. */
    if (*end == TN_INTERRUPTED || !is_better || level > tn_max(SMALL_LEVEL, 2 * unguided_level)) return TN_OK;
    TN_TRY(fit_finally(e, layout, 1, end, err));
    *kept = !lost_track(tn_noise_level(e), level);
    return TN_OK;
}

static tn_status try_guide(tn_estimation *e, double length, tn_descent_end *end, tn_error *err) {
    tn_fallback fallback;
    tn_descent_end guided = TN_STILL_FALLING;
    bool kept = false;
    TN_TRY(tn_fallback_keep(&fallback, e, err));
    const tn_status status = follow_guide(e, length, &kept, &guided, err);
    if (kept || guided == TN_INTERRUPTED) *end = guided;
    if (status == TN_OK && !kept) return tn_fall_back(&fallback, e, err);
    tn_fallback_drop(&fallback);
    return status;
}

tn_status tn_schedule_fit(tn_estimation *e, tn_descent_end *end, tn_error *err) {
    tn_layout layout;
    TN_TRY(approach(e, &layout, end, err));
    if (*end == TN_INTERRUPTED) return TN_OK;
    TN_TRY(tn_stage_with_retries(e, fit_finally, layout, 1, end, err));
    /* Shorter windows confine a chaotic moment, so that it can be set aside. */
    for (int retreat = 0; retreat < MOST_RETREATS && *end != TN_INTERRUPTED && is_rough(e) &&
                          tn_noise_is_steady(e) && layout.length > 1;
         retreat++) {
        layout.length /= GROWTH;
        TN_TRY(fit_finally(e, layout, 1, end, err));
    }
    if (*end != TN_INTERRUPTED && tn_noise_is_concentrated(e))
        TN_TRY(tn_retry_with_least_squares(e, fit_finally, layout, end, err));
    if (*end != TN_INTERRUPTED && needs_guide(e, layout)) TN_TRY(try_guide(e, layout.length, end, err));
    e->was_rough = is_rough(e);
    return TN_OK;
}

tn_status tn_schedule_held_out(tn_estimation *e, tn_error *err) {
    const tn_layout layout = {.length = INFINITY, .spacing = 1, .held_out = true};
    TN_TRY(settle_starts(e, layout, err));
    return tn_lay_windows(e, layout, err);
}
