/* Every force at one state, except those of constraints. */
#ifndef TN_DYNAMICS_FORCES_H
#define TN_DYNAMICS_FORCES_H

#include "dynamics/inverse.h"
#include "dynamics/tendon.h"
#include "model/law.h"

typedef struct tn_centre tn_centre;
typedef struct tn_tumble tn_tumble;

/* One actuator at work, from its control to its force. */
typedef struct {
    tn_real velocity;
    tn_real ctrl;  /* As given. */
    tn_real input; /* The clamped control, or the activation. */
    tn_actuator_term gain, bias;
    tn_real demand; /* gain * input + bias */
    tn_real shared; /* The demand, scaled so that its tendon's total is within range. */
    tn_real force;
} tn_effort;

typedef struct {
    const tn_kinematics *kinematics;
    const tn_real *qvel, *act;
    const tn_real *ctrl; /* After their delays; NULL for zeros. */
    double progress;     /* The share of the step that has passed, which only delays heed. */
    const tn_tendon_path *tendons;
    tn_motion bias; /* At zero acceleration: its forces are those of gravity, Coriolis and gyration. */
    tn_spatial *fluid_speeds; /* [body_count]; NULL if there is no fluid. */
    tn_tumble *tumbles;       /* [tree_count]; NULL unless a step has added them. */
    tn_centre *centres;       /* [tree_count]; likewise, and only if some tree is jointed. */
    tn_real *compensation;    /* [nv]: the force that cancels weights. */

    const tn_tendon_path *transmissions; /* [actuator_count]: each actuator's length and moments. */
    tn_effort *efforts;                  /* [actuator_count] */
    tn_actuator_term
        *losses;        /* [actuator_count]: the cogging and friction of each DC motor, if there is one. */
    tn_real *act_rates; /* [na] */
    tn_real *tendon_demands; /* [tendon_count]: summed over the actuators of each. */
    tn_real *joint_demands;  /* [nv]: the actuators' force, before the joints' ranges. */
    tn_real *actuation;      /* [nv]: and after. */

    tn_real
        *applied; /* [nv]: actuation, passive and outside forces, but for dampers that are constraint rows. */
} tn_forces;

/* At the state that starts at kinematics->qpos. The inputs must outlive the result. False if memory runs out.
 */
bool tn_forces_compute(tn_forces *forces, const tn_kinematics *kinematics, const tn_tendon_path *tendons,
                       const tn_real *ctrl, double progress, tn_arena *arena);

/* As in MuJoCo, switching off both springs and dampers also stops drag and gravity compensation. */
static inline bool tn_passive_enabled(const tn_model *model) {
    return !(model->disabled.spring && model->disabled.damper);
}
static inline bool tn_actuation_enabled(const tn_model *model) {
    return model->actuated && !model->disabled.actuation;
}

#endif
