/* First guesses by random search, which needs no gradient and so can find a contact that the guess never
 * makes. */
#ifndef TN_OPTIMIZE_SAMPLING_H
#define TN_OPTIMIZE_SAMPLING_H

#include "optimize/course.h"

/* Fill `found` with the best of some smooth random changes to the guess, even if the guess is better. False
 * if memory runs out. */
bool tn_sample_course(tn_course *found, const tn_goal *goal, const tn_course *guess, unsigned long seed,
                      tn_worker *worker);

#endif
