/* The damping matrix D, which stands for -d applied / d qvel where a step is implicit in the velocity.
 *
 * D is stored as M is, so it couples a dof only with its ancestors. Under the mujoco law other entries are
 * dropped, as MuJoCo drops them. Under coulomb D is made to bound the true matrix from above, which keeps any
 * damper stable, and to be continuous in the state. */
#ifndef TN_DYNAMICS_DAMPING_H
#define TN_DYNAMICS_DAMPING_H

#include "dynamics/forces.h"

typedef enum {
    TN_DAMP_NOTHING,
    TN_DAMP_JOINTS,
    TN_DAMP_ALL, /* Also tendons, actuators and drag. */
} tn_damping_scope;

static inline tn_damping_scope tn_damping_scope_of(const tn_model *model) {
    if (model->law == TN_LAW_COULOMB || model->integrator == TN_IMPLICIT_FAST) return TN_DAMP_ALL;
    if (model->integrator == TN_RK4 || model->disabled.euler_damp || model->disabled.damper)
        return TN_DAMP_NOTHING;
    return TN_DAMP_JOINTS;
}

/* False only if D is zero. */
bool tn_has_damping(const tn_model *model);
/* mass += h D. False if memory runs out. */
bool tn_add_damping(const tn_forces *forces, double *mass, tn_arena *scratch);

/* An actuator damps its own velocity by slope * share. */
typedef struct {
    double input; /* What the gain's velocity term multiplies. */
    double slope; /* -d demand / d velocity */
    double share; /* Below 1 where the force range holds the force. */
} tn_servo_damping;

tn_servo_damping tn_servo_damping_of(const tn_forces *forces, int index);

/* The part of a path that enters D as one, starting at its entry `first`: under mujoco all of it, under
 * coulomb as much as lies on one line of ancestors. With n parts, n sum J_k' J_k is at least J' J. */
tn_tendon_path tn_damped_part(const tn_model *model, const tn_tendon_path *path, int first);
int tn_damped_part_count(const tn_model *model, const tn_tendon_path *path);

#endif
