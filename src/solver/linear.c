#include "solver/linear.h"

#include <string.h>

#include "dynamics/mass.h"
#include "math/dense.h"

bool tn_linear_open(tn_linear *linear, const tn_problem *problem, tn_arena *arena) {
    linear->gains = tn_arena_array(arena, tn_gain, problem->row_count);
    linear->predicted = tn_arena_array(arena, double, problem->row_count);
    linear->regimes = tn_arena_array(arena, tn_regime, problem->block_count);
    return !arena->failed;
}

bool tn_hessian_open(tn_hessian *hessian, const tn_island *island, tn_arena *arena) {
    const size_t n = (size_t)island->dof_count;
    *hessian = (tn_hessian){.island = island, .matrix = tn_arena_array(arena, double, n *n)};
    hessian->indices = tn_arena_array(arena, int, n);
    hessian->vector = tn_arena_array(arena, double, n);
    return !arena->failed;
}

/* A single row either sticks or has a constant impulse. A cone's rule is homogeneous in the shortfall, so its
 * tangent plane passes through zero. */
void tn_linearise_group(const tn_linear *linear, const tn_problem *problem, const tn_group *group,
                        const tn_spatial *twist, const double *impulses) {
    for (int b = group->first_block; b < group->first_block + group->block_count; b++) {
        const tn_block *block = &problem->blocks[b];
        const tn_row *rows = problem->rows + block->first_row;
        tn_gain *gains = linear->gains + block->first_row;
        tn_natural_map map;
        tn_natural_map_at(&map, problem, block, twist, impulses);
        linear->regimes[b] = map.projection.regime;
        if (block->row_count == 1) {

            const bool sticks = map.projection.regime == TN_STICKING;
            gains->at[0] = sticks ? 1 / rows->compliance : 0;
            linear->predicted[block->first_row] = sticks ? gains->at[0] * map.shortfall[0] : map.impulses[0];
            continue;
        }
        tn_block_gains(gains, block, rows, map.x, map.projection, rows[block->row_count - 1].scale, NULL);
        for (int i = 0; i < block->row_count; i++) {
            double impulse = 0;
            for (int j = 0; j < block->row_count; j++) impulse += gains[i].at[j] * map.shortfall[j];
            linear->predicted[block->first_row + i] = impulse;
        }
    }
}

void tn_linearise_island(const tn_linear *linear, const tn_problem *problem, const tn_island *island,
                         const tn_solution *solution) {
    for (int g = 0; g < island->group_count; g++) {
        const tn_group *group = &problem->groups[island->groups[g]];
        const tn_spatial twist = tn_group_twist(group, solution->velocity);
        tn_linearise_group(linear, problem, group, &twist, solution->impulses);
    }
}

bool tn_group_stiffness(tn_spatial stiffness[6], const tn_linear *linear, const tn_problem *problem,
                        const tn_group *group) {
    memset(stiffness, 0, 6 * sizeof *stiffness);
    bool loaded = false;
    for (int b = group->first_block; b < group->first_block + group->block_count; b++) {
        if (linear->regimes[b] == TN_OPEN) continue;
        loaded = true;
        const tn_block *block = &problem->blocks[b];
        const tn_row *rows = problem->rows + block->first_row;
        for (int i = 0; i < block->row_count; i++) {
            tn_spatial sensed = {0};
            for (int j = 0; j < block->row_count; j++)
                tn_spatial_gain(&sensed, linear->gains[block->first_row + i].at[j], &rows[j].wrench);
            tn_spatial_gain_outer(stiffness, &rows[i].wrench, &sensed);
        }
    }
    return loaded;
}

void tn_group_predict(double *impulses, const tn_linear *linear, const tn_problem *problem,
                      const tn_group *group, const tn_spatial *change) {
    for (int b = group->first_block; b < group->first_block + group->block_count; b++) {
        const int first = problem->blocks[b].first_row, count = problem->blocks[b].row_count;
        for (int i = first; i < first + count; i++) impulses[i] = linear->predicted[i];
        if (linear->regimes[b] == TN_OPEN) continue;
        for (int j = 0; j < count; j++) {
            const double velocity = tn_spatial_dot(&problem->rows[first + j].wrench, change);
            for (int i = first; i < first + count; i++) impulses[i] -= linear->gains[i].at[j] * velocity;
        }
    }
}

