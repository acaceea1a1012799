/* MuJoCo's soft rows under the discrete integrator or the flag diagexact. Once all rows are posed,
 * step/row_weights.h multiplies their compliances by what the mass matrix has to say.
 *
 * With the lookahead t, which is the step h under discrete and otherwise 0, a row's spring k = K d and damper
 * B act at the position and velocity that it will have a time t later. With s = 1 + t B + t^2 k, that gives
 *     target = u - h (B u + k (r + t u) + J-dot v) / s,      R = W (1 - d) / d / s,
 * where R stays above that of the greatest impedance. A contact or a limit with t^2 k > 1 would rebound, so
 * under `refsafe` it takes k = 1 / t^2 and keeps its damping ratio. */
#ifndef TN_CONSTRAINT_WEIGHED_ROWS_H
#define TN_CONSTRAINT_WEIGHED_ROWS_H

#include "constraint/contact.h"
#include "constraint/soft_rows.h"

static inline tn_real tn_row_lookahead(const tn_model *model) {
    return model->integrator == TN_DISCRETE ? model->timestep : tn_splat(0);
}

typedef enum {
    TN_ROW_DAMPS,  /* Friction, which has no position. */
    TN_ROW_HOLDS,  /* An equality. */
    TN_ROW_PUSHES, /* A contact or a limit. */
} tn_row_role;

typedef struct {
    tn_real stiffness, damping; /* k and B */
    tn_real softening;          /* Below 1 where refsafe has scaled B by this, and k by its square. */
    tn_real divisor;            /* s */
    tn_real compliance;         /* R / W */
} tn_row_spring;

#define TN_LEAST_COMPLIANCE_RATIO ((1 - TN_MOST_IMPEDANCE) / TN_MOST_IMPEDANCE)

tn_row_spring tn_row_spring_of(const tn_model *model, const tn_spring *spring, tn_real impedance,
                               tn_row_role role);
/* B u + k (r + t u) + J-dot v */
static inline tn_real tn_row_pull(const tn_model *model, const tn_row_spring *spring, tn_real position,
                                  tn_real velocity, tn_real bias) {
    return spring->damping * velocity + spring->stiffness * (position + tn_row_lookahead(model) * velocity) +
           bias;
}
static inline tn_row_role tn_constraint_role(const tn_constraint *constraint) {
    return tn_constraint_is_friction(constraint) ? TN_ROW_DAMPS
           : tn_constraint_is_limit(constraint)  ? TN_ROW_PUSHES
                                                 : TN_ROW_HOLDS;
}

/* As the mujoco law's own. The manifold has its springs. */
void tn_weighed_contact_rows(tn_row *rows, const tn_model *model, const tn_manifold_rows *manifold,
                             const tn_point_rows *point);
void tn_weighed_constraint_rows(tn_row *rows, const tn_model *model, const tn_constraint *constraint,
                                const tn_real *qvel);

#endif
