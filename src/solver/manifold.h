/* Solving one group's rows together, while the rest of the island stands still.
 *
 * The group sees the bodies only through its 6 x 6 mobility W = B M^-1 B', so no body is touched until its
 * points agree. Passes of the natural map converge slowly where points are redundant; a Newton step on the
 * six components of the total wrench, kept only if it helps, takes them the rest of the way. */
#ifndef TN_SOLVER_MANIFOLD_H
#define TN_SOLVER_MANIFOLD_H

#include "solver/attempt.h"

/* What a pass needs of one row. */
typedef struct {
    tn_spatial response; /* W e */
    double weight, step; /* The natural map's weight, and its reciprocal. */
} tn_pass_row;

typedef struct {
    const tn_group *group;
    tn_spatial mobility[6];
    tn_pass_row *rows; /* The group's own. */
    bool simultaneous; /* Update all points from the same twist, so that their order does not matter. */
} tn_manifold_system;

/* Fill system->rows from the other fields. */
void tn_manifold_prepare(const tn_manifold_system *system, const tn_problem *problem);
/* Improve the group's impulses, given its twist. Returns the change of its wrench. */
tn_spatial tn_manifold_solve(const tn_manifold_system *system, const tn_attempt *attempt, tn_spatial twist);

#endif
