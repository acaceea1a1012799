/* Timing several runs of one scene. They take turns, so that a busy spell slows them alike. */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "scene.h"

typedef enum {
    STEP,
    COULOMB_STEP,
    GRADIENT, /* Forward and reverse, for the start, the controls and every parameter. */
    LINEARIZE,
    MUJOCO_STEP,
    MUJOCO_DIFFERENCES, /* Forward mjd_transitionFD, at every tenth step. */
    ONE_THREAD,         /* A batch of gradients from different starts, timed by the wall clock. */
    TWO_THREADS,        /* Its gradients must have the bits of ONE_THREAD's. */
    RUN_COUNT
} run;

typedef struct {
    double microseconds[RUN_COUNT]; /* Of the thread's CPU time, per step: the median of the turns. */
    int unconverged[2];             /* Steps of a rollout, by law. */
    double iterations;              /* Sweeps and Newton iterations per step, under the last law to run. */
    double bytes;                   /* Of the model and its workspace under the mujoco law. */
} timings;

/* Bit r of `entrants` enters run r. */
timings race(const scene *s, unsigned entrants);

#endif
