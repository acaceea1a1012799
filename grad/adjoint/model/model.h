/* The adjoint of a model: one tn_bar in the shadow of each double, found from the field's address. */
#ifndef TN_ADJOINT_MODEL_MODEL_H
#define TN_ADJOINT_MODEL_MODEL_H

#include "adjoint/math/vec3.h"
#include "model/model.h"

typedef struct {
    const tn_model *model;
    tn_bar *slots; /* [model->slot_count] */
} tn_model_bar;

/* The adjoint of a field of the model; the fields after it follow. */
static inline tn_bar *tn_field_bar(const tn_model_bar *model_bar, const double *field) {
    return model_bar->slots + tn_slot_of(model_bar->model, field);
}

static inline void tn_field_gain(const tn_model_bar *model_bar, const tn_vec3 *field, tn_vec3_bar gain) {
    tn_bar_gain_array(tn_field_bar(model_bar, &field->x), gain);
}

#endif
