#include "adjoint/dynamics/mocap.h"

#include "adjoint/math/quat.h"
#include "adjoint/model/inputs.h"
#include "adjoint/model/state.h"

/* A change dq turns the frame by 2 vec(dq conjugate(unit)) / |q|, about the world's axes. */
static void given_pose_vjp(const tn_kinematics_bar *bar, const tn_pose_bar *pose_bar,
                           const tn_input *inputs) {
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

/* The turn is log(g) for g = next conjugate(now). Turning `next` turns g from the left, and `now` from the
 * right. */
static void travel_vjp(const tn_kinematics_bar *bar, const tn_spatial_bar *travel_bar, int body) {
    const tn_model *model = bar->kinematics->model;
    const tn_vec3 turn = tn_mocap_travel(bar->kinematics, body).angular;
    const tn_pose_bar next_bar = {travel_bar->linear,
                                  tn_quat_log_vjp(travel_bar->angular, tn_scale(-1, turn))},
                      now_bar = {tn_bar_scale(-1, travel_bar->linear),
                                 tn_quat_log_vjp(tn_bar_scale(-1, travel_bar->angular), turn)};
    given_pose_vjp(bar, &next_bar, tn_next_pose_inputs(model, body));
    given_pose_vjp(bar, &now_bar, tn_pose_inputs(model, body));
}

/* pose = (pos + elapsed shift, exp(elapsed turn) quat) */
void tn_place_mocap_body_vjp(const tn_kinematics_bar *bar, int body) {
    const tn_kinematics *kinematics = bar->kinematics;
    tn_pose_bar pose_bar = bar->bodies[body];
    if (bar->elapsed && tn_carrier_of(kinematics->model, body)) {
        const tn_spatial travel = tn_mocap_travel(kinematics, body);
        tn_spatial_bar part_bar = tn_spatial_bar_of(pose_bar.pos, pose_bar.turn), travel_bar = {0};
        *bar->elapsed += tn_spatial_bar_dot(&travel, &part_bar);
        tn_turn_vjp(&pose_bar.turn.x, part_bar.at + 3, tn_scale(-kinematics->elapsed, travel.angular));
        tn_spatial_bar_accumulate(&travel_bar, kinematics->elapsed, &part_bar);
        travel_vjp(bar, &travel_bar, body);
    }
    given_pose_vjp(bar, &pose_bar, tn_pose_inputs(kinematics->model, body));
}

tn_vec3_bar tn_carried_travel_vjp(const tn_kinematics_bar *bar, const tn_spatial_bar *travel_bar, int body,
                                  tn_vec3 point) {
    const int carrier = tn_carrier_of(bar->kinematics->model, body);
    if (!carrier) return (tn_vec3_bar){0};
    const tn_spatial travel = tn_mocap_travel(bar->kinematics, carrier);
    tn_spatial_bar own_bar = {.angular = travel_bar->angular};
    const tn_vec3_bar arm_bar = tn_velocity_at_vjp(&own_bar, travel_bar->linear, &travel,
                                                   tn_sub(point, bar->kinematics->bodies[carrier].pos));
    tn_bar_deduct(&bar->bodies[carrier].pos, arm_bar);
    travel_vjp(bar, &own_bar, carrier);
    return arm_bar;
}
