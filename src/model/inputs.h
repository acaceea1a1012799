/* Finding a model's inputs, and their values in a row of controls. */
#ifndef TN_MODEL_INPUTS_H
#define TN_MODEL_INPUTS_H

#include "model/model.h"

/* The first of a body's six, one for each dof, and the first of a mocap body's TN_MOCAP_INPUTS. */
static inline const tn_input *tn_wrench_inputs(const tn_model *model, int body) {
    return model->inputs + 6 * (body - 1);
}
static inline const tn_input *tn_joint_force_inputs(const tn_model *model) {
    return tn_wrench_inputs(model, model->body_count);
}
static inline const tn_input *tn_pose_inputs(const tn_model *model, int body) {
    return tn_joint_force_inputs(model) + model->nv + TN_MOCAP_INPUTS * (model->bodies[body].mocap - 1);
}
static inline const tn_input *tn_next_pose_inputs(const tn_model *model, int body) {
    return tn_pose_inputs(model, body) + TN_POSE_SIZE;
}

/* The input in a column from nu on. */
static inline const tn_input *tn_input_in(const tn_model *model, int column) {
    return &model->inputs[model->taken_inputs[column - model->nu]];
}
static inline bool tn_is_next_pose(const tn_input *input) {
    return input->kind == TN_INPUT_POSE && input->component >= TN_POSE_SIZE;
}
/* Which part of a quaternion it is, from 0 for w; negative if none. */
static inline int tn_quat_part(const tn_input *input) {
    return input->kind == TN_INPUT_POSE ? input->component % TN_POSE_SIZE - TN_POSE_QUAT : -1;
}
static inline bool tn_takes_any(const tn_input *first, int count) {
    while (count > 0 && first[count - 1].column < 0) count--;
    return count > 0;
}

/* A signal's place in a row of controls, or -1. */
static inline int tn_signal_column(const tn_model *model, const tn_signal *signal) {
    if (signal->type == TN_SIGNAL_INPUT) return model->inputs[signal->index].column;
    return signal->type == TN_SIGNAL_CTRL ? signal->index : -1;
}
static inline bool tn_signal_is_given(const tn_signal *signal) {
    return signal->type == TN_SIGNAL_CTRL || signal->type == TN_SIGNAL_INPUT;
}

/* The column that holds an input's value, or -1. A next pose that is not taken is the present one. */
static inline int tn_source_column(const tn_input *input) {
    return input->column < 0 && tn_is_next_pose(input) ? input[-TN_POSE_SIZE].column : input->column;
}
/* The parameter that stands in for an entry of a pose. */
static inline const tn_real *tn_pose_parameter(const tn_model *model, const tn_input *input) {
    const tn_placement *frame = &model->bodies[input->element].frame;
    const int part = tn_quat_part(input);
    return part < 0 ? &frame->pos.x + TN_POSE_QUAT + part : &frame->quat.w + part;
}
/* ctrl may be NULL. */
static inline tn_real tn_input_value(const tn_model *model, const tn_real *ctrl, const tn_input *input) {
    const int column = tn_source_column(input);
    if (ctrl && column >= 0) return ctrl[column];
    return input->kind == TN_INPUT_POSE ? *tn_pose_parameter(model, input) : tn_splat(0);
}

#if TN_WIDTH == 1
/* Write the row that NULL stands for. */
void tn_controls_at_rest(const tn_model *model, double *ctrl);
/* Set each quaternion control of four zeros to 1 0 0 0. Both are no rotation, but zeros have no derivative.
 */
void tn_fill_blank_quaternions(const tn_model *model, double *ctrl);
/* Make each next pose in a row the present one. */
void tn_stop_mocap_bodies(const tn_model *model, double *ctrl);
/* Make the model take an input, with the rest of its quaternion. */
void tn_take_input(tn_model *model, const tn_input *input);
/* Refuse the four numbers of a mocap quaternion, whose w is `first`, if they cannot be normalised. */
tn_status tn_check_pose_quat(const tn_model *model, const tn_input *first, const double quat[4],
                             tn_error *err);
/* Write a keyframe's mocap poses into a row. */
tn_status tn_apply_key_poses(const tn_model *model, int key, double *ctrl, tn_error *err);
/* If the name is that of an input which this body cannot have, say why. */
bool tn_explain_missing_input(const tn_model *model, const char *name, tn_error *err);
#endif

#endif
