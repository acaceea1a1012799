/* Surfaces that move while their geoms do not, as a conveyor belt does.
 *
 * Friction sees their relative motion s along the contact's plane and about its normal. If a law gives a row
 * of velocity u the target T(u), the row now has T(u + s) - s. */
#ifndef TN_CONSTRAINT_SURFACE_VELOCITY_H
#define TN_CONSTRAINT_SURFACE_VELOCITY_H

#include "constraint/contact.h"

/* Of the second geom's surface relative to the first's, about the manifold's origin. NULL if memory runs out.
 */
const tn_spatial *tn_surface_twist(const tn_manifold_rows *manifold, const tn_kinematics *kinematics,
                                   tn_arena *arena);

/* One point as its law is to see it: alone, in a manifold whose twist includes s. */
typedef struct {
    tn_spatial slip; /* s, about the manifold's origin. */
    tn_manifold_rows manifold;
    tn_point_rows point;
} tn_carried_point;

void tn_carry_point(tn_carried_point *carried, const tn_point_rows *point);
/* Once the law has filled the manifold's rows. */
void tn_add_surface_velocity(tn_row *rows, const tn_model *model, const tn_manifold_rows *manifold,
                             const tn_point_rows *points);

#endif
