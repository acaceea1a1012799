/* The adjoint of the forces at one state. Open it, add to whatever a loss depends on, and close it. */
#ifndef TN_ADJOINT_DYNAMICS_FORCES_H
#define TN_ADJOINT_DYNAMICS_FORCES_H

#include "adjoint/dynamics/tendon.h"
#include "dynamics/forces.h"

typedef struct {
    tn_bar value, partials[2];
} tn_actuator_term_bar;

typedef struct {
    tn_bar velocity, input, shared, force;
    tn_actuator_term_bar gain, bias;
} tn_effort_bar;

typedef struct tn_centre_bar tn_centre_bar;

/* Each array is the adjoint of its namesake in tn_forces. */
typedef struct {
    const tn_forces *forces;
    const tn_model_bar *model_bar;
    tn_arena *arena;
    tn_kinematics_bar kinematics;
    tn_bar *qpos, *qvel, *act, *ctrl; /* The caller's arrays, but with delays ctrl is its own. */
    tn_bar *given_ctrl;               /* The caller's. */
    tn_tendon_path_bar *tendons, *transmissions;
    tn_effort_bar *efforts;
    tn_actuator_term_bar *losses;
    tn_bar *act_rates, *compensation, *actuation, *applied;
    tn_bar *stretches; /* [nv]: of tn_joint_stretch. NULL unless the model has polynomials. */
    /* Only with forces->centres: */
    tn_centre_bar *centres;
    tn_bar *bias; /* Of bias.forces. */
} tn_forces_bar;

/* Start from zero; results will be added to the tangent state_bar and to ctrl_bar[nu]. Both return false if
 * memory runs out. */
bool tn_forces_bar_open(tn_forces_bar *bar, const tn_forces *forces, const tn_model_bar *model_bar,
                        tn_bar *state_bar, tn_bar *ctrl_bar, tn_arena *arena);
/* Take everything, through the tendons and the kinematics, to the state, the controls and the model. */
bool tn_forces_vjp(const tn_forces_bar *bar);

#endif
