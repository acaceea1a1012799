/* The adjoint of kinematics. Later stages add to its poses and twists; one pass takes them to qpos. */
#ifndef TN_ADJOINT_DYNAMICS_KINEMATICS_H
#define TN_ADJOINT_DYNAMICS_KINEMATICS_H

#include "adjoint/math/spatial.h"
#include "adjoint/model/model.h"
#include "dynamics/kinematics.h"

typedef struct {
    const tn_kinematics *kinematics;
    const tn_model_bar *model_bar;
    tn_pose_bar *bodies, *geoms, *sites, *inertials;
    tn_spatial_bar *dof_twists;
} tn_kinematics_bar;

/* Start from zero. False if memory runs out. */
bool tn_kinematics_bar_open(tn_kinematics_bar *bar, const tn_kinematics *kinematics,
                            const tn_model_bar *model_bar, tn_arena *arena);
/* momentum = I twist for a moving body. Adds to the body's parameters and pose, and returns twist_bar. */
tn_spatial_bar tn_body_momentum_vjp(const tn_kinematics_bar *bar, int index,
                                    const tn_spatial_bar *momentum_bar, const tn_spatial *twist);
/* Add to qpos_bar[nv] and the model's placements and joints. This uses `bar` up. */
void tn_kinematics_vjp(const tn_kinematics_bar *bar, tn_bar *qpos_bar);

#endif
