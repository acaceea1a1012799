/* One time step: one stage, four under RK4 or a chain of them with bounces, and an integration. */
#ifndef TN_STEP_STEP_H
#define TN_STEP_STEP_H

#include "constraint/constraint.h"
#include "dynamics/forces.h"
#include "solver/cache.h"
#include "step/bounce_data.h"
#include "step/coriolis.h"
#include "step/implicit.h"
#include "step/next_pose.h"

enum { TN_MAX_STAGES = 4 };

/* A dof's entry of M + hD, and of M. */
typedef struct {
    tn_real damped, bare;
} tn_diagonal;

typedef struct tn_noslip tn_noslip;

/* A stage: the constraint problem at one state, and its solution w. The acceleration is (w - qvel) / h. It
 * lives in the workspace's arena until the next step. */
typedef struct tn_step_data {
    const tn_model *model;
    const tn_real *qpos, *qvel, *ctrl; /* qpos starts the whole state. ctrl may be NULL. */
    double extra_margin;               /* Added where the step outran its first search for contacts. */
    tn_kinematics kinematics;
    tn_tendon_path *tendons;
    tn_forces forces;
    tn_real *margins; /* [geom_count] */
    tn_constraints constraints;
    tn_contact_rows contacts;
    tn_problem problem;
    const tn_diagonal *diagonals; /* [nv]; only under the discrete integrator, and if there are rows. */
    tn_solution solution;
    const tn_noslip *noslip; /* NULL unless that pass has changed the solution, */
    tn_solution soft;        /* which was then this. */
    tn_real *derivative;     /* Under RK4: the tangent's rate of change. */
    tn_real *next_state;     /* In the first stage: where the whole step ends. */

    /* With bounces: */
    tn_role role;
    struct tn_step_data *next;
    tn_bounce_data bounce;
} tn_step_data;

struct tn_sim {
    const tn_model *model;
    tn_options options;
    tn_cache cache[TN_WIDTH];
    tn_cache stage_cache[TN_WIDTH]; /* Starts each later solve within a step from the one before. */
    tn_arena arena;
    tn_contact_set found[TN_WIDTH];
    tn_contact_set gripped; /* Where the contacts of adhesion are looked for. */
    tn_step_data step;      /* The first stage. */
    tn_real timestep;       /* Of the last step; the model's may have changed since. */
    tn_implicit implicit;
    tn_coriolis coriolis;
    tn_next_pose next_pose;
    tn_sim *probe; /* A second workspace, made when a sensor first needs a solve. */

    /* Under RK4: */
    tn_step_data later_stages[TN_MAX_STAGES - 1];
    tn_contact_set later_found[TN_MAX_STAGES - 1][TN_WIDTH];
    tn_real *mean_derivative;

    tn_bounce_workspace bounces;

    /* At a width above 1: */
    tn_lane_set lanes; /* Those that hold a rollout. The others repeat one of them. */
    tn_lane_set
        deferred; /* Those that must take the last step at width 1. Their warm starts are untouched. */
    tn_arena *plain_scratch; /* An arena of width 1, for the narrow phase. */
};

/* The lanes whose step is still being taken here. */
static inline tn_lane_set tn_live_lanes(const tn_sim *sim) {
    return TN_WIDTH == 1 ? TN_ALL_LANES : sim->lanes & ~sim->deferred;
}
/* Leave lanes that need a rare path to width 1. At width 1 it does nothing. */
static inline void tn_defer(tn_sim *sim, tn_lane_set lanes) {
    if (TN_WIDTH > 1) sim->deferred |= lanes & sim->lanes;
}

/* Coulomb's friction does not creep. */
static inline bool tn_removes_slip(const tn_model *model) {
    return model->noslip.iterations > 0 && tn_law_of(model)->convex;
}
/* What solves the stage's problem. */
static inline const tn_solution *tn_soft_solution(const tn_step_data *stage) {
    return stage->noslip ? &stage->soft : &stage->solution;
}

static inline int tn_stage_count(const tn_model *model) {
    return model->integrator == TN_RK4 && !tn_law_of(model)->conserving ? TN_MAX_STAGES : 1;
}
static inline tn_step_data *tn_stage_of(tn_sim *sim, int stage) {
    return stage == 0 ? &sim->step : &sim->later_stages[stage - 1];
}

/* A whole step, from a state that has been checked, ending in sim->step.next_state. Updates the warm start
 * unless it fails outright. Above width 1, a failure means that every lane must take the step at width 1. */
tn_status tn_step_run(tn_sim *sim, const tn_real *state, const tn_real *ctrl, tn_report reports[TN_WIDTH],
                      tn_error *err);

/* Finish setting up a step whose stages have been replayed. known_factor is as in tn_implicit_prepare. */
tn_status tn_step_resume(tn_sim *sim, tn_real *next_state, tn_real *known_factor, tn_error *err);
/* Free what steps have left in the workspace, other than bounces. */
void tn_sim_release(tn_sim *sim);

#endif
