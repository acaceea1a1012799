#include "adjoint/solver/solve.h"

#include "adjoint/dynamics/mass.h"
#include "adjoint/math/dense.h"
#include "base/error.h"

static bool mark_loaded(const tn_solve_adjoint *adjoint, const tn_island *island) {
    bool any = false;
    for (int g = 0; g < island->group_count; g++) {
        const tn_group *group = &adjoint->problem->groups[island->groups[g]];
        for (int b = group->first_block; b < group->first_block + group->block_count; b++)
            if (adjoint->linear.regimes[b] != TN_OPEN) any = adjoint->loaded[island->groups[g]] = true;
    }
    return any;
}

tn_status tn_solve_adjoint_prepare(tn_solve_adjoint *adjoint, const tn_problem *problem,
                                   const tn_solution *solution, tn_arena *arena, tn_error *err) {
    *adjoint = (tn_solve_adjoint){.problem = problem, .solution = solution};
    adjoint->loaded = tn_arena_zeros(arena, bool, problem->group_count);
    adjoint->hessians = tn_arena_zeros(arena, tn_hessian, problem->island_count);
    if (!tn_linear_open(&adjoint->linear, problem, arena)) return tn_out_of_memory(err);
    for (int i = 0; i < problem->island_count; i++) {
        const tn_island *island = &problem->islands[i];
        tn_linearise_island(&adjoint->linear, problem, island, solution);
        if (!mark_loaded(adjoint, island)) continue;
        if (!tn_hessian_open(&adjoint->hessians[i], island, arena)) return tn_out_of_memory(err);
        if (!tn_hessian_factor(&adjoint->hessians[i], &adjoint->linear, problem, true))
            return tn_fail(err, TN_NOT_FINITE,
                           "the contact problem is singular at its solution, so the step has no derivative");
    }
    return TN_OK;
}

static void solve_transposed(const tn_solve_adjoint *adjoint, tn_bar *x, tn_bar *scratch) {
    const tn_problem *problem = adjoint->problem;
    const tn_model *model = problem->model;
    for (int i = 0; i < problem->island_count; i++) {
        const tn_island *island = &problem->islands[i];
        const tn_hessian *hessian = &adjoint->hessians[i];
        for (int t = 0; !hessian->matrix && t < island->tree_count; t++)
            tn_mass_solve_bar(model, &model->trees[island->trees[t]], problem->factor, x);
        if (!hessian->matrix) continue;
        for (int k = 0; k < island->dof_count; k++) scratch[k] = x[island->dofs[k]];
        (hessian->symmetric ? tn_ldl_solve_bar : tn_lu_solve_bar)(hessian->matrix, hessian->indices,
                                                                  island->dof_count, scratch);
        for (int k = 0; k < island->dof_count; k++) x[island->dofs[k]] = scratch[k];
    }
    for (const tn_tree *tree = model->trees; tree < model->trees + model->tree_count; tree++)
        if (problem->place_in_island[tree->first_dof] < 0) tn_mass_solve_bar(model, tree, problem->factor, x);
}

/* The rules see only the slack g = J w + R f - target, so df = G (d target - dJ w - dR f). Sets the adjoints
 * of a group's rows from those of its wrench and, unless NULL, its impulses. Returns that of its twist B w.
 */
