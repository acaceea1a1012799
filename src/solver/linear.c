#include "solver/linear.h"

#include <string.h>

#include "dynamics/mass.h"
#include "math/dense.h"
#include "solver/blocks.h"

bool tn_linear_open(tn_linear *linear, const tn_problem *problem, tn_arena *arena) {
    linear->gains = tn_arena_array(arena, tn_gain, problem->row_count);
    linear->predicted = tn_arena_array(arena, double, problem->row_count);
    linear->regimes = tn_arena_array(arena, tn_regime, problem->block_count);
    return !arena->failed;
}

bool tn_hessian_open(tn_hessian *hessian, const tn_problem *problem, const tn_island *island,
                     tn_arena *arena) {
    const size_t n = (size_t)island->dof_count;
    *hessian = (tn_hessian){.island = island, .matrix = tn_arena_array(arena, double, n *n)};
    if (problem->model->law == TN_LAW_COULOMB) hessian->other = tn_arena_array(arena, double, n *n);
    hessian->indices = tn_arena_array(arena, int, n);
    hessian->vector = tn_arena_array(arena, double, n);
    return !arena->failed;
}

/* A single row either sticks or has a constant impulse. A cone's rule is homogeneous in the shortfall, so its
 * tangent plane passes through zero. */
TN_KERNEL tn_regime linearise_block(const tn_block *block, const tn_linear *linear, const tn_problem *problem,
                                    const tn_spatial *twist, const double *impulses) {
    const tn_row *rows = problem->rows + block->first_row;
    tn_gain *gains = linear->gains + block->first_row;
    double *predicted = linear->predicted + block->first_row;
    tn_natural_map map;
    tn_natural_map_at(&map, problem, block, twist, impulses);
    if (block->row_count == 1) {
        const bool sticks = map.projection.regime == TN_STICKING;
        gains->at[0] = sticks ? 1 / rows->compliance : 0;
        *predicted = sticks ? gains->at[0] * map.shortfall[0] : map.impulses[0];
        return map.projection.regime;
    }
    tn_block_gains(gains, block, rows, map.x, map.projection, rows[block->row_count - 1].scale, NULL);
    for (int i = 0; i < block->row_count; i++) {
        double impulse = 0;
        for (int j = 0; j < block->row_count; j++) impulse += gains[i].at[j] * map.shortfall[j];
        predicted[i] = impulse;
    }
    return map.projection.regime;
}

void tn_linearise_group(const tn_linear *linear, const tn_problem *problem, const tn_group *group,
                        const tn_spatial *twist, const double *impulses) {
    for (int b = group->first_block; b < group->first_block + group->block_count; b++)
        linear->regimes[b] =
            TN_ON_BLOCK(linearise_block, &problem->blocks[b], linear, problem, twist, impulses);
}

void tn_linearise_island(const tn_linear *linear, const tn_problem *problem, const tn_island *island,
                         const tn_solution *solution) {
    for (int g = 0; g < island->group_count; g++) {
        const tn_group *group = &problem->groups[island->groups[g]];
        const tn_spatial twist = tn_group_twist(group, solution->velocity);
        tn_linearise_group(linear, problem, group, &twist, solution->impulses);
    }
}

TN_KERNEL void stiffen(const tn_block *block, tn_spatial *restrict stiffness, const tn_linear *linear,
                       const tn_problem *problem) {
    const tn_row *rows = problem->rows + block->first_row;
    for (int i = 0; i < block->row_count; i++) {
        const double *gains = linear->gains[block->first_row + i].at;
        tn_spatial sensed = tn_spatial_scale(gains[0], &rows[0].wrench);
        for (int j = 1; j < block->row_count; j++) tn_spatial_gain(&sensed, gains[j], &rows[j].wrench);
        tn_spatial_gain_outer(stiffness, &rows[i].wrench, &sensed);
    }
}

bool tn_group_stiffness(tn_spatial stiffness[6], const tn_linear *linear, const tn_problem *problem,
                        const tn_group *group) {
    for (int k = 0; k < 6; k++) stiffness[k] = (tn_spatial){0};
    bool loaded = false;
    for (int b = group->first_block; b < group->first_block + group->block_count; b++) {
        if (linear->regimes[b] == TN_OPEN) continue;
        loaded = true;
        TN_ON_BLOCK(stiffen, &problem->blocks[b], stiffness, linear, problem);
    }
    return loaded;
}

/* `impulses` may be linear->predicted itself. */
TN_KERNEL void predict_block(const tn_block *block, double *impulses, const tn_linear *linear,
                             const tn_problem *problem, const tn_spatial *change) {
    const int first = block->first_row;
    double velocities[TN_MAX_BLOCK_ROWS];
    for (int j = 0; j < block->row_count; j++)
        velocities[j] = tn_spatial_dot(&problem->rows[first + j].wrench, change);
    for (int i = 0; i < block->row_count; i++) {
        double impulse = linear->predicted[first + i];
        for (int j = 0; j < block->row_count; j++) impulse -= linear->gains[first + i].at[j] * velocities[j];
        impulses[first + i] = impulse;
    }
}

