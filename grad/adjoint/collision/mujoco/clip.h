/* The adjoint of the corners of an overlap, with the two features and the order of their cuts held fixed. */
#ifndef TN_ADJOINT_COLLISION_MUJOCO_CLIP_H
#define TN_ADJOINT_COLLISION_MUJOCO_CLIP_H

#include "adjoint/collision/pair.h"

/* It takes the point `first` of a manifold, and those right after it that have the same features. Returns the
 * index of the last that it took. */
int tn_clip_vjp(tn_pair_bar *pair, const tn_manifold_bar *bar, int first);

#endif
