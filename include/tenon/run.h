/* Runs that are broken off and resumed with their time and their controls. */
#ifndef TENON_RUN_H
#define TENON_RUN_H

#include "sim.h"
#include "trajectory.h"

/* Where a run stands. Zero is the default of every field after `size`. */
typedef struct {
    size_t size;
    double time;                   /* Seconds since the run began. */
    double *ctrl;                  /* [nu]: the controls that hold unless the schedule gives others. */
    const tn_trajectory *schedule; /* Controls over time, as tn_trajectory_controls takes them. */
    double schedule_start;         /* The run's time at the schedule's first row. */
    int left_schedule;             /* Set by tn_run_load: the saved run followed another schedule. */
} tn_run;

/* The run's time after some more steps, with the bits that an unbroken run's would have. */
TN_API double tn_run_time(const tn_model *model, const tn_run *run, int steps);
/* Fill controls[steps][nu] for the steps from run->time on. */
TN_API tn_status tn_run_controls(const tn_model *model, const tn_run *run, int steps, double *controls,
                                 tn_error *err);

/* Write a snapshot that also holds the run's time, its controls and its place in its schedule. */
TN_API tn_status tn_run_save(const tn_sim *sim, const double *state, const tn_run *run, const char *path,
                             tn_error *err);
/* Read any snapshot; add its inputs to the model, and set run->ctrl and run->schedule, first. A schedule that
 * holds the rows that the saved run has used goes on after them, and any other starts at its first row. If
 * the snapshot holds no run, the time is 0 and ctrl stays as it is. */
TN_API tn_status tn_run_load(tn_sim *sim, double *state, tn_run *run, const char *path, tn_error *err);

#endif
