/* Posing and solving one stage. The adjoint poses the same problem again, so posing is apart from solving.
 *
 * Stage 0 is sim->step, and starting it forgets the last step. States and controls are copied. */
#ifndef TN_STEP_STAGE_H
#define TN_STEP_STAGE_H

#include "step/runge_kutta.h"

/* What posing a stage found at the greatest cost, for posing it again. */
typedef struct {
    const tn_real *mass, *factor, *free_velocity; /* Of its problem; NULL to compute them. */
    tn_contact_set found[TN_WIDTH];
} tn_cached_forward;

/* Where a stage is kept, and what it is for. */
typedef struct {
    tn_step_data *step;
    tn_contact_set *found; /* [TN_WIDTH] */
    const tn_cache *cache; /* [TN_WIDTH]: its warm start. */
    tn_role role;
    tn_step_data *before;            /* In a chain of bounces. */
    const tn_cached_forward *cached; /* NULL unless the stage is replayed. */
    double progress;                 /* How far into the step a stage of RK4 lies. */
} tn_stage_context;

static inline tn_contact_set *tn_found_in(tn_sim *sim, int stage) {
    return stage == 0 ? sim->found : sim->later_found[stage - 1];
}
/* The context of stage 0, or of a later one of RK4. */
static inline tn_stage_context tn_stage_context_of(tn_sim *sim, int stage, tn_role role) {
    return (tn_stage_context){tn_stage_of(sim, stage),
                              tn_found_in(sim, stage),
                              stage == 0 ? sim->cache : sim->stage_cache,
                              role,
                              NULL,
                              NULL,
                              tn_stage_time(stage)};
}
static inline tn_stage_context tn_first_context(tn_sim *sim) {
    return tn_stage_context_of(sim, 0, tn_law_of(sim->model)->restitution ? TN_SUBSTEP : TN_PLAIN);
}

/* Start stage 0 with only its kinematics, M and M's factor. */
tn_status tn_step_begin(tn_sim *sim, const tn_real *state, const tn_real *ctrl, tn_error *err);

/* The parts of tn_stage_pose, from which an impact poses a problem of its own. */
/* The stage's state, kinematics and forces. */
tn_status tn_stage_start(tn_sim *sim, const tn_stage_context *context, const tn_real *state,
                         const tn_real *ctrl, double extra_margin, tn_error *err);
/* M, or NULL if memory runs out. */
tn_real *tn_stage_mass(const tn_step_data *step, tn_arena *arena);
/* Start a problem with this matrix, which may be NULL for want of memory, and factor it. */
tn_status tn_stage_open_problem(tn_step_data *step, const tn_real *mass, tn_arena *arena, tn_error *err);
/* A whole step's problem without its rows. */
tn_status tn_stage_pose_motion(tn_step_data *step, tn_arena *arena, tn_error *err);

/* Everything before the solve. The solution is allocated, with zero impulses. */
tn_status tn_stage_pose(tn_sim *sim, const tn_stage_context *context, const tn_real *state,
                        const tn_real *ctrl, double extra_margin, tn_error *err);
/* Pose and solve, warm but without changing the warm start. Sets the report, but adds to its counts of work.
 * A solve that does not converge is no failure here. */
tn_status tn_stage_solve(tn_sim *sim, const tn_stage_context *context, const tn_real *state,
                         const tn_real *ctrl, tn_report reports[TN_WIDTH], tn_error *err);
/* Replace the live lanes' warm starts by a stage's impulses. */
tn_status tn_stage_remember(const tn_sim *sim, tn_cache caches[TN_WIDTH], const tn_step_data *stage,
                            tn_error *err);

/* Fail if any of these entries of a state, the first of which is `first`, has blown up. */
tn_status tn_check_bounded(const tn_model *model, const tn_real *values, int first, int count, tn_error *err);

#endif
