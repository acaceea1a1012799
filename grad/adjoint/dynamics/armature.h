/* The adjoint of the inertia of tendons. */
#ifndef TN_ADJOINT_DYNAMICS_ARMATURE_H
#define TN_ADJOINT_DYNAMICS_ARMATURE_H

#include "adjoint/dynamics/forces.h"
#include "adjoint/dynamics/mass.h"
#include "dynamics/armature.h"

/* For the tendons' part of a product M x. */
void tn_add_armature_mass_vjp(const tn_model_bar *model_bar, const tn_tendon_path_bar *tendons_bar,
                              const tn_product_bar *product, const tn_tendon_path *tendons);
void tn_add_armature_bias_vjp(const tn_forces_bar *bar);
void tn_tendon_curvature_vjp(const tn_forces_bar *bar, tn_bar curvature_bar, const tn_tendon *tendon);

#endif
