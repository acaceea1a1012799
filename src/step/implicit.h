/* Under MuJoCo's integrators other than discrete, damping stays out of the constraint problem. A second solve
 * takes its solution w to the new velocity: (M + hD + hB) (w - v+) = (hD + hB) (w - v). D is in
 * dynamics/damping.h. B is the derivative of the bias force: implicit has all of it, and implicitfast that of
 * lone free bodies. A lane without either keeps the bits of w. */
#ifndef TN_STEP_IMPLICIT_H
#define TN_STEP_IMPLICIT_H

#include "dynamics/forces.h"
#include "dynamics/tree_matrix.h"
#include "math/dense.h"

/* A lone free body's own block, which B makes unsymmetric. */
typedef struct {
    tn_real matrix[36], factor[36];
    tn_vec3 gyration[6]; /* The rows of hB, whose first three columns are zero. */
    tn_pivot pivots[6];
} tn_spinner;

typedef struct {
    tn_real *factor;       /* Of M + hD; NULL if v+ = w. */
    tn_real *damping;      /* hD, stored as M is. */
    const tn_real *skew;   /* What a fluid's lift adds to it for the spinners, or NULL. */
    tn_real *change;       /* [nv]: room for w - v. */
    tn_spinner **spinners; /* [tree_count]: NULL for a tree without B, or for all. */
    tn_tree_matrix whole;  /* Under implicit, the factor of M + hD + hB. `factor` is its lower part. */
    const tn_real *mass;   /* And M. */
} tn_implicit;

/* `damped` is M + hD, and `skew` may be NULL. The factor is left as a copy of the matrix. */
void tn_spinner_fill(tn_spinner *spinner, const tn_forces *forces, const tn_tree *tree, const tn_real *damped,
                     const tn_real *skew);

/* known_factor, unless NULL, is the factor that the same call found before. */
tn_status tn_implicit_prepare(tn_implicit *implicit, const tn_forces *forces, const tn_real *mass,
                              tn_real *known_factor, tn_arena *arena, tn_error *err);
/* next_qvel[nv] = v+, given solved[nv] = w. Not after preparing with a known factor. */
void tn_implicit_velocity(const tn_implicit *implicit, const tn_forces *forces, const tn_real *solved,
                          tn_real *next_qvel);

static inline tn_spinner *tn_spinner_of(const tn_implicit *implicit, int tree) {
    return implicit->spinners ? implicit->spinners[tree] : NULL;
}

#endif
