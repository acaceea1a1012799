/* The settings of <compiler><lengthrange>, by which step/length_range.h finds how far a muscle can stretch.
 */
#ifndef TN_MODEL_LENGTH_SEARCH_H
#define TN_MODEL_LENGTH_SEARCH_H

#include <stdbool.h>

typedef struct {
    bool enabled;
    bool keeps_given;    /* A range that the file gives stands. */
    bool takes_limits;   /* A limited joint or tendon gives its own range. */
    double acceleration; /* The norm of the joint acceleration that the pull would cause alone. */
    double most_force;   /* The norm of its joint force, unless this is 0. */
    double decay_time;   /* Of the velocity. */
    double timestep;     /* 0 for the model's. */
    double duration;     /* Of each pull. */
    double watch;        /* The time at its end in which the length must have settled, */
    double tolerance;    /* to this share of the range. */
} tn_length_search;

static inline tn_length_search tn_default_length_search(void) {
    return (tn_length_search){.enabled = true,
                              .keeps_given = true,
                              .acceleration = 20,
                              .decay_time = 1,
                              .timestep = 0.01,
                              .duration = 10,
                              .watch = 2,
                              .tolerance = 0.05};
}

#endif
