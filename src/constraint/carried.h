/* Rows on bodies that a moving mocap body carries.
 *
 * A row sees the velocity J w + c, where c is what the mocap bodies add. So its target loses c. */
#ifndef TN_CONSTRAINT_CARRIED_H
#define TN_CONSTRAINT_CARRIED_H

#include "constraint/constraint.h"
#include "constraint/contact.h"
#include "dynamics/mocap.h"

static inline int tn_manifold_body(const tn_model *model, const tn_manifold_rows *manifold, int side) {
    return model->geoms[manifold->geom[side]].body;
}
static inline bool tn_manifold_is_carried(const tn_model *model, const tn_manifold_rows *manifold) {
    return tn_mocap_may_move(model) && tn_carrier_of(model, tn_manifold_body(model, manifold, 0)) !=
                                           tn_carrier_of(model, tn_manifold_body(model, manifold, 1));
}
static inline bool tn_linkage_is_carried(const tn_model *model, const tn_linkage *linkage) {
    return linkage &&
           (tn_carrier_of(model, linkage->ends[0].body) || tn_carrier_of(model, linkage->ends[1].body));
}

/* What mocap bodies add to the twist of a manifold's second geom relative to its first, about a point. */
tn_spatial tn_carried_twist(const tn_kinematics *kinematics, const tn_manifold_rows *manifold, tn_vec3 point);
/* The same for the twist of a linkage's group. */
tn_spatial tn_carried_linkage_twist(const tn_kinematics *kinematics, const tn_linkage *linkage);
/* The part of that along a point's normal. */
static inline tn_real tn_carried_parting(const tn_kinematics *kinematics, const tn_point_rows *point) {
    if (!tn_manifold_is_carried(kinematics->model, point->manifold)) return tn_splat(0);
    return tn_dot(point->normal, tn_carried_twist(kinematics, point->manifold, point->pos).linear);
}

/* Call these only if tn_mocap_may_move. */
void tn_carry_contacts(const tn_problem *problem, const tn_contact_rows *contacts,
                       const tn_kinematics *kinematics);
void tn_carry_linkages(const tn_problem *problem, const tn_constraints *constraints);

#endif
