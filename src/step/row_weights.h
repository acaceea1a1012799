/* The factors by which a stage's matrix H changes the compliances of MuJoCo's rows. All rows of a contact
 * point take the factor of its first.
 *
 * Under diagexact it is J H^-1 J', which replaces the inverse weight. Otherwise, under the discrete
 * integrator, it corrects the inverse weight for the springs and dampers in H: sum(J_i^2 / H_ii) / sum(J_i^2
 * / M_ii). */
#ifndef TN_STEP_ROW_WEIGHTS_H
#define TN_STEP_ROW_WEIGHTS_H

#include "constraint/weighed_rows.h"
#include "step/step.h"

/* Rows that share a factor. */
typedef struct {
    const tn_group *group;
    int first_row, row_count;
} tn_row_run;

/* Counts through the runs of the constraints, and then of the contact points. Starts zeroed. */
typedef struct {
    int constraint, row, point;
    tn_row_run run;
} tn_run_cursor;

bool tn_next_row_run(tn_run_cursor *cursor, const tn_step_data *step);

/* The entry of a run's first row for the k-th dof of its group. */
static inline tn_real tn_leading_entry(const tn_problem *problem, const tn_row_run *run, int k) {
    return tn_spatial_dot(&problem->rows[run->first_row].wrench, &run->group->basis[k]);
}
/* Returns J H^-1 J', and sets response[nv] to H^-1 J'. */
tn_real tn_exact_weight(const tn_problem *problem, const tn_row_run *run, tn_real *response);
/* The two sums, over H and over M. */
tn_diagonal tn_diagonal_weights(const tn_step_data *step, const tn_row_run *run);

/* Before tn_problem_finish. Under discrete, sets step->diagonals. False if memory runs out. */
bool tn_weigh_rows(tn_step_data *step, tn_arena *arena);

#endif
