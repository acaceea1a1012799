/* Mocap bodies whose poses come from the row of controls.
 *
 * Under a law with mocap_velocity, each goes from its pose to its next one during the step: its origin along
 * a line, and its axes about one axis, both at a steady rate. */
#ifndef TN_DYNAMICS_MOCAP_H
#define TN_DYNAMICS_MOCAP_H

#include "dynamics/kinematics.h"
#include "model/inputs.h"
#include "model/law.h"

/* As it was given: the quaternion may have any length. */
typedef struct {
    tn_vec3 pos;
    tn_quat quat;
} tn_given_pose;

/* From seven inputs. */
tn_given_pose tn_given_pose_of(const tn_kinematics *kinematics, const tn_input *inputs);
void tn_place_mocap_body(const tn_kinematics *kinematics, int body);

static inline bool tn_mocap_may_move(const tn_model *model) {
    return model->takes[TN_INPUT_POSE] && tn_law_of(model)->mocap_velocity;
}

/* The rest is for a model of which that holds. */

/* The mocap body with a next pose that this body is or descends from; else 0. */
int tn_carrier_of(const tn_model *model, int body);
/* The shift of a mocap body's origin and its turn in one step, in the world's axes. */
tn_spatial tn_mocap_travel(const tn_kinematics *kinematics, int body);
/* What a body's carrier adds to the shift of one of its points in a step, and to its turn. */
tn_spatial tn_carried_travel(const tn_kinematics *kinematics, int body, tn_vec3 point);

#endif
