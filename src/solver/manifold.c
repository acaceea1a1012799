#include "solver/manifold.h"

#include <string.h>

#include "math/dense.h"

enum { MAX_PASSES = 12 };
/* Passes stop once their change, an energy, has fallen by this factor: the neighbours will move again. */
static const double ENOUGH = 1e-4;
/* Or once it is this part of what the tolerance allows. */
static const double NEGLIGIBLE = 1e-2;

/* A step is stable if its weights exceed half of A = E W E' + R. The tangents' trace bounds their block,
 * and their correlation with the normal bounds the rest. */
static void weigh_block(const tn_block *block, const tn_row *rows, tn_pass_row *pass_rows, int sharers) {
    const double normal =
        sharers * tn_spatial_dot(&rows[0].wrench, &pass_rows[0].response) + rows[0].compliance;
    double tangent = rows[block->row_count - 1].compliance, cross_squared = 0;
    for (int i = 1; i < block->row_count; i++) {
        const double cross = sharers * tn_spatial_dot(&rows[i].wrench, &pass_rows[0].response);
        tangent += sharers * tn_spatial_dot(&rows[i].wrench, &pass_rows[i].response);
        cross_squared += cross * cross;
    }
    const double caution = block->row_count > 1 ? 1 + sqrt(cross_squared / (normal * tangent)) / 2 : 1;
    for (int i = 0; i < block->row_count; i++) {
        pass_rows[i].weight = caution * (i ? tangent : normal);
        pass_rows[i].step = 1 / pass_rows[i].weight;
    }
}

void tn_manifold_prepare(const tn_manifold_system *system, const tn_problem *problem) {
    const tn_group *group = system->group;
    for (int r = 0; r < group->row_count; r++)
        system->rows[r].response =
            tn_spatial_combine(system->mobility, &problem->rows[group->first_row + r].wrench);
    for (int b = group->first_block; b < group->first_block + group->block_count; b++) {
        const tn_block *block = &problem->blocks[b];
        weigh_block(block, problem->rows + block->first_row,
                    system->rows + (block->first_row - group->first_row),
                    system->simultaneous ? group->block_count : 1);
    }
}

/* f <- project(f - g / weight) for each block, with one step for a cone's normal and tangents together.
 * Returns the energy of the change. */
static double pass(const tn_manifold_system *system, const tn_problem *problem, double *impulses,
                   tn_spatial *twist) {
    const tn_group *group = system->group;
    tn_spatial moved = *twist;
    double change = 0;
    for (int b = group->first_block; b < group->first_block + group->block_count; b++) {
        const tn_block *block = &problem->blocks[b];
        const tn_row *rows = problem->rows + block->first_row;
        const tn_pass_row *pass_rows = system->rows + (block->first_row - group->first_row);
        const tn_spatial seen = system->simultaneous ? *twist : moved;
        double *own = impulses + block->first_row, x[TN_MAX_BLOCK_ROWS] = {0}, next[TN_MAX_BLOCK_ROWS];
        for (int i = 0; i < block->row_count; i++)
            x[i] = own[i] + pass_rows[i].step * (rows[i].target - rows[i].compliance * own[i] -
                                                 tn_spatial_dot(&rows[i].wrench, &seen));
        tn_project(block, x, pass_rows[0].weight, pass_rows[block->row_count - 1].weight, next);
        for (int i = 0; i < block->row_count; i++) {
            const double gain = next[i] - own[i];
            own[i] = next[i];
            change += pass_rows[i].weight * gain * gain;
            tn_spatial_gain(&moved, gain, &pass_rows[i].response);
        }
    }
    *twist = moved;
    return change;
}

/* The wrench changes by x, where (I + K W) x = E'(predicted - impulses). Writes `next` and updates the twist.
 */
static bool newton_step(const tn_manifold_system *system, const tn_attempt *attempt, double *next,
                        tn_spatial *twist) {
    const tn_problem *problem = attempt->problem;
    const tn_group *group = system->group;
    const double *impulses = attempt->solution.impulses;
    tn_spatial stiffness[6], change = {0};
    tn_linearise_group(&attempt->linear, problem, group, twist, impulses);
    tn_group_stiffness(stiffness, &attempt->linear, problem, group);
    for (int r = group->first_row; r < group->first_row + group->row_count; r++)
        tn_spatial_gain(&change, attempt->linear.predicted[r] - impulses[r], &problem->rows[r].wrench);
    double matrix[6 * 6];
    int pivots[6];
    for (int j = 0; j < 6; j++) {
        const tn_spatial column = tn_spatial_combine(stiffness, &system->mobility[j]);
        for (int i = 0; i < 6; i++) matrix[6 * i + j] = column.at[i] + (i == j);
    }
    if (!tn_lu_factor(matrix, pivots, 6)) return false;
    tn_lu_solve(matrix, pivots, 6, change.at);
    const tn_spatial twist_change = tn_spatial_combine(system->mobility, &change);
    tn_group_predict(next, &attempt->linear, problem, group, &twist_change);
    for (int k = 0, r = group->first_row; k < group->row_count; k++, r++)
        tn_spatial_gain(twist, next[r] - impulses[r], &system->rows[k].response);
    return true;
}

/* A Newton step and a pass, kept if that pass changes less than the last one did. */
static bool try_newton(const tn_manifold_system *system, const tn_attempt *attempt, tn_spatial *twist,
                       double *change) {
    const tn_group *group = system->group;
    double *trial = attempt->trial.impulses;
    tn_spatial trial_twist = *twist;
    if (!newton_step(system, attempt, trial, &trial_twist)) return false;
    const double trial_change = pass(system, attempt->problem, trial, &trial_twist);
    if (!(trial_change < *change)) return false;
    memcpy(attempt->solution.impulses + group->first_row, trial + group->first_row,
           (size_t)group->row_count * sizeof *trial);
    *twist = trial_twist;
    *change = trial_change;
    return true;
}

tn_spatial tn_manifold_solve(const tn_manifold_system *system, const tn_attempt *attempt, tn_spatial twist) {
    const tn_problem *problem = attempt->problem;
    double *impulses = attempt->solution.impulses;
    const tn_spatial before = tn_group_wrench(problem, system->group, impulses);
    double change = pass(system, problem, impulses, &twist);
    const double allowed = attempt->tolerance * attempt->tolerance * attempt->kkt.reference;
    const double goal = tn_max(NEGLIGIBLE * allowed, attempt->island->group_count > 1 ? ENOUGH * change : 0);
    int passes = 1;
    for (; system->group->row_count > 1 && passes < MAX_PASSES && change > goal; passes++) {
        if (try_newton(system, attempt, &twist, &change)) continue;
        /* The regimes are still wrong; plain passes sort them out. */
        for (int k = 0; k < 3; k++, passes++) change = pass(system, problem, impulses, &twist);
    }
    attempt->report->manifold_passes += passes;
    tn_spatial gained = tn_group_wrench(problem, system->group, impulses);
    tn_spatial_gain(&gained, -1, &before);
    return gained;
}
