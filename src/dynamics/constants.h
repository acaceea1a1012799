/* Constants that follow from a model's parameters. */
#ifndef TN_DYNAMICS_CONSTANTS_H
#define TN_DYNAMICS_CONSTANTS_H

#include "dynamics/kinematics.h"

/* Fill every derived field. Fails, naming the joint, if the mass matrix is singular at the reference pose. */
tn_status tn_model_derive(tn_model *model, tn_error *err);

/* The reference pose, at which inverse weights are taken. */
typedef struct {
    tn_kinematics kinematics;
    double *factor; /* Of the mass matrix. */
} tn_reference_pose;

tn_status tn_reference_pose_compute(tn_reference_pose *reference, const tn_model *model, tn_arena *arena,
                                    tn_error *err);
/* The twist of a body's centre of mass per unit velocity of a dof that moves it. */
tn_spatial tn_centre_twist(const tn_kinematics *kinematics, int body, int dof);
/* MuJoCo takes 1 / mass as the inverse weight of a lone body that only slides along its own principal axes.
 */
bool tn_is_plain_slider(const tn_model *model, int body);

#endif
