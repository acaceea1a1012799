/* Constants that follow from a model's parameters. */
#ifndef TN_DYNAMICS_CONSTANTS_H
#define TN_DYNAMICS_CONSTANTS_H

#include "model/model.h"

/* Fill every derived field. Fails, naming the joint, if the mass matrix is singular at the reference pose. */
tn_status tn_model_derive(tn_model *model, tn_error *err);

#endif