static tn_spatial_bar rows_vjp(const tn_problem_bar *problem_bar, const tn_group *group,
                               const tn_spatial_bar *wrench_bar, const tn_bar *impulses_bar,
                               const tn_solve_adjoint *adjoint) {
    const tn_problem *problem = adjoint->problem;
    const double *impulses = adjoint->solution->impulses;
    const tn_spatial twist = tn_group_twist(group, adjoint->solution->velocity);
    tn_spatial_bar twist_bar = {0};
    for (int b = group->first_block; b < group->first_block + group->block_count; b++) {
        const int first = problem->blocks[b].first_row, count = problem->blocks[b].row_count;
        for (int r = first; r < first + count; r++) problem_bar->rows[r] = (tn_row_bar){0};
        if (adjoint->linear.regimes[b] == TN_OPEN) continue;
        for (int r = first; r < first + count; r++) {
            tn_bar impulse_bar = tn_spatial_bar_dot(&problem->rows[r].wrench, wrench_bar);
            if (impulses_bar) impulse_bar += impulses_bar[r];
            for (int j = 0; j < count; j++)
                problem_bar->rows[first + j].target += adjoint->linear.gains[r].at[j] * impulse_bar;
        }
        for (int r = first; r < first + count; r++) {
            tn_row_bar *row_bar = &problem_bar->rows[r];
            row_bar->compliance = -impulses[r] * row_bar->target;
            tn_spatial_bar_gain(&row_bar->wrench, impulses[r], wrench_bar);
            tn_spatial_bar_gain_along(&row_bar->wrench, -row_bar->target, &twist);
            tn_spatial_bar_gain_along(&twist_bar, -row_bar->target, &problem->rows[r].wrench);
        }
    }
    return twist_bar;
}

static void group_vjp(const tn_problem_bar *problem_bar, int index, const tn_bar *z,
                      const tn_load_bar *load_bar, const tn_solve_adjoint *adjoint) {
    const tn_group *group = &adjoint->problem->groups[index];
    const tn_spatial wrench = tn_group_wrench(adjoint->problem, group, adjoint->solution->impulses);
    tn_spatial_bar wrench_bar = load_bar ? load_bar->wrenches[index] : (tn_spatial_bar){0};
    for (int k = 0; k < group->dof_count; k++) {
        tn_spatial_bar_gain_along(&wrench_bar, z[group->dofs[k]], &group->basis[k]);
        tn_spatial_bar_gain_along(&problem_bar->bases[index][k], z[group->dofs[k]], &wrench);
    }
    const tn_spatial_bar twist_bar =
        rows_vjp(problem_bar, group, &wrench_bar, load_bar ? load_bar->impulses : NULL, adjoint);
    tn_group_twist_vjp(problem_bar->bases[index], NULL, &twist_bar, group, adjoint->solution->velocity);
}

/* Impulses follow w, so their adjoints add to w_bar before z is found. */
static void load_vjp(const tn_problem_bar *problem_bar, tn_bar *velocity_bar, const tn_load_bar *load_bar,
                     const tn_solve_adjoint *adjoint) {
    for (int g = 0; g < adjoint->problem->group_count; g++) {
        if (!adjoint->loaded[g]) continue;
        const tn_group *group = &adjoint->problem->groups[g];
        const tn_spatial_bar twist_bar =
            rows_vjp(problem_bar, group, &load_bar->wrenches[g], load_bar->impulses, adjoint);
        for (int k = 0; k < group->dof_count; k++)
            velocity_bar[group->dofs[k]] += tn_spatial_bar_dot(&group->basis[k], &twist_bar);
    }
}

bool tn_solve_vjp(tn_problem_bar *problem_bar, tn_bar *velocity_bar, const tn_solve_adjoint *adjoint,
                  tn_arena *arena) {
    const tn_problem *problem = adjoint->problem;
    *problem_bar = (tn_problem_bar){.problem = problem,
                                    .solution = adjoint->solution,
                                    .momentum = velocity_bar,
                                    .regimes = adjoint->linear.regimes};
    problem_bar->bases = tn_arena_zeros(arena, tn_spatial_bar *, problem->group_count);
    problem_bar->rows = tn_arena_array(arena, tn_row_bar, problem->row_count);
    tn_bar *scratch = tn_arena_array(arena, tn_bar, problem->model->nv);
    if (arena->failed) return false;
    if (adjoint->load_bar) load_vjp(problem_bar, velocity_bar, adjoint->load_bar, adjoint);
    solve_transposed(adjoint, velocity_bar, scratch);
    for (int g = 0; g < problem->group_count; g++) {
        if (!adjoint->loaded[g]) continue;
        problem_bar->bases[g] = tn_arena_zeros(arena, tn_spatial_bar, problem->groups[g].dof_count);
        if (arena->failed) return false;
        group_vjp(problem_bar, g, velocity_bar, adjoint->load_bar, adjoint);
    }
    return true;
}
