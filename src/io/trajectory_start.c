/* A starting state from a trajectory: each value that it gives is used, or refused by name. */
#include <stdlib.h>

#include "base/error.h"
#include "io/trajectory.h"
#include "io/trajectory_names.h"
#include "model/inputs.h"
#include "model/state.h"
#include "step/sensor.h"

typedef struct {
    const tn_model *model;
    const tn_trajectory *trajectory;
    int *signals; /* Of each column. */
    int *columns; /* Of each entry of the state, or -1 if the trajectory has no value for it. */
} start_reader;

static const char *name_of(const start_reader *r, int signal) {
    return tn_model_name(r->model, TN_SIGNAL, signal);
}

/* The first entry from `first` up to `end` that has no value, or -1. */
static int first_missing(const start_reader *r, int first, int end) {
    for (; first < end; first++)
        if (r->columns[first] < 0) return first;
    return -1;
}

/* An entry of the state that the signal may depend on and that has no value, or -1. */
static int missing_for(const start_reader *r, const tn_signal *signal) {
    const tn_model *model = r->model;
    if (signal->type == TN_SIGNAL_SENSOR) {
        const tn_sensor *sensor = &model->sensors[signal->index];
        const bool of_pose = tn_sensor_need(sensor) == TN_NEEDS_POSES ||
                             sensor->type == TN_SENSOR_JOINT_POS || sensor->type == TN_SENSOR_BALL_QUAT;
        return first_missing(r, 0, of_pose ? model->nq : model->nq + model->nv);
    }
    const bool of_body = signal->type == TN_SIGNAL_BODY_POSITION;
    const int body = of_body ? signal->index : model->sites[signal->index].body;
    for (int dof = model->bodies[body].last_dof; dof >= 0; dof = model->dofs[dof].parent) {
        const tn_joint *joint = &model->joints[model->dofs[dof].joint];
        const int first = joint->first_qpos;
        if (of_body && joint->body == body && joint->type == TN_JOINT_FREE)
            return first_missing(r, first + signal->component, first + signal->component + 1);
        const int missing = first_missing(r, first, first + tn_joint_qpos_count(joint->type));
        if (missing >= 0) return missing;
    }
    return -1;
}

/* Any other signal follows from the state. It says nothing new only if that part of the state is given too.
 */
static tn_status find_columns(const start_reader *r, tn_error *err) {
    const tn_trajectory *trajectory = r->trajectory;
    bool any = false;
    for (int i = 0; i < tn_state_size(r->model); i++) r->columns[i] = -1;
    for (int column = 0; column < trajectory->columns; column++) {
        const tn_signal *signal = &r->model->signals[r->signals[column]];
        if (tn_trajectory_first_row(trajectory, &column, 1) < 0) continue;
        if (signal->type == TN_SIGNAL_STATE) r->columns[signal->index] = column;
        any = true;
    }
    if (!any) return tn_fail(err, TN_BAD_INPUT, "no column has a value to start from");
    for (int column = 0; column < trajectory->columns; column++) {
        const tn_signal *signal = &r->model->signals[r->signals[column]];
        if (signal->type == TN_SIGNAL_STATE || tn_signal_is_given(signal)) continue;
        const int missing = missing_for(r, signal);
        if (missing >= 0 && tn_trajectory_first_row(trajectory, &column, 1) >= 0)
            return tn_fail(
                err, TN_BAD_INPUT,
                "a start cannot be set from %s, which is no entry of the state; give %s, or leave the "
                "column out",
                name_of(r, r->signals[column]), name_of(r, missing));
    }
    return TN_OK;
}

/* Four numbers from different rows, or from the reference pose, would make another orientation. */
static tn_status check_quaternion(const start_reader *r, int first, tn_error *err) {
    static const char *const PARTS[] = {"qw", "qx", "qy", "qz"};
    const int *columns = r->columns + first, missing = first_missing(r, first, first + 4);
    if (columns[0] < 0 && columns[1] < 0 && columns[2] < 0 && columns[3] < 0) return TN_OK;
    if (missing >= 0)
        return tn_fail(err, TN_BAD_INPUT,
                       "the quaternion in qpos.%d to qpos.%d lacks %s (%s); give all four or none", first,
                       first + 3, name_of(r, missing), PARTS[missing - first]);
    if (tn_trajectory_first_row(r->trajectory, columns, 4) >= 0) return TN_OK;
    return tn_fail(err, TN_BAD_INPUT, "no row has all of the quaternion in qpos.%d to qpos.%d", first,
                   first + 3);
}

