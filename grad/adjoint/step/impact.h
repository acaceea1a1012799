/* The adjoint of an impact. */
#ifndef TN_ADJOINT_STEP_IMPACT_H
#define TN_ADJOINT_STEP_IMPACT_H

#include "adjoint/collision/collision.h"
#include "adjoint/step/stage.h"
#include "step/impact_energy.h"

/* Of tn_parting. Adds to the point, the dofs' twists and velocity_bar[nv]. Returns the adjoint of the
 * manifold's lever. */
tn_vec3_bar tn_parting_vjp(const tn_kinematics_bar *bar, tn_contact_point_bar *point_bar,
                           tn_bar *velocity_bar, tn_bar parting_bar, const tn_point_rows *point,
                           const double *velocity);
/* Take both to the geoms. */
void tn_point_geometry_vjp(const tn_forces_bar *bar, const tn_contact_point_bar *point_bar,
                           tn_vec3_bar lever_bar, const tn_point_rows *point);
/* Of a limit's position. */
void tn_stop_position_vjp(const tn_forces_bar *bar, tn_bar position_bar, const tn_constraint *stop);

/* The adjoints of what is read of a solved stage. */
typedef struct {
    tn_bar *velocity;  /* [nv] */
    tn_load_bar loads; /* Its arrays may be NULL. */
    tn_bar weight;     /* Of tn_chain_weight. */
} tn_reading_bar;

/* What any number of reverse passes through an impact share. */
typedef struct {
    const tn_step_data *step;
    tn_solve_adjoint solve;
    tn_energy_terms terms;
    double *momentum; /* [nv]: M u, beside those terms. */
    tn_motion change; /* From rest, at the acceleration d. */
    tn_stage_adjoint at_rest;
} tn_impact_adjoint;

tn_status tn_impact_adjoint_prepare(tn_impact_adjoint *adjoint, const tn_step_data *impact, tn_arena *arena,
                                    tn_error *err);
/* As tn_stage_vjp. It uses `end` up. */
bool tn_impact_vjp(const tn_forces_bar *bar, const tn_reading_bar *end, const tn_impact_adjoint *adjoint);
/* What tn_parting_vjp leaves out: the part that mocap bodies add. */
void tn_carried_parting_vjp(const tn_kinematics_bar *bar, tn_contact_point_bar *point_bar, tn_bar parting_bar,
                            const tn_point_rows *point);

#endif
