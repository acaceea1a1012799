/* Seeded scenes in which every parameter has a value of its own, and two trees press on each other. */
#ifndef TN_TESTS_GRAD_RANDOM_SCENE_H
#define TN_TESTS_GRAD_RANDOM_SCENE_H

#include "grad/trial.h"

/* Any run of this many seeds holds each pair of solids with each condim. */
enum { SCENE_CYCLE = 24 };

/* A rollout with a random start, controls and loss. */
trial random_trial(int seed, tn_law law, const char *cone, int steps, const tn_options *options);
/* The same, of a mechanism from support/random_tree.h with its constraints. */
trial random_tree_trial(int seed, tn_law law, int steps, const tn_options *options);
/* A spinning box that strikes the floor in its second step, and bounces on. */
trial bouncing_trial(int steps, const tn_options *options);

#endif
