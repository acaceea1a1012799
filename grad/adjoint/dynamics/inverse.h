/* The adjoint of inverse dynamics. With qvel NULL it is the derivative of forces_bar' M qacc. */
#ifndef TN_ADJOINT_DYNAMICS_INVERSE_H
#define TN_ADJOINT_DYNAMICS_INVERSE_H

#include "adjoint/dynamics/kinematics.h"
#include "dynamics/inverse.h"

/* What the reverse pass reads of tn_inverse_dynamics, which is all but the forces, at less cost. `bias` is
 * the same motion without qacc, or NULL if there is no qvel. False if memory runs out. */
bool tn_accelerate(tn_motion *motion, const tn_motion *bias, const tn_kinematics *kinematics,
                   tn_arena *arena);

/* qvel_bar and qacc_bar may be NULL. False if memory runs out. */
bool tn_inverse_dynamics_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar, tn_bar *qacc_bar,
                             const tn_bar *forces_bar, const tn_motion *motion, tn_arena *scratch);

/* The adjoints of one body's entries in a tn_motion. */
typedef struct {
    tn_spatial_bar twist, acceleration, wrench;
} tn_body_motion_bar;

/* Its part for a motion with velocities, less armatures, and for a loss that also reads those. It uses
 * bodies[body_count] up, and forces_bar may be NULL. */
void tn_body_motions_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar, tn_bar *qacc_bar,
                         tn_body_motion_bar *bodies, const tn_bar *forces_bar, const tn_motion *motion);

#endif
