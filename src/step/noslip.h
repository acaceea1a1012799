/* MuJoCo's removal of creep, after a stage's soft problem is solved. It runs at width 1 only.
 *
 * Gauss-Seidel sweeps give each set of friction impulses the value that brings its rows nearest to their
 * targets, without compliance. Normal impulses stay as they are. The sweeps are few, and their result depends
 * on their order and number, so they are part of the step's definition. The adjoint runs through them
 * backward. */
#ifndef TN_STEP_NOSLIP_H
#define TN_STEP_NOSLIP_H

#include "step/friction_sets.h"

/* One change of a set's impulses. */
typedef struct tn_friction_update {
    const tn_friction_set *set;
    double before[TN_MOST_BALL_SIZE], after[TN_MOST_BALL_SIZE];
    double multiplier; /* Of the ball; 0 inside it. */
    const struct tn_friction_update *previous;
} tn_friction_update;

struct tn_noslip {
    tn_friction_sets friction;
    const tn_friction_update *last;
    double margin; /* How near an update was to the rim of its ball, or a sweep to being the last. */
};

/* Replace step->solution, and keep the soft one as step->soft. Lowers the report's regime margin, unless that
 * is NULL. */
tn_status tn_remove_slip(tn_step_data *step, tn_report *report, tn_arena *arena, tn_error *err);

/* velocity += M^-1 G' (to - from) */
void tn_friction_set_push(const tn_friction_set *set, const double *from, const double *to, double *velocity);

#endif
