/* The adjoint of kinematics. Later stages add to its poses and twists; one pass takes them to qpos. */
#ifndef TN_ADJOINT_DYNAMICS_KINEMATICS_H
#define TN_ADJOINT_DYNAMICS_KINEMATICS_H

#include "adjoint/math/spatial.h"
#include "adjoint/model/model.h"
#include "dynamics/kinematics.h"

typedef struct {
    const tn_kinematics *kinematics;
    const tn_model_bar *model_bar;
    tn_bar *ctrl; /* The caller's, who sets it. While it is NULL, mocap poses are those of the parameters. */
    tn_bar *elapsed; /* Likewise, in a stage after a bounce; else NULL. */
    tn_pose_bar *bodies, *geoms, *sites, *inertials;
    tn_spatial_bar *dof_twists;
    tn_inertia_bar *inertias;
} tn_kinematics_bar;

/* Start from zero. False if memory runs out. */
bool tn_kinematics_bar_open(tn_kinematics_bar *bar, const tn_kinematics *kinematics,
                            const tn_model_bar *model_bar, tn_arena *arena);
/* momentum = I twist for a moving body. Adds to the adjoint of I, and returns twist_bar. */
static inline tn_spatial_bar tn_body_momentum_vjp(const tn_kinematics_bar *bar, int index,
                                                  const tn_spatial_bar *momentum_bar,
                                                  const tn_spatial *twist) {
    tn_inertia_product_vjp(&bar->inertias[index], momentum_bar, twist);
    return tn_bar_momentum(&bar->kinematics->inertias[index], momentum_bar);
}
/* sum = S rates, over a run of dofs. rates_bar may be NULL. */
static inline void tn_dof_sum_vjp(const tn_kinematics_bar *bar, tn_bar *rates_bar,
                                  const tn_spatial_bar *sum_bar, const tn_real *rates, int first, int count) {
    for (int i = first; i < first + count; i++) {
        tn_spatial_bar_accumulate(&bar->dof_twists[i], rates[i], sum_bar);
        if (rates_bar) rates_bar[i] += tn_spatial_bar_dot(&bar->kinematics->dof_twists[i], sum_bar);
    }
}
/* Uses twists_bar[body_count] up. */
void tn_body_twists_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar, tn_spatial_bar *twists_bar,
                        const tn_real *qvel);
/* The adjoint of tn_apply_wrenches, in two parts. This gives that of each body's own wrench, or NULL if
 * memory runs out. */
tn_spatial_bar *tn_wrenches_bar(const tn_kinematics *kinematics, const tn_bar *forces_bar, tn_arena *arena);
/* And this adds to the dofs' twists. It takes each body's own wrench, and uses them up. */
void tn_apply_wrenches_vjp(const tn_kinematics_bar *bar, const tn_bar *forces_bar, tn_spatial *wrenches);
/* Add to qpos_bar[nv] and the model's placements and joints. This uses `bar` up. */
void tn_kinematics_vjp(const tn_kinematics_bar *bar, tn_bar *qpos_bar);

#endif
