/* The adjoint of an input's value goes to its place in the row, or to the parameter that stands in for it. */
#ifndef TN_ADJOINT_MODEL_INPUTS_H
#define TN_ADJOINT_MODEL_INPUTS_H

#include "adjoint/model/model.h"
#include "model/inputs.h"

static inline void tn_input_value_vjp(const tn_model_bar *model_bar, tn_bar *ctrl_bar, tn_bar value_bar,
                                      const tn_input *input) {
    const int column = tn_source_column(input);
    if (column >= 0)
        ctrl_bar[column] += value_bar;
    else if (input->kind == TN_INPUT_POSE)
        *tn_field_bar(model_bar, tn_pose_parameter(model_bar->model, input)) += value_bar;
}

#endif
