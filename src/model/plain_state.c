/* The functions on a user's state, which are not part of the kernel. */
#include "model/state.h"

#include "base/error.h"
#include "model/inputs.h"

/* Quaternions are normalised on use, which allows for files with few digits but not for a wrong column. */
static const double QUATERNION_SLACK = 0.1;

void tn_state_move(const tn_model *model, double *state, const double *tangent) {
    if (!model || !state || !tangent) return;
    tn_qpos_move(model, state, 1, tangent);
    for (int i = 0; i < model->nv + model->na; i++) state[model->nq + i] += tangent[model->nv + i];
}

void tn_state_difference(const tn_model *model, const double *from, const double *to, double *tangent) {
    if (!model || !from || !to || !tangent) return;
    for (int j = 0; j < model->joint_count; j++) {
        const tn_joint *joint = &model->joints[j];
        const int scalars = tn_joint_scalar_count(joint->type);
        const double *a = from + joint->first_qpos, *b = to + joint->first_qpos;
        double *d = tangent + joint->first_dof;
        for (int i = 0; i < scalars; i++) d[i] = b[i] - a[i];
        if (!tn_joint_has_quaternion(joint->type)) continue;
        const tn_quat turn =
            tn_quat_product(tn_quat_conjugate(tn_quat_load(a + scalars)), tn_quat_load(b + scalars));
        tn_vec3_store(d + scalars, tn_quat_log(turn));
    }
    for (int i = 0; i < model->nv + model->na; i++)
        tangent[model->nv + i] = to[model->nq + i] - from[model->nq + i];
}

/* The values are those of the signals from `first` on. */
static tn_status check_finite(const tn_model *model, const double *values, int first, int count,
                              tn_error *err) {
    for (int i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return tn_fail(err, TN_BAD_INPUT, "%s is %g; give a finite number",
                           model->text + model->signals[first + i].name, values[i]);
    return TN_OK;
}

static tn_status check_inputs(const tn_model *model, const double *ctrl, tn_error *err) {
    for (int i = model->nu; i < tn_control_count(model); i++)
        if (!isfinite(ctrl[i]))
            return tn_fail(err, TN_BAD_INPUT, "%s is %g; give a finite number",
                           tn_model_name(model, TN_CTRL, i), ctrl[i]);
    for (int i = model->nu; i < tn_control_count(model); i++)
        if (tn_quat_part(tn_input_in(model, i)) == 0)
            TN_TRY(tn_check_pose_quat(model, tn_input_in(model, i), ctrl + i, err));
    return TN_OK;
}

tn_status tn_state_check(const tn_model *model, const double *state, const double *ctrl, tn_error *err) {
    if (!state) return tn_fail(err, TN_BAD_INPUT, "the state is NULL");
    const int size = tn_state_size(model);
    TN_TRY(check_finite(model, state, 0, size, err));
    if (ctrl) TN_TRY(check_finite(model, ctrl, size, model->nu, err));
    if (ctrl) TN_TRY(check_inputs(model, ctrl, err));
    for (int j = 0; j < model->joint_count; j++) {
        const tn_joint *joint = &model->joints[j];
        if (!tn_joint_has_quaternion(joint->type)) continue;
        const int first = joint->first_qpos + tn_joint_scalar_count(joint->type);
        const double length = tn_quat_norm(tn_quat_load(state + first));
        if (!(fabs(length - 1) <= QUATERNION_SLACK))
            return tn_fail(err, TN_BAD_INPUT, "the quaternion in qpos.%d to qpos.%d has length %g, not 1",
                           first, first + 3, length);
    }
    return TN_OK;
}
