/* The coulomb law's search: sweep two geoms to where they meet, and blend their points there. */
#ifndef TN_COLLISION_COULOMB_COULOMB_H
#define TN_COLLISION_COULOMB_COULOMB_H

#include "collision/coulomb/seam.h"

/* `travel` is that of the two geoms' bodies, or NULL to take them where they are. */
void tn_search_coulomb(tn_pair *pair, const int geoms[2], const tn_travel *const *travel,
                       const tn_tiling *tiling);

/* Its last stage, for points on a plane that are not blended. */
void tn_sweep_over_plane(tn_pair *pair, const tn_travel *const *travel);

/* Soft contacts give way to a body that is fast or heavy enough, and then push it out on the far side. So the
 * inner sphere of the geom that moves, or else of the smaller, is hard, with a manifold of its own. This
 * turns a pair whose points have been kept into that search, and is false if the sphere is beyond the margin.
 */
bool tn_search_inner_sphere(tn_pair *pair, const int geoms[2], const tn_travel *const *travel);

#endif
