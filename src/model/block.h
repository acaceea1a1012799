/* The single allocation that holds a model. */
#ifndef TN_MODEL_BLOCK_H
#define TN_MODEL_BLOCK_H

#include "model/model.h"

/* Gather a model, whose arrays may lie anywhere, into a new block. Equal counts give equal layouts. */
tn_status tn_model_pack(const tn_model *loose, tn_model **packed, tn_error *err);

/* The struct of one element; an entry of the state or the controls is a tn_signal. */
void *tn_model_element(const tn_model *model, tn_kind kind, int index);

#endif
