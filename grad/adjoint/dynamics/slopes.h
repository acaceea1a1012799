/* The adjoint of springs and dampers whose strength depends on the state. */
#ifndef TN_ADJOINT_DYNAMICS_SLOPES_H
#define TN_ADJOINT_DYNAMICS_SLOPES_H

#include "adjoint/dynamics/passive.h"
#include "dynamics/slopes.h"

typedef struct {
    tn_bar rate, damping, stiffness;
} tn_slopes_bar;

/* These add to `bar` and the model; so before tn_forces_vjp. At a velocity of 0, |v|
 * is differentiated from above, and flagged. */
void tn_dof_slopes_vjp(const tn_forces_bar *bar, int dof, tn_slopes_bar slopes_bar);
void tn_tendon_slopes_vjp(const tn_forces_bar *bar, int index, tn_slopes_bar slopes_bar);

/* For both excesses of one polynomial. Returns x_bar. */
static inline tn_bar tn_excess_vjp(const tn_model_bar *model_bar, tn_bar secant_bar, tn_bar tangent_bar,
                                   const tn_real poly[2], tn_real x) {
    const tn_bar first_bar = secant_bar + 2 * tangent_bar, second_bar = secant_bar + 3 * tangent_bar;
    tn_bar *poly_bar = tn_field_bar(model_bar, poly);
    poly_bar[0] += x * first_bar;
    poly_bar[1] += x * x * second_bar;
    return poly[0] * first_bar + 2 * poly[1] * x * second_bar;
}

/* A length of 0 is taken as fixed. */
static inline void tn_stretch_size_vjp(tn_bar *stretch_bar, tn_bar size_bar, const tn_joint *joint,
                                       const tn_real *stretch, int k) {
    if (!tn_joint_has_quaternion(joint->type)) {
        *stretch_bar += size_bar;
        return;
    }
    const tn_real size = tn_stretch_size(joint, stretch, k);
    tn_bar_accumulate_array(stretch_bar + k - k % 3, tn_bar_along(tn_bar_where(size > 0, size_bar / size),
                                                                  tn_vec3_load(stretch + k - k % 3)));
}

/* Returns stretch_bar. */
tn_bar tn_tendon_secant_vjp(const tn_model_bar *model_bar, tn_bar secant_bar, const tn_tendon *tendon,
                            tn_real stretch);

#endif
