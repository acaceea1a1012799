/* One time step, in stages. The adjoint poses the same problem again, so posing is apart from solving. */
#ifndef TN_STEP_STEP_H
#define TN_STEP_STEP_H

#include "solver/cache.h"

/* Everything that a step computes. It lives in the workspace's arena until the next step. */
typedef struct {
    const tn_model *model;
    const double *qpos, *qvel, *ctrl; /* ctrl may be NULL. */
    double extra_reach;               /* Added where the step outran its first search for contacts. */
    tn_kinematics kinematics;
    double *damped_factor; /* Of M + hD if damping takes a second solve; else NULL. */
    double *reach;         /* [geom_count] */
    tn_contact_rows contacts;
    tn_problem problem;
    tn_solution solution;
    double *next_state;
} tn_step_data;

struct tn_sim {
    const tn_model *model;
    tn_options options;
    tn_cache cache;
    tn_arena arena;
    tn_contact_set found;
    tn_step_data step;
    tn_sim *probe; /* A second workspace, made when a sensor first needs a solve. */
};

/* A regime margin below this counts as a kink. */
#define TN_KINK_MARGIN 1e-6

/* Forget the last step, and start sim->step with its kinematics, M and M's factor. With `damped`, M + hD
 * stands for M. The state is copied. */
tn_status tn_step_begin(tn_sim *sim, const double *state, const double *ctrl, bool damped, tn_error *err);
/* Every stage before the solve; sim->step.solution is allocated, with zero impulses. */
tn_status tn_step_pose(tn_sim *sim, const double *state, const double *ctrl, double extra_reach,
                       tn_error *err);
/* Every stage after the solve: fill next_state from the solution. */
void tn_step_integrate(const tn_step_data *step);
/* All stages, on a state that has been checked, ending in sim->step.next_state. Updates the warm start unless
 * it fails outright. The report is a whole one. */
tn_status tn_step_run(tn_sim *sim, const double *state, const double *ctrl, tn_report *report, tn_error *err);

#endif
