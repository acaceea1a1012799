/* Matching a trajectory's columns to a model's signals. */
#ifndef TN_IO_TRAJECTORY_H
#define TN_IO_TRAJECTORY_H

#include <tenon/trajectory.h>

/* Check a trajectory against a model, and write each column's index among the model's signals to
 * signals[columns]. Afterwards there is at least one row, times are finite and increase, no two columns
 * hold the same quantity, values are finite or NaN, and whole quaternions are near unit length. */
tn_status tn_trajectory_bind(const tn_model *model, const tn_trajectory *trajectory, int *signals,
                             tn_error *err);

/* The parts of that check. Their messages do not name the trajectory. */
tn_status tn_trajectory_check_shape(const tn_trajectory *trajectory, tn_error *err);
/* *bad_row is the row at fault, or -1. */
tn_status tn_trajectory_check_rows(const tn_model *model, const tn_trajectory *trajectory, const int *signals,
                                   int *bad_row, tn_error *err);

#endif
