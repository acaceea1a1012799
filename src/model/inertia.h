/* The mass and inertia of bodies. */
#ifndef TN_MODEL_INERTIA_H
#define TN_MODEL_INERTIA_H

#include "model/draft.h"

/* The principal moments of a symmetric tensor, largest first, and the rotation to their axes. */
tn_quat tn_principal_axes(const tn_mat3 *tensor, double moments[3]);
/* The same, where entries that differ by the rounding of single precision count as equal. The poses in a
 * pickle of format 1 refer to the `coarse` axes. */
tn_quat tn_mesh_principal_axes(const tn_mat3 *tensor, bool coarse, double moments[3]);
/* A mesh's frame often all but equals its body's, or its body's inertial frame. MuJoCo then takes that one.
 */
void tn_snap_mesh_frame(tn_placement *frame, const tn_placement *inertial);
/* By how much the largest moment exceeds the sum of the others, which in a real body it cannot. */
double tn_inertia_excess(const double moments[3], int *largest);
/* Lower a moment that exceeds the sum of the other two to that sum. */
void tn_inertia_bound(double moments[3]);

static inline bool tn_inertia_is_from_geoms(const tn_inertia_rules *rules, const tn_draft_body *body) {
    return rules->source == TN_FROM_GEOMS_UNLESS_GIVEN ? !body->has_inertial
                                                       : rules->source == TN_FROM_GEOMS_ALWAYS;
}
/* Give a body the mass, centre and inertia of its geoms, unless they weigh nothing. */
void tn_inertia_from_geoms(tn_body *body, const tn_draft_geom *const *geoms, int count);
/* Add the mass and inertia of another body, whose inertial frame is given in this one. */
void tn_inertia_combine(tn_body *body, const tn_body *other);
/* Raise a body's mass and inertia to their bounds, and balance or refuse an unphysical inertia. */
tn_status tn_inertia_apply_rules(tn_body *body, const tn_inertia_rules *rules, tn_error *err);
void tn_inertia_scale_to_total(tn_model *model, double total_mass);

#endif
