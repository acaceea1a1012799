/* The adjoint of two surfaces in series. */
#ifndef TN_ADJOINT_CONSTRAINT_SERIES_H
#define TN_ADJOINT_CONSTRAINT_SERIES_H

#include "adjoint/constraint/softness.h"
#include "constraint/series.h"

/* a and b lie in the model. */
void tn_softness_in_series_vjp(const tn_model_bar *model_bar, const tn_softness_bar *mixed_bar,
                               const tn_softness *a, const tn_softness *b);

#endif