static bool is_symmetric(const tn_linear *linear, const tn_problem *problem, const tn_island *island) {
    for (int g = 0; g < island->group_count; g++) {
        const tn_group *group = &problem->groups[island->groups[g]];
        for (int b = group->first_block; b < group->first_block + group->block_count; b++)
            if (problem->blocks[b].rule == TN_COULOMB_CONE && linear->regimes[b] == TN_SLIDING) return false;
    }
    return true;
}

static void start_with_mass(const tn_hessian *hessian, const tn_problem *problem) {
    const tn_dof *dofs = problem->model->dofs;
    const size_t n = (size_t)hessian->island->dof_count;
    memset(hessian->matrix, 0, n * n * sizeof *hessian->matrix);
    for (size_t row = 0; row < n; row++) {
        const int i = hessian->island->dofs[row];
        for (int j = i, k = dofs[i].depth; k >= 0; j = dofs[j].parent, k--) {
            const size_t column = (size_t)problem->place_in_island[j];
            hessian->matrix[row * n + column] = hessian->matrix[column * n + row] =
                problem->mass[dofs[i].mass_row + k];
        }
    }
}

/* H += B'KB. A symmetric H needs its lower triangle only, and is its own transpose. */
static void add_group(const tn_hessian *hessian, const tn_problem *problem, const tn_group *group,
                      const tn_spatial stiffness[6], bool transposed) {
    const size_t n = (size_t)hessian->island->dof_count;
    const bool by_rows = transposed || hessian->symmetric;
    for (int j = 0; j < group->dof_count; j++) {
        const tn_spatial wrench = tn_spatial_combine(stiffness, &group->basis[j]);
        double *line = hessian->matrix + (size_t)problem->place_in_island[group->dofs[j]] * (by_rows ? n : 1);
        for (int i = hessian->symmetric ? j : 0; i < group->dof_count; i++)
            line[(size_t)problem->place_in_island[group->dofs[i]] * (by_rows ? 1 : n)] +=
                tn_spatial_dot(&group->basis[i], &wrench);
    }
}

static void add_scalar_group(const tn_hessian *hessian, const tn_problem *problem, const tn_group *group,
                             double gain) {
    const size_t n = (size_t)hessian->island->dof_count;
    for (int j = 0; gain != 0 && j < group->dof_count; j++) {
        double *line = hessian->matrix + (size_t)problem->place_in_island[group->dofs[j]] * n;
        for (int i = 0; i < group->dof_count; i++)
            line[problem->place_in_island[group->dofs[i]]] +=
                gain * group->basis[j].at[0] * group->basis[i].at[0];
    }
}

bool tn_hessian_factor(tn_hessian *hessian, const tn_linear *linear, const tn_problem *problem,
                       bool transposed) {
    const tn_island *island = hessian->island;
    hessian->symmetric = is_symmetric(linear, problem, island);
    start_with_mass(hessian, problem);
    for (int g = 0; g < island->group_count; g++) {
        const tn_group *group = &problem->groups[island->groups[g]];
        tn_spatial stiffness[6];
        if (group->scalar)
            add_scalar_group(hessian, problem, group, linear->gains[group->first_row].at[0]);
        else if (tn_group_stiffness(stiffness, linear, problem, group))
            add_group(hessian, problem, group, stiffness, transposed);
    }
    return (hessian->symmetric ? tn_ldl_factor : tn_lu_factor)(hessian->matrix, hessian->indices,
                                                               island->dof_count);
}

void tn_hessian_solve(const tn_hessian *hessian, double *x) {
    const tn_island *island = hessian->island;
    for (int k = 0; k < island->dof_count; k++) hessian->vector[k] = x[island->dofs[k]];
    (hessian->symmetric ? tn_ldl_solve : tn_lu_solve)(hessian->matrix, hessian->indices, island->dof_count,
                                                      hessian->vector);
    for (int k = 0; k < island->dof_count; k++) x[island->dofs[k]] = hessian->vector[k];
}
