/* Projected Gauss-Seidel and Jacobi sweeps over an island's manifolds. */
#ifndef TN_SOLVER_SWEEP_H
#define TN_SOLVER_SWEEP_H

#include "solver/manifold.h"

typedef struct tn_sweep_group tn_sweep_group;

/* Starts zeroed but for `jacobi`, and is filled by the first sweep. */
typedef struct {
    /* Update every manifold from the same velocities, each seeing its share of the trees' masses. */
    bool jacobi;
    tn_sweep_group *groups;
    int sweeps;
} tn_sweeper;

/* One sweep, after which the residual is up to date. False if memory runs out. */
bool tn_sweep(tn_sweeper *sweeper, tn_attempt *attempt);

#endif
