/* What sets one contact law apart from another. Each law is one descriptor in constraint/laws/, with a twin
 * in grad/adjoint/. The rest of the step reads these fields, and never asks which law it is. */
#ifndef TN_MODEL_LAW_H
#define TN_MODEL_LAW_H

#include "model/model.h"

typedef struct tn_row tn_row;
typedef struct tn_manifold_rows tn_manifold_rows;
typedef struct tn_point_rows tn_point_rows;
typedef struct tn_constraint tn_constraint;

typedef struct {
    /* The choice of contact points. Speculative points lie on continuous manifolds, and they and limits get
     * their rows before they touch. Otherwise they are MuJoCo's points, within the geoms' margins. */
    bool speculative;
    /* The choice of integrator. The conserving one puts all damping and stiff springs inside the solve, and
     * keeps the energy of free motion. Otherwise the model's own integrator runs, as in MuJoCo. */
    bool conserving;
    bool restitution;    /* Fast points bounce. It needs both of the above. */
    bool mocap_velocity; /* A mocap body moves during a step, to its next pose. Otherwise it stands still. */

    /* Its rows: */
    bool reads_solref;     /* A contact's come from solref, solimp and margin; else from stiffness and
                              dissipation. */
    bool convex;           /* Friction cones are convex, or pyramids if the model asks; else Coulomb's. */
    double least_friction; /* Coefficients are raised to this, so that every friction row has a direction. */
    /* These fill the targets and compliances of rows whose wrenches are set. The first takes all the
     * problem's rows, and a manifold with its own points. */
    void (*contact_rows)(tn_row *rows, const tn_model *model, tn_manifold_rows *manifold,
                         const tn_point_rows *points);
    void (*constraint_rows)(tn_row *rows, const tn_model *model, const tn_constraint *constraint,
                            const tn_real *qvel);
} tn_law_descriptor;

/* Every law, as X(its tn_law, its name), and as the words of an MJCF keyword. */
#define TN_LAWS(X) X(TN_LAW_MUJOCO, mujoco) X(TN_LAW_COULOMB, coulomb)
#define TN_LAW_WORDS "mujoco coulomb"

extern const char *const tn_law_names[]; /* By tn_law, and then NULL. */

#define TN_DECLARE_LAW(law, name) extern const tn_law_descriptor tn_##name##_law;
TN_LAWS(TN_DECLARE_LAW)

static inline const tn_law_descriptor *tn_law_of(const tn_model *model) {
#define TN_LIST_LAW(law, name) [law] = &tn_##name##_law,
    static const tn_law_descriptor *const LAWS[] = {TN_LAWS(TN_LIST_LAW)};
    return LAWS[model->law];
}

/* Whether MuJoCo's discrete integrator runs; see dynamics/metric.h. */
static inline bool tn_is_discrete(const tn_model *model) {
    return model->integrator == TN_DISCRETE && !tn_law_of(model)->conserving;
}
/* Whether M + hD stands for M in the constraint problem. */
static inline bool tn_damps_in_solve(const tn_model *model) {
    return tn_law_of(model)->conserving || model->integrator == TN_DISCRETE;
}
/* Whether the mass matrix scales each row's compliance; see constraint/weighed_rows.h. */
static inline bool tn_weighs_rows(const tn_model *model) {
    return (model->integrator == TN_DISCRETE || model->enabled.exact_diagonal) &&
           tn_law_of(model)->reads_solref;
}
/* Whether a solref's time constant counts as two steps at least. */
static inline bool tn_bounds_time_constants(const tn_model *model) {
    return !model->disabled.refsafe && !tn_is_discrete(model);
}

#endif
