/* MuJoCo's general collider, for a caller that wants to see the deepest point first. */
#ifndef TN_COLLISION_MUJOCO_CONVEX_H
#define TN_COLLISION_MUJOCO_CONVEX_H

#include "collision/distance/deepest.h"

/* Add the corners of the overlap of a face with a face or an edge, if those lie flat at the deepest point. */
bool tn_add_flat_points(tn_pair *pair, const tn_deepest *deepest);
/* Add the points of two solids whose deepest point is within the margin. */
void tn_convex_points(tn_pair *pair, const tn_deepest *deepest);

#endif
