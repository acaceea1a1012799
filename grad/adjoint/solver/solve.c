#include "adjoint/solver/solve.h"

#include "adjoint/dynamics/mass.h"
#include "adjoint/math/skyline.h"
#include "base/error.h"

/* Returns the lanes in which any of the island's blocks is not open. */
static tn_lane_set mark_loaded(const tn_solve_adjoint *adjoint, const tn_island *island) {
    tn_lane_set any = 0;
    for (int g = 0; g < island->group_count; g++) {
        const tn_group *group = &adjoint->problem->groups[island->groups[g]];
        const tn_lane_set lanes = tn_lanes_of(tn_not(tn_group_open_lanes(&adjoint->linear, group)));
        adjoint->loaded[island->groups[g]] = lanes != 0;
        any |= lanes;
    }
    return any & island->lanes;
}

static tn_status factor_island(tn_island_factor *factor, const tn_solve_adjoint *adjoint,
                               const tn_island *island, tn_arena *arena, tn_error *err) {
    tn_hessian *hessian = &factor->hessian;
    const tn_mask lanes = tn_mask_of(factor->lanes);
    if (!tn_hessian_open(hessian, adjoint->problem, island, arena)) return tn_out_of_memory(err);
    tn_hessian_assemble(hessian, &adjoint->linear, adjoint->problem, lanes);
    if (!tn_all(hessian->matrix.symmetric) && !tn_skyline_copy(&factor->unfactored, &hessian->matrix, arena))
        return tn_out_of_memory(err);
    for (int t = 0; t < island->tree_count; t++) adjoint->factored[island->trees[t]] |= factor->lanes;
    if (!tn_any(lanes & tn_not(tn_skyline_factor(&hessian->matrix)))) return TN_OK;
    return tn_fail(err, TN_NOT_FINITE,
                   "the contact problem is singular at its solution, so the step has no derivative");
}

tn_status tn_solve_adjoint_prepare(tn_solve_adjoint *adjoint, const tn_problem *problem,
                                   const tn_solution *solution, tn_arena *arena, tn_error *err) {
    *adjoint = (tn_solve_adjoint){.problem = problem, .solution = solution};
    if (problem->group_count == 0) return TN_OK;
    adjoint->loaded = tn_arena_zeros(arena, bool, problem->group_count);
    adjoint->factors = tn_arena_array(arena, tn_island_factor, problem->island_count);
    adjoint->factored = tn_arena_zeros(arena, tn_lane_set, problem->model->tree_count);
    tn_real *shortfalls = tn_arena_array(arena, tn_real, problem->row_count);
    if (!tn_linear_open(&adjoint->linear, problem, arena)) return tn_out_of_memory(err);
    for (int i = 0; i < problem->island_count; i++) {
        const tn_island *island = &problem->islands[i];
        tn_island whole = *island; /* Other lanes' islands may share its groups. */
        whole.lanes = TN_ALL_LANES;
        tn_island_shortfalls(problem, &whole, solution->velocity, shortfalls);
        tn_linearise_island(&adjoint->linear, problem, &whole, solution->impulses, shortfalls);
        adjoint->factors[i].lanes = mark_loaded(adjoint, island);
        if (adjoint->factors[i].lanes)
            TN_TRY(factor_island(&adjoint->factors[i], adjoint, island, arena, err));
    }
    return TN_OK;
}

/* x = H^-T x on one island, with scratch[2 nv]. Elimination without pivoting can lose digits on an
 * unsymmetric H, and a round of iterative refinement restores them. */
static void solve_island(const tn_island_factor *factor, tn_bar *x, tn_bar *scratch) {
    const tn_skyline *matrix = &factor->hessian.matrix;
    const int n = matrix->n, *dofs = factor->hessian.ordering.dofs;
    tn_bar *z = scratch, *error = scratch + n;
    for (int k = 0; k < n; k++) z[k] = x[dofs[k]];
    tn_skyline_solve_bar(matrix, z);
    if (!tn_all(matrix->symmetric)) {
        for (int k = 0; k < n; k++) error[k] = x[dofs[k]];
        tn_skyline_subtract_product_bar(&factor->unfactored, z, error);
        tn_skyline_solve_bar(matrix, error);
        for (int k = 0; k < n; k++) z[k] += tn_bar_where(tn_not(matrix->symmetric), error[k]);
    }
    const tn_mask lanes = tn_mask_of(factor->lanes);
    for (int k = 0; k < n; k++) x[dofs[k]] = tn_bar_select(lanes, z[k], x[dofs[k]]);
}

