/* The adjoint of rows on bodies that a moving mocap body carries. */
#ifndef TN_ADJOINT_CONSTRAINT_CARRIED_H
#define TN_ADJOINT_CONSTRAINT_CARRIED_H

#include "adjoint/constraint/problem.h"
#include "adjoint/dynamics/mocap.h"
#include "constraint/carried.h"

/* Returns point_bar. */
tn_vec3_bar tn_carried_twist_vjp(const tn_kinematics_bar *bar, const tn_spatial_bar *twist_bar,
                                 const tn_manifold_rows *manifold, tn_vec3 point);
/* These add to the adjoints of the rows' wrenches, so they come before those of the rows themselves. */
void tn_carry_contacts_vjp(const tn_kinematics_bar *bar, const tn_problem_bar *problem_bar,
                           const tn_contact_rows *contacts);
void tn_carry_linkages_vjp(const tn_kinematics_bar *bar, const tn_problem_bar *problem_bar,
                           const tn_constraints *constraints);

#endif
