#include "identify/schedule.h"

#include <string.h>

#include "base/error.h"
#include "identify/layout.h"
#include "identify/loss.h"

static const double GROWTH = 3;
/* Until the last stage, only enough recordings to fill this many steps are used. */
static const double ROUGH_STEPS = 40000;
/* If longer windows raise the residuals by more than this, they have lost track of the motion. */
static const double LOST_TRACK = 5;

/* Lay windows whose starts have been fitted to their own first rows. */
static tn_status lay_settled_windows(tn_estimation *e, tn_layout layout, tn_error *err) {
    tn_descent_end end;
    layout.heads_only = true;
    TN_TRY(tn_lay_windows(e, layout, err));
    TN_TRY(tn_descend(e, TN_STARTS_ONLY, 0, &end, err));
    TN_TRY(tn_keep_states(e, err));
    layout.heads_only = false;
    return tn_lay_windows(e, layout, err);
}

static bool can_lengthen(const tn_estimation *e, tn_layout layout) {
    const int count = tn_layout_window_count(e, layout);
    layout.length = INFINITY;
    return tn_layout_window_count(e, layout) < count;
}

/* Fit roughly at each length in turn, and leave in `layout` the longest that kept track. */
static tn_status lengthen(tn_estimation *e, tn_layout *layout, tn_descent_end *end, tn_error *err) {
    tn_unknowns *unknowns = &e->unknowns;
    const size_t bytes = (size_t)unknowns->count * sizeof(double);
    double *before = tn_arena_take(&e->arena, bytes), level = INFINITY;
    if (e->arena.failed) return tn_out_of_memory(err);
    int stages = 1;
    for (tn_layout next = *layout; can_lengthen(e, next); next.length *= GROWTH) stages++;
    const double share = layout->stride > 1 ? 0.3 : 0.8;
    for (int stage = 1;; stage++, layout->length *= GROWTH) {
        memcpy(before, unknowns->coordinates, bytes);
        TN_TRY(tn_lay_windows(e, *layout, err));
        TN_TRY(tn_descend(e, TN_ROUGHLY, share * stage / stages, end, err));
        if (*end == TN_INTERRUPTED) return TN_OK;
        if (tn_noise_level(e) > LOST_TRACK * level) break;
        level = tn_noise_level(e);
        TN_TRY(tn_keep_states(e, err));
        if (stage == stages) return TN_OK;
    }
    layout->length /= GROWTH;
    memcpy(unknowns->coordinates, before, bytes);
    return tn_unknowns_apply(unknowns, before, e->model, err);
}

tn_status tn_schedule_fit(tn_estimation *e, tn_descent_end *end, tn_error *err) {
    tn_layout layout = {.length = 1,
                        .stride = (int)tn_clamp(tn_fitted_steps(e) / ROUGH_STEPS, 1,
                                                tn_max(1, e->request.recording_count / 8.0))};
    TN_TRY(tn_complete_states(e, err));
    TN_TRY(lengthen(e, &layout, end, err));
    if (*end == TN_INTERRUPTED) return TN_OK;
    const bool saw_all = layout.stride == 1;
    layout.stride = 1;
    TN_TRY(saw_all ? tn_lay_windows(e, layout, err) : lay_settled_windows(e, layout, err));
    return tn_descend(e, TN_FINALLY, 1, end, err);
}

tn_status tn_schedule_held_out(tn_estimation *e, tn_error *err) {
    return lay_settled_windows(e, (tn_layout){.length = INFINITY, .stride = 1, .held_out = true}, err);
}
