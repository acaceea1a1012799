#include "dynamics/mocap.h"

tn_given_pose tn_given_pose_of(const tn_kinematics *kinematics, const tn_input *inputs) {
    tn_real values[TN_POSE_SIZE];
    for (int k = 0; k < TN_POSE_SIZE; k++)
        values[k] = tn_input_value(kinematics->model, kinematics->ctrl, &inputs[k]);
    return (tn_given_pose){tn_vec3_load(values), tn_quat_load(values + TN_POSE_QUAT)};
}

void tn_place_mocap_body(const tn_kinematics *kinematics, int body) {
    const tn_given_pose given = tn_given_pose_of(kinematics, tn_pose_inputs(kinematics->model, body));
    kinematics->orientations[body] = tn_quat_unit(given.quat);
    kinematics->bodies[body] = (tn_pose){given.pos, tn_quat_matrix(kinematics->orientations[body])};
}
