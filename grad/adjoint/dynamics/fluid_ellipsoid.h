/* The adjoint of the forces of a fluid on ellipsoids. */
#ifndef TN_ADJOINT_DYNAMICS_FLUID_ELLIPSOID_H
#define TN_ADJOINT_DYNAMICS_FLUID_ELLIPSOID_H

#include "adjoint/dynamics/forces.h"
#include "adjoint/dynamics/mass.h"
#include "dynamics/fluid_ellipsoid.h"

void tn_add_ellipsoid_forces_vjp(const tn_forces_bar *bar);
/* For a product with the derivative, of which the step may keep the skew part too. That has a kink where a
 * geom does not move or does not spin in the fluid; its turbulent terms count as 0 there, and it is flagged.
 */
void tn_add_ellipsoid_derivative_vjp(const tn_forces_bar *bar, const tn_product_bar *product);

#endif
