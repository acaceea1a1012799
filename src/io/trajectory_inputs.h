/* The columns of a trajectory that are inputs from outside. `signals` holds each column's signal. */
#ifndef TN_IO_TRAJECTORY_INPUTS_H
#define TN_IO_TRAJECTORY_INPUTS_H

#include "io/trajectory.h"
#include "model/inputs.h"

/* NULL if the signal is no input. */
static inline const tn_input *tn_signal_input(const tn_model *model, int signal) {
    return model->signals[signal].type == TN_SIGNAL_INPUT ? &model->inputs[model->signals[signal].index]
                                                          : NULL;
}

/* Refuse a header with part of a mocap quaternion. */
tn_status tn_check_pose_columns(const tn_model *model, const int *signals, int columns, tn_error *err);
/* Refuse a row that gives part of one, or one of length 0. values[input_count] is scratch. */
tn_status tn_check_pose_row(const tn_model *model, const tn_trajectory *trajectory, const int *signals,
                            int row, double *values, tn_error *err);

/* Write a column of a mocap pose to control[step * nu], for the steps from `first_step` on. The column of a
 * quaternion's w writes all four parts, and the others none. Under a law that gives mocap bodies a velocity,
 * the pose glides from each row to the next, if they are samples of one motion; otherwise it holds. */
void tn_follow_pose(const tn_model *model, const tn_trajectory *trajectory, const int *signals, int column,
                    double first_step, int steps, double *control);

#endif
