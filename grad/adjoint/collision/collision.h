/* The adjoint of contact points, with the features that gave them held fixed. */
#ifndef TN_ADJOINT_COLLISION_COLLISION_H
#define TN_ADJOINT_COLLISION_COLLISION_H

#include "adjoint/model/model.h"
#include "collision/collision.h"

typedef struct {
    tn_vec3_bar pos, normal, tangent;
    tn_bar distance, share;
} tn_contact_point_bar;

/* Pull point_bar back to the poses and sizes of the manifold's two geoms. */
void tn_contact_point_vjp(const tn_model_bar *model_bar, tn_pose_bar *geom_poses_bar,
                          const tn_contact_point_bar *point_bar, const tn_pose *geom_poses,
                          const tn_manifold *manifold, const tn_contact_point *point);

#endif