/* x = M^-1 x on one tree, in these lanes. */
static void solve_tree(const tn_problem *problem, const tn_tree *tree, tn_mask lanes, tn_bar *x,
                       tn_bar *scratch) {
    const int end = tree->first_dof + tree->dof_count;
    if (!tn_any(lanes)) return;
    for (int i = tree->first_dof; !tn_all(lanes) && i < end; i++) scratch[i] = x[i];
    tn_mass_solve_bar(problem->model, tree, problem->factor, x);
    for (int i = tree->first_dof; !tn_all(lanes) && i < end; i++)
        x[i] = tn_bar_select(lanes, x[i], scratch[i]);
}

static void solve_transposed(const tn_solve_adjoint *adjoint, tn_bar *x, tn_bar *scratch) {
    const tn_problem *problem = adjoint->problem;
    for (int i = 0; i < problem->island_count; i++)
        if (adjoint->factors[i].lanes) solve_island(&adjoint->factors[i], x, scratch);
    for (int t = 0; t < problem->model->tree_count; t++)
        solve_tree(problem, &problem->model->trees[t],
                   tn_not(tn_mask_of(adjoint->factored ? adjoint->factored[t] : 0)), x, scratch);
}

/* The rules see only the slack g = J w + R f - target, so df = G (d target - dJ w - dR f). */
tn_spatial_bar tn_group_rows_vjp(const tn_problem_bar *problem_bar, const tn_group *group,
                                 const tn_spatial_bar *wrench_bar, const tn_bar *impulses_bar,
                                 const tn_solve_adjoint *adjoint) {
    const tn_problem *problem = adjoint->problem;
    const tn_real *impulses = adjoint->solution->impulses;
    const tn_spatial twist = tn_group_twist(group, adjoint->solution->velocity);
    tn_spatial_bar twist_bar = {0};
    for (int b = group->first_block; b < group->first_block + group->block_count; b++) {
        const int first = problem->blocks[b].first_row, count = problem->blocks[b].row_count;
        tn_row_bar *rows_bar = problem_bar->rows + first;
        const tn_mask loaded = tn_not(adjoint->linear.regimes[b].open);
        if (!tn_any(loaded)) {
            for (int i = 0; i < count; i++) rows_bar[i] = (tn_row_bar){0};
            continue;
        }
        tn_bar own_bar[TN_MAX_BLOCK_ROWS];
        for (int i = 0; i < count; i++) {
            own_bar[i] = tn_spatial_bar_dot(&problem->rows[first + i].wrench, wrench_bar);
            if (impulses_bar) own_bar[i] += impulses_bar[first + i];
        }
        for (int i = 0; i < count; i++) {
            const tn_real impulse = tn_select(loaded, impulses[first + i], 0);
            tn_bar target_bar = {0};
            for (int j = 0; j < count; j++)
                target_bar += adjoint->linear.jacobian[first + j].at[i] * own_bar[j];
            rows_bar[i].target = target_bar;
            rows_bar[i].compliance = -impulse * target_bar;
            for (int k = 0; k < 6; k++)
                rows_bar[i].wrench.at[k] = impulse * wrench_bar->at[k] - twist.at[k] * target_bar;
            tn_spatial_bar_accumulate_along(&twist_bar, -target_bar, &problem->rows[first + i].wrench);
        }
    }
    return twist_bar;
}

