/* Why a rollout does not depend on a parameter. */
#ifndef TN_IDLE_H
#define TN_IDLE_H

#include "meetings.h"

/* A parameter of a geom's surface, by how a contact mixes it with the other geom's. */
typedef struct {
    int geom;          /* -1 for any other parameter. */
    size_t offset;     /* In a tn_surface. */
    int friction_kind; /* Sliding, torsional or rolling; or -1. */
    bool is_restitution;
    bool of_coulomb, of_mujoco; /* Only that law uses it. */
    bool is_mixed;              /* Priority decides whose value counts. Margins only add. */
} tn_trait;

tn_trait tn_trait_of(const tn_model *model, int parameter);
static inline const double *tn_trait_in(const tn_trait *trait, const tn_surface *surface) {
    return (const double *)((const char *)surface + trait->offset);
}
static inline bool tn_law_uses(const tn_model *model, const tn_trait *trait) {
    return !(tn_law_of(model)->reads_solref ? trait->of_coulomb : trait->of_mujoco);
}
/* By how much one surface's value wins over another's at equal priority, as a share of their sizes: 0 at a
 * tie, and negative where it loses. 1 for a value that is averaged. */
double tn_trait_advantage(const tn_model *model, const tn_trait *trait, const tn_surface *own,
                          const tn_surface *other);
/* Of a geom or an explicit pair. */
bool tn_is_sliding_friction(const tn_model *model, int parameter);
/* Whether a parameter is the time constant of a solref, and so short that two steps take its place. */
bool tn_is_too_short_a_time(const tn_model *model, int parameter);

/* Write the cause, as a clause, if it is one that the model and the meetings show. */
bool tn_explain_idle(const tn_model *model, const tn_meetings *meetings, int parameter, tn_error *cause);

#endif
