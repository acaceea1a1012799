/* The adjoint of the rows of the discrete integrator and of diagexact. Every compliance is a product, so
 * these read only the adjoint of its logarithm, and need not know of the factor that step/row_weights.h adds.
 */
#ifndef TN_ADJOINT_CONSTRAINT_WEIGHED_ROWS_H
#define TN_ADJOINT_CONSTRAINT_WEIGHED_ROWS_H

#include "adjoint/constraint/law.h"
#include "constraint/weighed_rows.h"

/* Adds to `own`, to the rows' wrenches, and to what goes into the point's two springs. */
void tn_weighed_contact_rows_vjp(tn_manifold_rows_bar *own, tn_soft_bar *soft_bar, tn_soft_bar *friction_bar,
                                 tn_row_bar *rows_bar, const tn_row *rows, const tn_point_rows *point,
                                 tn_real impedance);
/* As tn_soft_rows_vjp. */
tn_constraint_bar tn_weighed_constraint_rows_vjp(const tn_model_bar *model_bar, tn_row_bar *rows_bar,
                                                 const tn_row *rows, const tn_constraint *constraint,
                                                 const tn_real *qvel);

#endif
