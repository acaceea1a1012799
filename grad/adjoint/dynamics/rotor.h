/* The adjoint of the total damping and armature of joints and tendons. */
#ifndef TN_ADJOINT_DYNAMICS_ROTOR_H
#define TN_ADJOINT_DYNAMICS_ROTOR_H

#include "adjoint/model/model.h"
#include "dynamics/rotor.h"

void tn_derive_rotors_vjp(const tn_model_bar *model_bar);

#endif
