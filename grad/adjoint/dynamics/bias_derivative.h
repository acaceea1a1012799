/* The adjoint of a product with B, the derivative of the bias force by the velocity. */
#ifndef TN_ADJOINT_DYNAMICS_BIAS_DERIVATIVE_H
#define TN_ADJOINT_DYNAMICS_BIAS_DERIVATIVE_H

#include "adjoint/dynamics/forces.h"
#include "adjoint/dynamics/mass.h"

/* False if memory runs out. */
bool tn_bias_derivative_vjp(const tn_forces_bar *bar, const tn_product_bar *product);

#endif
