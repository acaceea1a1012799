/* The classical fourth-order method. Each stage starts from the step's first state, and moves along the
 * derivative of the stage before it; the step moves along a weighted mean of the four derivatives.
 *
 * An orientation is the first one turned by a rotation vector u, and it is u that is integrated (Munthe-Kaas
 * 1999). At the angular velocity w, its rate is  w + u x w / 2 + c u x (u x w). */
#ifndef TN_STEP_RUNGE_KUTTA_H
#define TN_STEP_RUNGE_KUTTA_H

#include "step/step.h"

/* How far into the step a stage lies, and its weight in the mean. */
static inline double tn_stage_time(int stage) {
    return stage == 0 ? 0 : stage == 3 ? 1 : 0.5;
}
static inline double tn_stage_weight(int stage) {
    return stage == 0 || stage == 3 ? 1.0 / 6 : 1.0 / 3;
}

/* c = (1 - t/2 cot(t/2)) / t^2 for the angle t = |u|, and its derivative by t^2. */
typedef struct {
    tn_real value, slope;
} tn_turn_coefficient;

tn_turn_coefficient tn_turn_coefficient_of(tn_real squared_angle);
/* u at a later stage, for the three dofs from `first` on. */
static inline tn_vec3 tn_stage_turn(tn_sim *sim, int stage, int first) {
    return tn_scale(tn_stage_time(stage) * sim->model->timestep,
                    tn_vec3_load(tn_stage_of(sim, stage - 1)->derivative + first));
}

/* The state of a later stage, once the one before is solved; NULL if memory runs out. */
const tn_real *tn_stage_state(tn_sim *sim, int stage);
/* Set sim->mean_derivative, once all stages are solved. False if memory runs out. */
bool tn_mean_derivative(tn_sim *sim);
/* Fill sim->step.next_state. */
void tn_runge_kutta_advance(tn_sim *sim);

#endif