/* An entry of qpos that a column which is no signal seems to stand for, and that has no value; or -1. */
static int missing_for_skipped(const start_reader *r, const char *name) {
    const tn_model *model = r->model;
    if (tn_column_looks_like_position(name)) return first_missing(r, 0, model->nq);
    const bool is_orientation = tn_column_looks_like_orientation(name);
    int named = -1, missing = -1;
    if (tn_model_find(model, TN_JOINT, name, &named, NULL) == TN_OK) {
        const tn_joint *joint = &model->joints[named];
        return first_missing(r, joint->first_qpos, joint->first_qpos + tn_joint_qpos_count(joint->type));
    }
    for (const tn_joint *joint = model->joints; is_orientation && joint < model->joints + model->joint_count;
         joint++) {
        if (!tn_joint_has_quaternion(joint->type)) continue;
        const int first = joint->first_qpos + tn_joint_scalar_count(joint->type);
        if (r->columns[first] >= 0) return -1;
        if (missing < 0) missing = first;
    }
    return missing;
}

static tn_status check_skipped(const start_reader *r, tn_error *err) {
    for (int i = 0; r->trajectory->skipped && i < r->trajectory->skipped_count; i++) {
        const char *name = r->trajectory->skipped[i];
        const int missing = name ? missing_for_skipped(r, name) : -1;
        if (missing >= 0)
            return tn_fail(err, TN_BAD_INPUT,
                           "a start cannot be set from column \"%.200s\", which is no signal; give %s, or "
                           "leave the column out",
                           name, name_of(r, missing));
    }
    return TN_OK;
}

static void copy_first(const start_reader *r, int first, int count, double *state) {
    const int row =
        r->columns[first] < 0 ? -1 : tn_trajectory_first_row(r->trajectory, r->columns + first, count);
    for (int i = first; row >= 0 && i < first + count; i++)
        state[i] = tn_trajectory_cell(r->trajectory, row, r->columns[i]);
}

static tn_status read_start(const start_reader *r, double *state, tn_error *err) {
    const tn_joint *joints = r->model->joints, *end = joints + r->model->joint_count;
    TN_TRY(find_columns(r, err));
    for (const tn_joint *joint = joints; joint < end; joint++)
        if (tn_joint_has_quaternion(joint->type))
            TN_TRY(check_quaternion(r, joint->first_qpos + tn_joint_scalar_count(joint->type), err));
    TN_TRY(check_skipped(r, err));
    for (int i = 0; i < tn_state_size(r->model); i++) copy_first(r, i, 1, state);
    for (const tn_joint *joint = joints; joint < end; joint++)
        if (tn_joint_has_quaternion(joint->type))
            copy_first(r, joint->first_qpos + tn_joint_scalar_count(joint->type), 4, state);
    return TN_OK;
}

tn_status tn_trajectory_start(const tn_model *model, const tn_trajectory *trajectory, double *state,
                              tn_error *err) {
    if (!state) return tn_fail(err, TN_BAD_INPUT, "the state is NULL");
    start_reader r = {.model = model, .trajectory = trajectory};
    tn_status status = tn_trajectory_bind_new(model, trajectory, &r.signals, err);
    if (status == TN_OK) {
        r.columns = calloc((size_t)tn_state_size(model) + 1, sizeof *r.columns);
        status = r.columns ? read_start(&r, state, err) : tn_out_of_memory(err);
        if (status != TN_OK && trajectory->header_line > 0)
            tn_error_prefix(err, "%s:%d: ", tn_trajectory_source(trajectory), trajectory->header_line);
        else if (status != TN_OK)
            tn_error_prefix(err, "%s: ", tn_trajectory_source(trajectory));
    }
    free(r.columns);
    free(r.signals);
    return status;
}
