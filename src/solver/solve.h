/* Solving a step's problem, island by island. */
#ifndef TN_SOLVER_SOLVE_H
#define TN_SOLVER_SOLVE_H

#include "constraint/rule.h"

/* Start from solution->impulses, and fill the solution. Sets the report's residuals, regime margin and
 * verdict, and adds to its counts of work. False if memory runs out. */
bool tn_solve(const tn_problem *problem, const tn_options *options, const tn_solution *solution,
              tn_report *report, tn_arena *arena);

#endif
