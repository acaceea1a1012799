/* The adjoint of what a fluid sees of a geom. */
#ifndef TN_ADJOINT_MODEL_FLUID_SHAPE_H
#define TN_ADJOINT_MODEL_FLUID_SHAPE_H

#include "adjoint/model/model.h"

/* Adds to the geom's sizes and coefficients. Of two equal radii, the first counts as the longer. */
void tn_derive_fluid_shape_vjp(const tn_model_bar *model_bar, const tn_fluid_shape *shape);

#endif
