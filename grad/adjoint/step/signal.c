#include "adjoint/step/signal.h"

#include "adjoint/dynamics/kinematics.h"
#include "model/state.h"

/* A turn d about the body's axes changes a quaternion by q (0, d / 2). */
static void qpos_vjp(const tn_model *model, tn_bar *qpos_bar, tn_bar value_bar, const double *qpos,
                     int index) {
    const tn_joint *joint = tn_joint_of_qpos(model, index);
    const int scalars = tn_joint_scalar_count(joint->type), offset = index - joint->first_qpos;
    if (offset < scalars) {
        qpos_bar[joint->first_dof + offset] += value_bar;
        return;
    }
    double picked[4] = {0};
    picked[offset - scalars] = 0.5;
    const tn_quat q = tn_quat_load(qpos + joint->first_qpos + scalars);
    tn_bar_gain_array(qpos_bar + joint->first_dof + scalars,
                      tn_bar_along(value_bar, tn_quat_product(tn_quat_conjugate(q), tn_quat_load(picked)).v));
}

bool tn_signals_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                    const tn_bar *values_bar, const tn_signal_set *signals, const double *state,
                    tn_arena *scratch) {
    const tn_model *model = signals->model;
    const tn_arena_mark mark = scratch->top;
    tn_kinematics kinematics;
    tn_kinematics_bar bar = {0};
    for (int i = 0; i < signals->count; i++) {
        const tn_signal *signal = &model->signals[signals->indices[i]];
        if (tn_signal_needs_kinematics(signal)) {
            if (!bar.bodies && !(tn_kinematics_compute(&kinematics, model, state, scratch) &&
                                 tn_kinematics_bar_open(&bar, &kinematics, model_bar, scratch)))
                return false;
            tn_bar_gain(&bar.bodies[signal->index].pos,
                        tn_bar_along(values_bar[i], tn_mat3_identity().axis[signal->component]));
        } else if (signal->type == TN_SIGNAL_CTRL) {
            ctrl_bar[signal->index] += values_bar[i];
        } else if (signal->index < model->nq) {
            qpos_vjp(model, state_bar, values_bar[i], state, signal->index);
        } else {
            state_bar[signal->index - model->nq + model->nv] += values_bar[i];
        }
    }
    if (bar.bodies) tn_kinematics_vjp(&bar, state_bar);
    tn_arena_release(scratch, mark);
    return true;
}
