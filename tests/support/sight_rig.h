/* Two loose shapes over a drawn floor, with distance sensors between them and rays that look at them. */
#ifndef TN_TESTS_SIGHT_RIG_H
#define TN_TESTS_SIGHT_RIG_H

#include "support/random.h"

enum { SIGHT_SHAPES = 6, SIGHT_RIGS = SIGHT_SHAPES * SIGHT_SHAPES };

/* The number picks the two shapes, and the generator their sizes and poses. The text lasts until the next
 * call. */
const char *sight_rig(int number, gsl_rng *rng);

#endif
