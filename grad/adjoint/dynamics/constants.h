/* The adjoint of a model's derived constants. It runs once, after the steps of a reverse pass. */
#ifndef TN_ADJOINT_DYNAMICS_CONSTANTS_H
#define TN_ADJOINT_DYNAMICS_CONSTANTS_H

#include "adjoint/model/model.h"
#include "dynamics/constants.h"

/* Add what the derived fields' adjoints mean for the parameters that they follow from. */
tn_status tn_model_derive_vjp(const tn_model_bar *model_bar, tn_arena *scratch, tn_error *err);

#endif
