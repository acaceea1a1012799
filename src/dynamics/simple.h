/* MuJoCo's "simple" bodies, for which it takes shortcuts that change its results. */
#ifndef TN_DYNAMICS_SIMPLE_H
#define TN_DYNAMICS_SIMPLE_H

#include "model/model.h"

/* A tree of one body, which moves only along or about its own principal axes. MuJoCo keeps only the diagonal
 * of its mass matrix. */
tn_mask tn_has_diagonal_mass(const tn_model *model, int index);
/* Such a body without a free joint. MuJoCo gives a free one's implicit step a full matrix. */
tn_mask tn_is_simple_body(const tn_model *model, int index);
/* A simple body that only slides. MuJoCo takes 1 / mass as its inverse weight, and its dofs'. */
tn_mask tn_is_plain_slider(const tn_model *model, int index);

#endif
