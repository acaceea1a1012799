/* The adjoint of a muscle's derived gain and bias. */
#ifndef TN_ADJOINT_DYNAMICS_MUSCLE_SCALE_H
#define TN_ADJOINT_DYNAMICS_MUSCLE_SCALE_H

#include "adjoint/model/model.h"
#include "dynamics/muscle_scale.h"

void tn_derive_muscle_vjp(const tn_model_bar *model_bar, const tn_actuator *actuator);

#endif
