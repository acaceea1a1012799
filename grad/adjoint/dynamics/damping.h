/* The adjoint of the damping matrix. */
#ifndef TN_ADJOINT_DYNAMICS_DAMPING_H
#define TN_ADJOINT_DYNAMICS_DAMPING_H

#include "adjoint/dynamics/forces.h"
#include "adjoint/dynamics/mass.h"
#include "dynamics/damping.h"

/* NULL for an actuator that cannot damp. */
const tn_tendon_path_bar *tn_damper_path_bar(const tn_forces_bar *bar, int damper);
void tn_damping_of_vjp(const tn_forces_bar *bar, int damper, tn_bar damping_bar);
/* For a product D x; before tn_forces_vjp. False if memory runs out. */
bool tn_damping_vjp(const tn_forces_bar *bar, const tn_product_bar *product);
/* The same for `scale` times the matrix of the dampers that are rows. x_bar may be NULL. Returns scale_bar.
 */
tn_bar tn_row_damping_vjp(const tn_forces_bar *bar, const tn_product_bar *product, tn_real scale);

#endif
