/* Walks along the dofs that move a body. */
#ifndef TN_DYNAMICS_CHAIN_H
#define TN_DYNAMICS_CHAIN_H

#include "dynamics/kinematics.h"

/* The dofs that move one of two bodies but not the other, in descending order. */
typedef struct {
    int next[2];
    int dof;
    int side;    /* Which of the two bodies it moves. */
    double sign; /* 1 for the second body's, -1 for the first's. */
} tn_chain;

static inline tn_chain tn_chain_between(const tn_model *model, int first_body, int second_body) {
    return (tn_chain){.next = {model->bodies[first_body].last_dof, model->bodies[second_body].last_dof}};
}
static inline bool tn_chain_next(tn_chain *chain, const tn_model *model) {
    if (chain->next[0] == chain->next[1]) return false;
    chain->side = chain->next[1] > chain->next[0];
    chain->dof = chain->next[chain->side];
    chain->sign = chain->side ? 1 : -1;
    chain->next[chain->side] = model->dofs[chain->dof].parent;
    return true;
}
/* At least as many dofs as move either body. */
static inline int tn_chain_bound(tn_chain chain, const tn_model *model) {
    int bound = 0;
    for (int side = 0; side < 2; side++)
        if (chain.next[side] >= 0) bound += model->dofs[chain.next[side]].depth + 1;
    return bound;
}
static inline bool tn_chain_is_empty(tn_chain chain) {
    return chain.next[0] == chain.next[1];
}

/* The velocity that the walk's dof gives the second body's point, relative to the first's at the same place.
 */
static inline tn_vec3 tn_chain_velocity(const tn_kinematics *kinematics, const tn_chain *chain,
                                        tn_vec3 point) {
    const tn_vec3 arm = tn_sub(point, tn_tree_origin(kinematics, kinematics->model->dofs[chain->dof].tree));
    return tn_scale(chain->sign, tn_velocity_at(&kinematics->dof_twists[chain->dof], arm));
}

/* How one body moves while no dof accelerates, about its tree's origin. */
typedef struct {
    tn_spatial twist, acceleration;
} tn_drift;

tn_drift tn_body_drift(const tn_kinematics *kinematics, const tn_real *qvel, int body);
/* S qvel over the group of dofs that ends with `last`. */
tn_spatial tn_dof_group_twist(const tn_kinematics *kinematics, const tn_real *qvel, int last);

/* The acceleration of the body's point at `arm` from that origin. */
static inline tn_vec3 tn_drift_at(const tn_drift *drift, tn_vec3 arm) {
    return tn_add(tn_velocity_at(&drift->acceleration, arm),
                  tn_cross(drift->twist.angular, tn_velocity_at(&drift->twist, arm)));
}

#endif
