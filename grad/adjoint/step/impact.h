/* The adjoint of an impact. */
#ifndef TN_ADJOINT_STEP_IMPACT_H
#define TN_ADJOINT_STEP_IMPACT_H

#include "adjoint/collision/collision.h"
#include "adjoint/step/stage.h"

/* Of tn_parting. Adds to the point, the dofs' twists and velocity_bar[nv]. */
void tn_parting_vjp(const tn_kinematics_bar *bar, tn_contact_point_bar *point_bar, tn_bar *velocity_bar,
                    tn_bar parting_bar, const tn_touch *touch, const double *velocity);
/* Take point_bar to the geoms. */
void tn_touch_point_vjp(const tn_kinematics_bar *bar, const tn_contact_point_bar *point_bar,
                        const tn_touch *touch);

/* Prepare `struck`, the motion at the acceleration w - v from rest. False if memory runs out. */
bool tn_impact_adjoint_prepare(tn_motion *struck, const tn_step_data *impact, tn_arena *arena);
/* Take the state's adjoint in `bar` from after the impact to before it. False if memory runs out. */
bool tn_impact_vjp(const tn_forces_bar *bar, const tn_stage_adjoint *adjoint, const tn_motion *struck);

#endif
