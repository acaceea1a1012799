/* What each law makes of a restraint's targets and compliances. Equalities are the same under both. */
#ifndef TN_CONSTRAINT_RESTRAINT_LAWS_H
#define TN_CONSTRAINT_RESTRAINT_LAWS_H

#include "constraint/restraint.h"
#include "constraint/softness.h"

/* Fill the restraint's rows, whose wrenches are set. */
void tn_restraint_rows(tn_row *rows, const tn_model *model, const tn_restraint *restraint,
                       const double *qvel);

/* The inverse weight of one of its two objects, for one row; NULL if there is no such object. */
static inline const double *tn_restraint_weight_of(const tn_model *model, const tn_restraint *restraint,
                                                   int side, int row) {
    return restraint->linkage ? &model->bodies[restraint->linkage->ends[side].body].inverse_weight[row / 3]
                              : restraint->combination.terms[side].inverse_weight;
}
static inline double tn_restraint_weight(const tn_model *model, const tn_restraint *restraint, int row) {
    const double *second = tn_restraint_weight_of(model, restraint, 1, row);
    return *tn_restraint_weight_of(model, restraint, 0, row) + (second ? *second : 0);
}

static inline double tn_restraint_position(const tn_restraint *restraint, int row) {
    return restraint->linkage ? restraint->linkage->error.at[row] : restraint->position;
}
/* The one position that sets the impedance of all its rows. */
static inline double tn_restraint_violation(const tn_restraint *restraint) {
    return restraint->linkage ? sqrt(tn_spatial_dot(&restraint->linkage->error, &restraint->linkage->error))
                              : restraint->position;
}
/* h K d + B */
static inline double tn_limit_resistance(const tn_spring *spring, double impedance, double timestep) {
    return tn_max(TN_TINY, timestep * spring->stiffness * impedance + spring->damping);
}

#endif
