/* The end of a discrete step. A lone free body on which no row and no tendon's or actuator's slope acts takes
 * its gyroscopic force implicitly. With H = M + hD, its new velocity solves (H + hB) (w - v+) = hB (w - v).
 */
#ifndef TN_STEP_FREE_SPIN_H
#define TN_STEP_FREE_SPIN_H

#include "step/step.h"

static inline bool tn_path_moves_tree(const tn_model *model, const tn_tendon_path *path, int tree) {
    for (int k = 0; k < path->dof_count; k++)
        if (model->dofs[path->dofs[k]].tree == tree) return true;
    return false;
}
/* The lanes in which a tree is such a body. */
tn_mask tn_spins_freely(const tn_step_data *step, int tree);
/* Take next_qvel[nv] from w to v+. */
void tn_spin_free_bodies(const tn_step_data *step, tn_real *next_qvel);

#endif
