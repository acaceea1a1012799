/* The adjoint of moving surfaces. */
#ifndef TN_ADJOINT_CONSTRAINT_SURFACE_VELOCITY_H
#define TN_ADJOINT_CONSTRAINT_SURFACE_VELOCITY_H

#include "adjoint/constraint/law.h"
#include "adjoint/dynamics/kinematics.h"
#include "constraint/surface_velocity.h"

/* As the law's point_rows, for a manifold that has a surface twist. What that owes goes to `bar`. */
void tn_carried_rows_vjp(const tn_kinematics_bar *bar, tn_manifold_rows_bar *own,
                         tn_point_rows_bar *point_bar, tn_row_bar *rows_bar, const tn_row *rows,
                         const tn_point_rows *point);

#endif
