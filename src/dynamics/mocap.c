#include "dynamics/mocap.h"

tn_given_pose tn_given_pose_of(const tn_kinematics *kinematics, const tn_input *inputs) {
    tn_real values[TN_POSE_SIZE];
    for (int k = 0; k < TN_POSE_SIZE; k++)
        values[k] = tn_input_value(kinematics->model, kinematics->ctrl, &inputs[k]);
    return (tn_given_pose){tn_vec3_load(values), tn_quat_load(values + TN_POSE_QUAT)};
}

tn_spatial tn_mocap_travel(const tn_kinematics *kinematics, int body) {
    const tn_given_pose now = tn_given_pose_of(kinematics, tn_pose_inputs(kinematics->model, body)),
                        next = tn_given_pose_of(kinematics, tn_next_pose_inputs(kinematics->model, body));
    return tn_spatial_of(tn_sub(next.pos, now.pos),
                         tn_quat_log(tn_quat_product(next.quat, tn_quat_conjugate(now.quat))));
}

void tn_place_mocap_body(const tn_kinematics *kinematics, int body) {
    tn_given_pose given = tn_given_pose_of(kinematics, tn_pose_inputs(kinematics->model, body));
    if (kinematics->elapsed != 0) {
        const tn_spatial travel = tn_mocap_travel(kinematics, body);
        given.pos = tn_add(given.pos, tn_scale(kinematics->elapsed, travel.linear));
        given.quat = tn_quat_product(tn_quat_exp(tn_scale(kinematics->elapsed, travel.angular)), given.quat);
    }
    kinematics->orientations[body] = tn_quat_unit(given.quat);
    kinematics->bodies[body] = (tn_pose){given.pos, tn_quat_matrix(kinematics->orientations[body])};
}

int tn_carrier_of(const tn_model *model, int body) {
    while (model->bodies[body].parent > 0) body = model->bodies[body].parent;
    return model->bodies[body].mocap && tn_takes_any(tn_next_pose_inputs(model, body), TN_POSE_SIZE) ? body
                                                                                                     : 0;
}

tn_spatial tn_carried_travel(const tn_kinematics *kinematics, int body, tn_vec3 point) {
    const int carrier = tn_carrier_of(kinematics->model, body);
    if (!carrier) return (tn_spatial){0};
    const tn_spatial travel = tn_mocap_travel(kinematics, carrier);
    return tn_spatial_of(tn_velocity_at(&travel, tn_sub(point, kinematics->bodies[carrier].pos)),
                         travel.angular);
}
