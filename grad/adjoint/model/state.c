#include "adjoint/model/state.h"

/* A change dq turns the frame by 2 vec(conjugate(unit) dq) / |q|. */
void tn_quat_turn_vjp(tn_bar *quat_bar, tn_vec3_bar turn_bar, tn_quat quat) {
    const tn_quat unit = tn_quat_unit(quat);
    const tn_vec3_bar scaled = tn_bar_scale(2 / tn_quat_norm(quat), turn_bar);
    quat_bar[0] -= tn_bar_dot(unit.v, scaled);
    tn_bar_accumulate_array(quat_bar + 1,
                            tn_bar_add(tn_bar_scale(unit.w, scaled), tn_bar_cross(unit.v, scaled)));
}

void tn_reference_qpos_vjp(const tn_model_bar *model_bar, const tn_bar *qpos_bar) {
    const tn_model *model = model_bar->model;
    for (int j = 0; j < model->joint_count; j++) {
        const tn_joint *joint = &model->joints[j];
        const tn_placement *frame = &model->bodies[joint->body].frame;
        const tn_bar *own = qpos_bar + joint->first_dof;
        if (joint->type == TN_JOINT_FREE) {
            tn_field_accumulate(model_bar, &frame->pos, tn_bar_load(own));
            tn_placement_turn_accumulate(model_bar, frame, tn_bar_load(own + 3));
        } else if (joint->type != TN_JOINT_BALL) {
            *tn_field_bar(model_bar, &joint->reference) += *own;
        }
    }
}

/* For q+ = q exp(r), with t = |r| and K = [r]x, a turn d of q and a change dr turn q+ by
 *     (I - sin t / t K + (1 - cos t) / t^2 K^2) d + (I - (1 - cos t) / t^2 K + (t - sin t) / t^3 K^2) dr. */
void tn_turn_vjp(tn_bar *turn_bar, tn_bar *rotation_bar, tn_vec3 rotation) {
    const tn_real square = tn_dot(rotation, rotation);
    /* The series is exact to rounding below 0.03 rad, where the closed forms cancel. */
    tn_real second = (1 - square / 12 * (1 - square / 30 * (1 - square / 56))) / 2;
    tn_real third = (1 - square / 20 * (1 - square / 42 * (1 - square / 72))) / 6;
    if (tn_any(square > 1e-3)) {
        const tn_real angle = tn_sqrt(square);
        const tn_sincos turn = tn_sincos_of(angle);
        second = tn_select(square > 1e-3, (1 - turn.cos) / square, second);
        third = tn_select(square > 1e-3, (angle - turn.sin) / (square * angle), third);
    }
    const tn_vec3_bar once = tn_bar_cross(rotation, tn_bar_load(turn_bar)),
                      twice = tn_bar_cross(rotation, once);
    tn_bar_accumulate_array(rotation_bar, tn_bar_add(tn_bar_scale(second, once), tn_bar_scale(third, twice)));
    tn_bar_accumulate_array(turn_bar,
                            tn_bar_add(tn_bar_scale(1 - square * third, once), tn_bar_scale(second, twice)));
}

void tn_qpos_move_vjp(const tn_model *model, tn_bar *qpos_bar, tn_bar *move_bar, tn_real scale,
                      const tn_real *direction) {
    for (int i = 0; i < model->nv; i++) move_bar[i] = qpos_bar[i];
    for (int j = 0; j < model->joint_count; j++) {
        const tn_joint *joint = &model->joints[j];
        const int first = joint->first_dof + tn_joint_scalar_count(joint->type);
        if (tn_joint_has_quaternion(joint->type))
            tn_turn_vjp(qpos_bar + first, move_bar + first, tn_scale(scale, tn_vec3_load(direction + first)));
    }
}