void tn_group_predict(double *impulses, const tn_linear *linear, const tn_problem *problem,
                      const tn_group *group, const tn_spatial *change) {
    for (int b = group->first_block; b < group->first_block + group->block_count; b++)
        TN_ON_BLOCK(predict_block, &problem->blocks[b], impulses, linear, problem, change);
}

static bool is_symmetric(const tn_linear *linear, const tn_problem *problem, const tn_island *island) {
    for (int g = 0; g < island->group_count; g++) {
        const tn_group *group = &problem->groups[island->groups[g]];
        for (int b = group->first_block; b < group->first_block + group->block_count; b++)
            if (problem->blocks[b].rule == TN_COULOMB_CONE && linear->regimes[b] == TN_SLIDING) return false;
    }
    return true;
}

/* The functions below fill lower triangles. A tree's dofs keep their order in the island. */
static void start_with_mass(double *matrix, const tn_problem *problem, const tn_island *island) {
    const tn_dof *dofs = problem->model->dofs;
    const size_t n = (size_t)island->dof_count;
    memset(matrix, 0, n * n * sizeof *matrix);
    for (size_t row = 0; row < n; row++) {
        const int i = island->dofs[row];
        double *diagonal = matrix + row * n + row;
        for (int j = i, k = dofs[i].depth; k >= 0; j = dofs[j].parent, k--)
            diagonal[j - i] = problem->mass[dofs[i].mass_row + k];
    }
}

/* matrix += (B'KB)' */
static void add_group(double *matrix, size_t n, const int *places, const tn_group *group,
                      const tn_spatial stiffness[6]) {
    for (int j = 0; j < group->dof_count; j++) {
        const tn_spatial wrench = tn_spatial_combine(stiffness, &group->basis[j]);
        double *row = matrix + places[group->dofs[j]] * n;
        for (int i = j; i < group->dof_count; i++)
            row[places[group->dofs[i]]] += tn_spatial_dot(&group->basis[i], &wrench);
    }
}

static void add_scalar_group(double *matrix, size_t n, const int *places, const tn_group *group,
                             double gain) {
    for (int j = 0; gain != 0 && j < group->dof_count; j++) {
        double *row = matrix + places[group->dofs[j]] * n;
        for (int i = j; i < group->dof_count; i++)
            row[places[group->dofs[i]]] += gain * group->basis[j].at[0] * group->basis[i].at[0];
    }
}

static void assemble(tn_hessian *hessian, const tn_linear *linear, const tn_problem *problem) {
    const tn_island *island = hessian->island;
    const size_t n = (size_t)island->dof_count;
    const int *places = problem->place_in_island;
    hessian->symmetric = is_symmetric(linear, problem, island);
    start_with_mass(hessian->matrix, problem, island);
    for (int g = 0; g < island->group_count; g++) {
        const tn_group *group = &problem->groups[island->groups[g]];
        if (group->scalar)
            add_scalar_group(hessian->matrix, n, places, group, linear->gains[group->first_row].at[0]);
    }
    if (!hessian->symmetric) memcpy(hessian->other, hessian->matrix, n * n * sizeof *hessian->other);
    for (int g = 0; g < island->group_count; g++) {
        const tn_group *group = &problem->groups[island->groups[g]];
        tn_spatial stiffness[6], transposed[6];
        if (group->scalar || !tn_group_stiffness(stiffness, linear, problem, group)) continue;
        add_group(hessian->matrix, n, places, group, stiffness);
        if (hessian->symmetric) continue;
        for (int i = 0; i < 6; i++)
            for (int j = 0; j < 6; j++) transposed[i].at[j] = stiffness[j].at[i];
        add_group(hessian->other, n, places, group, transposed);
    }
}

static double *lower_triangle(const tn_hessian *hessian) {
    return hessian->symmetric ? hessian->matrix : hessian->other;
}

bool tn_hessian_factor(tn_hessian *hessian, const tn_linear *linear, const tn_problem *problem) {
    assemble(hessian, linear, problem);
    return tn_ldu_factor(lower_triangle(hessian), hessian->matrix, hessian->indices,
                         hessian->island->dof_count);
}

void tn_hessian_solve(const tn_hessian *hessian, double *x) {
    const tn_island *island = hessian->island;
    for (int k = 0; k < island->dof_count; k++) hessian->vector[k] = x[island->dofs[k]];
    tn_ldu_solve(lower_triangle(hessian), hessian->matrix, hessian->indices, island->dof_count,
                 hessian->vector);
    for (int k = 0; k < island->dof_count; k++) x[island->dofs[k]] = hessian->vector[k];
}

bool tn_hessian_factor_transposed(tn_hessian *hessian, const tn_linear *linear, const tn_problem *problem) {
    assemble(hessian, linear, problem);
    const int n = hessian->island->dof_count;
    if (hessian->symmetric) return tn_ldu_factor(hessian->matrix, hessian->matrix, hessian->indices, n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) hessian->matrix[(size_t)j * n + i] = hessian->other[(size_t)i * n + j];
    return tn_lu_factor(hessian->matrix, hessian->indices, n);
}
