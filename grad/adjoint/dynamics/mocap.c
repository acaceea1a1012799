#include "adjoint/dynamics/mocap.h"

#include "adjoint/model/inputs.h"

/* A change dq turns the frame by 2 vec(dq conjugate(unit)) / |q|, about the world's axes. */
void tn_given_pose_vjp(const tn_kinematics_bar *bar, const tn_pose_bar *pose_bar, const tn_input *inputs) {
    const tn_quat quat = tn_given_pose_of(bar->kinematics, inputs).quat, unit = tn_quat_unit(quat);
    const tn_vec3_bar scaled = tn_bar_scale(2 / tn_quat_norm(quat), pose_bar->turn);
    tn_bar values_bar[TN_POSE_SIZE] = {0};
    tn_bar_accumulate_array(values_bar, pose_bar->pos);
    values_bar[TN_POSE_QUAT] = -tn_bar_dot(unit.v, scaled);
    tn_bar_accumulate_array(values_bar + TN_POSE_QUAT + 1,
                            tn_bar_sub(tn_bar_scale(unit.w, scaled), tn_bar_cross(unit.v, scaled)));
    for (int k = 0; k < TN_POSE_SIZE; k++)
        tn_input_value_vjp(bar->model_bar, bar->ctrl, values_bar[k], &inputs[k]);
}
