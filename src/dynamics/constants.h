/* Constants that follow from a model's parameters. */
#ifndef TN_DYNAMICS_CONSTANTS_H
#define TN_DYNAMICS_CONSTANTS_H

#include "dynamics/simple.h"
#include "dynamics/tendon.h"

/* Fill every derived field. Fails, naming the joint, if the mass matrix is singular at the reference pose. */
tn_status tn_model_derive(tn_model *model, tn_error *err);

/* The reference pose, at which inverse weights are taken. */
typedef struct {
    tn_kinematics kinematics;
    tn_tendon_path *tendons, *transmissions;
    double *factor; /* Of the whole mass matrix. */
} tn_reference_pose;

tn_status tn_reference_pose_compute(tn_reference_pose *reference, const tn_model *model, tn_arena *arena,
                                    tn_error *err);
/* The pose in which every joint's spring rests, and the tendons there. NULL if memory runs out. */
tn_tendon_path *tn_spring_pose_compute(tn_kinematics *kinematics, const tn_model *model, tn_arena *arena);
/* response[nv] = M^-1 J' for a tendon or a transmission. */
void tn_path_response(const tn_reference_pose *reference, const tn_tendon_path *path, double *response);
/* The twist of a body's centre of mass per unit velocity of a dof that moves it. */
tn_spatial tn_centre_twist(const tn_kinematics *kinematics, int body, int dof);

#endif
