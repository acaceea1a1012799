/* Adjoints of the two contact laws. */
#ifndef TN_ADJOINT_CONSTRAINT_LAWS_H
#define TN_ADJOINT_CONSTRAINT_LAWS_H

#include "adjoint/collision/collision.h"
#include "adjoint/constraint/problem.h"
#include "adjoint/constraint/surface.h"
#include "constraint/laws.h"

typedef struct {
    const tn_model_bar *model_bar;
    tn_interface_bar interface;
    tn_spatial_bar twist;
    tn_bar inverse_weight[2];
} tn_patch_bar;

/* Pull the targets and compliances of one point's rows back; the first also adds to their wrenches. */
void tn_mujoco_rows_vjp(tn_patch_bar *patch_bar, tn_contact_point_bar *point_bar, tn_row_bar *rows_bar,
                        const tn_row *rows, const tn_touch *touch);
void tn_coulomb_rows_vjp(tn_patch_bar *patch_bar, tn_contact_point_bar *point_bar, const tn_row_bar *rows_bar,
                         const tn_row *rows, const tn_touch *touch);

#endif
