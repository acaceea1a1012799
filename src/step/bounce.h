/* A step with bounces is a chain of stages: legs, with impacts between them.
 *
 * A leg solves a whole step's problem for w, without its fast points, and takes only the part p of that step
 * which passes before the first of them arrives:  q+ = q moved by p h w,  v+ = v + p (w - v).
 * That time is a linear estimate, so a long leg is followed by another, which corrects it.
 * An impact changes only the velocity, with the geometry of that moment. The last leg takes what is left. An
 * impact at the end of one step and one at the start of the next therefore give the same state. */
#ifndef TN_STEP_BOUNCE_H
#define TN_STEP_BOUNCE_H

#include "step/stage.h"

/* A point that already overlaps arrived in the past, but by no more than this part of a step. */
#define TN_EARLIEST_ARRIVAL (-0.05)

/* Set the part of a solved leg, and seat the stage that follows `last`. Returns that stage's state, or NULL
 * if there is none or memory runs out. Lowers *margin, unless NULL, where the chain is about to change. */
const double *tn_bounce_next(tn_seat *seat, tn_sim *sim, tn_step_data *last, double *margin);
/* Write the qpos and qvel at which a leg ends. */
void tn_leg_end(const tn_step_data *leg, double *state);

#endif
