#include "solver/solve.h"

#include <string.h>

#include "solver/newton.h"
#include "solver/sweep.h"

static bool sweep_at_most(tn_sweeper *sweeper, tn_attempt *attempt, int sweeps) {
    for (int k = 0; k < sweeps && !tn_attempt_is_over(attempt) && !isnan(attempt->residual); k++)
        if (!tn_sweep(sweeper, attempt)) return false;
    return true;
}

/* Coulomb's law is not convex, and no one method always solves it. Each round leaves the next a new start. */
static bool solve_by_newton(tn_sweeper *sweeper, tn_attempt *attempt) {
    enum { ROUNDS = 6, LINE_SEARCHES = 30, PROXIMAL_STEPS = 100, SWEEPS = 100 };
    if (tn_attempt_is_over(attempt)) return true;
    tn_newton newton;
    if (!tn_newton_open(&newton, attempt)) return false;
    for (int round = 0; round < ROUNDS && !tn_attempt_is_over(attempt) && !isnan(attempt->residual);
         round++) {
        tn_newton_full_steps(&newton);
        tn_newton_line_searched(&newton, LINE_SEARCHES * (round + 1));
        tn_newton_proximal(&newton, round % 2 ? 1 : 1e-2, PROXIMAL_STEPS);
        if (attempt->arena->failed || !sweep_at_most(sweeper, attempt, SWEEPS)) return false;
    }
    return true;
}

/* What Newton's method is likely to cost, in sweeps: a few factorisations, each banded at worst. */
static double newton_cost(const tn_island *island) {
    const double dofs = island->dof_count;
    return 4 + dofs * dofs / (60.0 * island->group_count);
}

/* Before its first sweep, PGS solves with a tree's mass matrix six times for each group. Where one mechanism
 * is most of the island, that alone costs more than Newton's method. */
static bool is_mostly_one_mechanism(const tn_problem *problem, const tn_island *island) {
    const tn_model *model = problem->model;
    for (int t = 0; t < island->tree_count; t++) {
        const tn_tree *tree = &model->trees[island->trees[t]];
        const bool jointed = model->dofs[tree->first_dof + tree->dof_count - 1].body != tree->first_body;
        if (jointed && 2 * tree->dof_count >= island->dof_count) return true;
    }
    return false;
}

/* Sweep for as long as the residual's rate of decline promises to finish before Newton's method would. */
static bool sweep_while_cheaper(tn_sweeper *sweeper, tn_attempt *attempt) {
    const double budget = newton_cost(attempt->island);
    for (int sweeps = 1; !tn_attempt_is_over(attempt); sweeps++) {
        const double before = attempt->residual;
        if (!tn_sweep(sweeper, attempt)) return false;
        const bool on_course =
            attempt->residual * pow(attempt->residual / before, budget) <= attempt->tolerance;
        if (sweeps >= budget || (!on_course && sweeps >= budget / 4)) break;
    }
    return true;
}

static bool solve_island(tn_attempt *attempt, tn_solver solver) {
    const tn_island *island = attempt->island;
    /* Nothing needs pushing, whatever pushed a step ago. */
    if (attempt->kkt.violation == 0) {
        for (int k = 0; k < island->row_count; k++) attempt->solution.impulses[island->rows[k]] = 0;
        return true;
    }
    tn_island_respond(attempt->problem, island, &attempt->solution);
    attempt->residual = tn_kkt_residual(&attempt->kkt, &attempt->solution);
    tn_sweeper sweeper = {.jacobi = solver == TN_SOLVER_JACOBI};
    if (solver == TN_SOLVER_PGS || solver == TN_SOLVER_JACOBI)
        return sweep_at_most(&sweeper, attempt, attempt->iterations_left);
    const bool newton_first = solver == TN_SOLVER_NEWTON || is_mostly_one_mechanism(attempt->problem, island);
    return (newton_first || sweep_while_cheaper(&sweeper, attempt)) && solve_by_newton(&sweeper, attempt);
}

bool tn_solve(const tn_problem *problem, const tn_options *options, const tn_solution *solution,
              tn_report *report, tn_arena *arena) {
    const int nv = problem->model->nv;
    memcpy(solution->velocity, problem->free_velocity, (size_t)nv * sizeof *solution->velocity);
    report->residual = report->stationarity = report->primal_feasibility = report->dual_feasibility =
        report->complementarity = 0;
    report->regime_margin = 1;
    report->islands = problem->island_count;

    const tn_arena_mark start = arena->top;
    tn_attempt attempt = {.problem = problem,
                          .softened = *problem,
                          .solution = *solution,
                          .tolerance = options->tolerance,
                          .report = report,
                          .arena = arena};
    attempt.softened.rows = tn_arena_array(arena, tn_row, problem->row_count);
    attempt.trial.velocity = tn_arena_array(arena, double, nv);
    attempt.trial.impulses = tn_arena_array(arena, double, problem->row_count);
    if (!tn_linear_open(&attempt.linear, problem, arena) || !tn_kkt_open(&attempt.kkt, problem, arena))
        return false;
    for (int i = 0; i < problem->island_count; i++) {
        const tn_arena_mark mark = arena->top;
        attempt.island = &problem->islands[i];
        attempt.iterations_left = options->max_iterations;
        tn_kkt_choose(&attempt.kkt, attempt.island);
        if (!solve_island(&attempt, options->solver)) return false;
        tn_kkt_report(&attempt.kkt, solution, report);
        tn_arena_release(arena, mark);
    }
    tn_arena_release(arena, start);
    report->converged = report->residual <= options->tolerance;
    return true;
}
