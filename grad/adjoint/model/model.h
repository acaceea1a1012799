/* The adjoint of a model: one tn_bar in the shadow of each number, found from the field's address. */
#ifndef TN_ADJOINT_MODEL_MODEL_H
#define TN_ADJOINT_MODEL_MODEL_H

#include "adjoint/math/vec3.h"
#include "directions.h"
#include "model/model.h"

typedef struct {
    const tn_model *model;
    tn_bar *slots;      /* [model->slot_count] */
    const bool *wanted; /* For each slot, or NULL for all. The other slots may be left with any value. */
    const tn_directions *directions; /* Those that the slots' adjoints will be taken along, or NULL. */
    tn_ties *ties;                   /* Or NULL. */
} tn_model_bar;

/* The adjoint of a field of the model; the fields after it follow. */
static inline tn_bar *tn_field_bar(const tn_model_bar *model_bar, const tn_real *field) {
    return (tn_bar *)((char *)model_bar->slots +
                      TN_BAR_WIDTH / TN_WIDTH * ((const char *)field - (const char *)model_bar->model));
}

/* Whether the adjoint of any number in a field or struct of the model is wanted. Asking is optional, and pays
 * before work that serves that field alone. */
#define tn_wants(model_bar, field) tn_wants_bytes(model_bar, field, sizeof *(field))
static inline bool tn_wants_bytes(const tn_model_bar *model_bar, const void *field, size_t bytes) {
    if (!model_bar->wanted) return true;
    const bool *wanted = model_bar->wanted + tn_slot_of(model_bar->model, field);
    bool any = false;
    for (size_t i = 0; i < bytes / sizeof(tn_real); i++) any |= wanted[i];
    return any;
}

static inline void tn_field_accumulate(const tn_model_bar *model_bar, const tn_vec3 *field,
                                       tn_vec3_bar gain) {
    tn_bar_accumulate_array(tn_field_bar(model_bar, &field->x), gain);
}

/* Where one lane's adjoints of a height field's numbers lie, `stride` apart. NULL for those that have none.
 */
typedef struct {
    tn_plain_bar *size, *elevations;
    int stride;
} tn_terrain_bar;

static inline tn_terrain_bar tn_terrain_bar_of(const tn_model_bar *model_bar, int height_field, int lane) {
    const tn_height_field *field = &model_bar->model->height_fields[height_field];
    tn_terrain_bar bar = {&TN_BAR_LANE(*tn_field_bar(model_bar, field->size), lane), NULL, TN_WIDTH};
    if (field->adjustable)
        bar.elevations =
            &TN_BAR_LANE(*tn_field_bar(model_bar, &model_bar->model->elevations[field->first]), lane);
    return bar;
}

/* The lanes of the step in which a tie with this effect counts. */
static inline tn_lane_set tn_tie_has_effect(const tn_model_bar *model_bar, tn_bar effect_bar) {
    if (!model_bar->ties) return 0;
#ifdef TN_JACOBIAN_ROWS
    for (int row = 0; row < TN_BAR_WIDTH; row++)
        if (fabs(effect_bar[row]) > model_bar->ties->least_effect) return 1;
    return 0;
#else
    return tn_lanes_of(tn_abs(effect_bar) > model_bar->ties->least_effect);
#endif
}

/* Flag a kink of the motion that the step does not report. Lanes without it pass an effect of zero. */
static inline void tn_flag_kink(const tn_model_bar *model_bar, tn_bar effect_bar) {
    if (model_bar->ties) model_bar->ties->met |= tn_tie_has_effect(model_bar, effect_bar);
}

/* Flag a field that sits on a tie, if it is asked for. The two sides of the tie differ by effect_bar. */
static inline void tn_flag_tie(const tn_model_bar *model_bar, const tn_real *field, tn_bar effect_bar) {
    tn_ties *ties = model_bar->ties;
    const int slot = tn_slot_of(model_bar->model, field);
    const tn_lane_set lanes = tn_tie_has_effect(model_bar, effect_bar);
    if (!lanes || !tn_wants(model_bar, field) || (ties->named && !ties->named[slot])) return;
    ties->met |= lanes;
    if (ties->tied) ties->tied[slot] |= lanes;
}

/* Where two fields are equal and can part; both are flagged there. Two that move together keep their tie. */
static inline tn_mask tn_flag_if_tied(const tn_model_bar *model_bar, const tn_real *a, const tn_real *b,
                                      tn_bar effect_bar) {
    const tn_mask equal = *a == *b;
    if (!tn_any(equal) || tn_move_together(model_bar->directions, model_bar->model, a, b))
        return tn_mask_if(false);
    tn_flag_tie(model_bar, a, tn_bar_where(equal, effect_bar));
    tn_flag_tie(model_bar, b, tn_bar_where(equal, effect_bar));
    return equal;
}

/* The adjoint of max(a, b), for two fields of the model, or one field twice. At a tie each is differentiated
 * from above, and so gets all of it. */
static inline void tn_larger_vjp(const tn_model_bar *model_bar, tn_bar larger_bar, const tn_real *a,
                                 const tn_real *b) {
    const tn_mask tied = tn_flag_if_tied(model_bar, a, b, larger_bar);
    *tn_field_bar(model_bar, a) += tn_bar_where(*a >= *b, larger_bar);
    *tn_field_bar(model_bar, b) += tn_bar_where(tn_not(*a >= *b) | tied, larger_bar);
}

/* The same for min(a, b). At a tie, raising either alone changes nothing. */
static inline void tn_smaller_vjp(const tn_model_bar *model_bar, tn_bar smaller_bar, const tn_real *a,
                                  const tn_real *b) {
    const tn_mask apart = tn_not(tn_flag_if_tied(model_bar, a, b, smaller_bar));
    *tn_field_bar(model_bar, a) += tn_bar_where(apart & (*a <= *b), smaller_bar);
    *tn_field_bar(model_bar, b) += tn_bar_where(apart & tn_not(*a <= *b), smaller_bar);
}

#endif