/* The basis enters z' B' wrench and the twist B w. */
static void group_vjp(const tn_problem_bar *problem_bar, int index, const tn_bar *z,
                      const tn_load_bar *load_bar, const tn_solve_adjoint *adjoint) {
    const tn_group *group = &adjoint->problem->groups[index];
    const tn_response *response = adjoint->responses ? adjoint->responses[index] : NULL;
    tn_spatial_bar wrench_bar = load_bar ? load_bar->wrenches[index] : (tn_spatial_bar){0};
    for (int k = 0; k < group->dof_count; k++)
        tn_spatial_bar_accumulate_along(&wrench_bar, z[group->dofs[k]], &group->basis[k]);
    if (response) problem_bar->wrenches[index] = wrench_bar;
    const tn_spatial_bar twist_bar = response
                                         ? tn_spatial_bar_combine(response->twist_after, &wrench_bar)
                                         : tn_group_rows_vjp(problem_bar, group, &wrench_bar,
                                                             load_bar ? load_bar->impulses : NULL, adjoint);
    tn_spatial wrench = tn_group_wrench(adjoint->problem, group, adjoint->solution->impulses);
    if (TN_WIDTH > 1)
        wrench = tn_spatial_select(tn_group_open_lanes(&adjoint->linear, group), &(tn_spatial){0}, &wrench);
    for (int k = 0; k < group->dof_count; k++) {
        const tn_bar own_z = z[group->dofs[k]];
        const tn_real velocity = adjoint->solution->velocity[group->dofs[k]];
        for (int i = 0; i < 6; i++)
            problem_bar->bases[index][k].at[i] = wrench.at[i] * own_z + velocity * twist_bar.at[i];
    }
}

/* The same with one number for each twist and wrench. Only the first entry of each basis_bar is set, and the
 * row's wrench is a constant. */
static void scalar_group_vjp(const tn_problem_bar *problem_bar, int index, const tn_bar *z,
                             const tn_solve_adjoint *adjoint) {
    const tn_group *group = &adjoint->problem->groups[index];
    const tn_real impulse = tn_select(adjoint->linear.regimes[group->first_block].open, 0,
                                      adjoint->solution->impulses[group->first_row]);
    tn_bar impulse_bar = {0};
    for (int k = 0; k < group->dof_count; k++) impulse_bar += group->basis[k].at[0] * z[group->dofs[k]];
    const tn_bar target_bar = adjoint->linear.jacobian[group->first_row].at[0] * impulse_bar;
    problem_bar->rows[group->first_row].target = target_bar;
    problem_bar->rows[group->first_row].compliance = -impulse * target_bar;
    for (int k = 0; k < group->dof_count; k++)
        problem_bar->bases[index][k].at[0] =
            impulse * z[group->dofs[k]] - adjoint->solution->velocity[group->dofs[k]] * target_bar;
}

/* Impulses follow w, so their adjoints add to w_bar before z is found. */
static void load_vjp(const tn_problem_bar *problem_bar, tn_bar *velocity_bar, const tn_load_bar *load_bar,
                     const tn_solve_adjoint *adjoint) {
    for (int g = 0; g < adjoint->problem->group_count; g++) {
        if (!adjoint->loaded[g]) continue;
        const tn_group *group = &adjoint->problem->groups[g];
        const tn_spatial_bar twist_bar =
            tn_group_rows_vjp(problem_bar, group, &load_bar->wrenches[g], load_bar->impulses, adjoint);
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
                                    .tendon_loads = adjoint->load_bar ? adjoint->load_bar->tendons : NULL,
                                    .regimes = adjoint->linear.regimes,
                                    .responses = adjoint->responses};
    problem_bar->bases = tn_arena_zeros(arena, tn_spatial_bar *, problem->group_count);
    problem_bar->rows = tn_arena_array(arena, tn_row_bar, problem->row_count);
    if (adjoint->responses)
        problem_bar->wrenches = tn_arena_array(arena, tn_spatial_bar, problem->group_count);
    tn_bar *scratch = tn_arena_array(arena, tn_bar, 2 * problem->model->nv);
    if (arena->failed) return false;
    if (adjoint->load_bar) load_vjp(problem_bar, velocity_bar, adjoint->load_bar, adjoint);
    solve_transposed(adjoint, velocity_bar, scratch);
    for (int g = 0; g < problem->group_count; g++) {
        if (!adjoint->loaded[g]) continue;
        problem_bar->bases[g] = tn_arena_array(arena, tn_spatial_bar, problem->groups[g].dof_count);
        if (arena->failed) return false;
        if (problem->groups[g].scalar && !adjoint->load_bar)
            scalar_group_vjp(problem_bar, g, velocity_bar, adjoint);
        else
            group_vjp(problem_bar, g, velocity_bar, adjoint->load_bar, adjoint);
    }
    return true;
}
