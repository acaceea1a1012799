/* Mocap bodies whose poses come from the row of controls. */
#ifndef TN_DYNAMICS_MOCAP_H
#define TN_DYNAMICS_MOCAP_H

#include "dynamics/kinematics.h"
#include "model/inputs.h"

/* As it was given: the quaternion may have any length. */
typedef struct {
    tn_vec3 pos;
    tn_quat quat;
} tn_given_pose;

/* From seven inputs. */
tn_given_pose tn_given_pose_of(const tn_kinematics *kinematics, const tn_input *inputs);
void tn_place_mocap_body(const tn_kinematics *kinematics, int body);

#endif
