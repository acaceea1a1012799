#include "solver/kkt.h"

#include <float.h>

#include "dynamics/mass.h"
#include "solver/blocks.h"

/* Rounding errors grow with the velocities and impulses themselves, however small the violation is. So the
 * reference is at least this part of their energies. */
static const double ROUNDING_PART = 1e-4;

/* The largest over blocks, in units of energy. */
typedef struct {
    double natural, impulse;
    double primal, dual, complementarity;
    double margin; /* The least. */
    double total;  /* Of the natural map's errors. Unlike a maximum, it keeps a NaN. */
} energies;

bool tn_kkt_open(tn_kkt *kkt, const tn_problem *problem, tn_arena *arena) {
    *kkt = (tn_kkt){.problem = problem, .scratch = tn_arena_array(arena, double, problem->model->nv)};
    kkt->imbalance = tn_arena_array(arena, double, problem->model->nv);
    return !arena->failed;
}

static double square(double x) {
    return x * x;
}

/* How far x is from the nearest change of regime. */
TN_KERNEL double regime_distance(const tn_block *block, const tn_natural_map *map) {
    const tn_projection *projection = &map->projection;
    if (block->row_count == 1 || projection->regime == TN_OPEN) return fabs(projection->normal);
    const double to_rim = fabs(projection->tangent - map->x[0]);
    return projection->regime == TN_STICKING ? to_rim : tn_min(to_rim, projection->normal);
}

/* A line allows no slack. An interval allows any, if its impulse opposes it in full. */
TN_KERNEL void measure_interval(energies *worst, double bound, const tn_row *row, double impulse,
                                double shortfall) {
    const double slack = row->compliance * impulse - shortfall;
    const bool line = isinf(bound);
    worst->primal = tn_max(worst->primal, row->scale * square(tn_max(0, fabs(impulse) - bound)));
    if (line) worst->dual = tn_max(worst->dual, square(slack) / row->scale);
    worst->complementarity =
        tn_max(worst->complementarity, fabs(impulse * slack + (line ? 0 : bound * fabs(slack))));
}

TN_KERNEL void measure_conditions(energies *worst, const tn_block *block, const tn_row *rows,
                                  const double *impulses, const tn_natural_map *map) {
    worst->margin = tn_min(worst->margin, rows[0].scale * square(regime_distance(block, map)));
    if (block->rule == TN_INTERVAL) {
        measure_interval(worst, block->bound, rows, impulses[0], map->shortfall[0]);
        return;
    }
    double slacks[TN_MAX_BLOCK_ROWS] = {0}, friction_work = 0;
    for (int i = 0; i < block->row_count; i++) {
        slacks[i] = rows[i].compliance * impulses[i] - map->shortfall[i];
        if (i > 0) friction_work += impulses[i] * slacks[i];
    }
    const double slip = tn_tangent_norm(block, slacks);
    /* Coulomb's law is the convex cone's with the slip added to the normal slack. */
    const double opening = slacks[0] + (block->rule == TN_COULOMB_CONE ? slip : 0);
    const double outside = tn_max(0, tn_tangent_norm(block, impulses) - impulses[0]);
    worst->primal = tn_max(worst->primal, rows[0].scale * square(outside));
    worst->dual = tn_max(worst->dual, square(tn_max(0, slip - opening)) / rows[0].scale);
    worst->complementarity = tn_max(worst->complementarity, fabs(impulses[0] * opening + friction_work));
}

TN_KERNEL void measure_block(const tn_block *block, energies *worst, const tn_problem *problem,
                             const tn_spatial *twist, const double *all_impulses, bool in_full) {
    const tn_row *rows = problem->rows + block->first_row;
    const double *impulses = all_impulses + block->first_row;
    tn_natural_map map = {0};
    tn_natural_map_at(&map, problem, block, twist, all_impulses);
    double error = 0, size = 0;
    for (int i = 0; i < block->row_count; i++) {
        error += rows[i].scale * square(impulses[i] - map.impulses[i]);
        size += rows[i].scale * square(impulses[i]);
    }
    worst->natural = tn_max(worst->natural, error);
    worst->total += error;
    worst->impulse = tn_max(worst->impulse, size);
    if (in_full) measure_conditions(worst, block, rows, impulses, &map);
}

TN_KERNEL energies measure_rules(const tn_kkt *kkt, const tn_solution *solution, bool in_full) {
    const tn_problem *problem = kkt->problem;
    const tn_island *island = kkt->island;
    energies worst = {.margin = INFINITY};
    for (int g = 0; g < island->group_count; g++) {
        const tn_group *group = &problem->groups[island->groups[g]];
        const tn_spatial twist = tn_group_twist(group, solution->velocity);
        for (int b = group->first_block; b < group->first_block + group->block_count; b++)
            TN_ON_BLOCK(measure_block, &problem->blocks[b], &worst, problem, &twist, solution->impulses,
                        in_full);
    }
    if (isnan(worst.total)) worst.natural = worst.primal = worst.dual = worst.complementarity = NAN;
    return worst;
}

static double measure_momentum(const tn_kkt *kkt, const tn_solution *solution) {
    const tn_problem *problem = kkt->problem;
    tn_island_imbalance(problem, kkt->island, solution, kkt->scratch, kkt->imbalance);
    double worst = 0;
    for (int k = 0; k < kkt->island->dof_count; k++) {
        const int dof = kkt->island->dofs[k];
        const double inverse_mass = problem->factor[tn_mass_diagonal(&problem->model->dofs[dof])];
        worst = tn_worse(worst, inverse_mass * square(kkt->imbalance[dof]));
    }
    return worst;
}

TN_KERNEL double block_violation(const tn_block *block, const tn_problem *problem, const tn_spatial *twist) {
    const tn_row *rows = problem->rows + block->first_row;
    double x[TN_MAX_BLOCK_ROWS] = {0}, impulses[TN_MAX_BLOCK_ROWS] = {0}, error = 0;
    for (int i = 0; i < block->row_count; i++)
        x[i] = (rows[i].target - tn_spatial_dot(&rows[i].wrench, twist)) / rows[i].scale;
    tn_project(block, x, rows[0].scale, rows[block->row_count - 1].scale, impulses);
    for (int i = 0; i < block->row_count; i++) error += rows[i].scale * square(impulses[i]);
    return error;
}

static double free_violation(const tn_problem *problem, const tn_group *group) {
    const tn_spatial twist = tn_group_twist(group, problem->free_velocity);
    double worst = 0;
    for (int b = group->first_block; b < group->first_block + group->block_count; b++)
        worst = tn_worse(worst, TN_ON_BLOCK(block_violation, &problem->blocks[b], problem, &twist));
    return worst;
}

void tn_kkt_choose(tn_kkt *kkt, const tn_island *island) {
    const tn_problem *problem = kkt->problem;
    kkt->island = island;
    kkt->violation = 0;
    for (int g = 0; g < island->group_count; g++)
        kkt->violation =
            tn_worse(kkt->violation, free_violation(problem, &problem->groups[island->groups[g]]));
    kkt->reference = tn_worse(kkt->violation, DBL_MIN);
    for (int k = 0; k < island->dof_count; k++) {
        const int dof = island->dofs[k];
        const double mass = problem->mass[tn_mass_diagonal(&problem->model->dofs[dof])];
        kkt->reference = tn_worse(kkt->reference, ROUNDING_PART * mass * square(problem->free_velocity[dof]));
    }
}

static double reference_of(const tn_kkt *kkt, const energies *worst) {
    const double reference = tn_worse(kkt->reference, ROUNDING_PART * worst->impulse);
    return isfinite(reference) ? reference : NAN;
}

double tn_kkt_residual(const tn_kkt *kkt, const tn_solution *solution) {
    const energies worst = measure_rules(kkt, solution, false);
    const double momentum = kkt->assumes_balance ? 0 : measure_momentum(kkt, solution);
    return sqrt(tn_worse(worst.natural, momentum) / reference_of(kkt, &worst));
}

void tn_kkt_report(const tn_kkt *kkt, const tn_solution *solution, tn_report *report) {
    const energies worst = measure_rules(kkt, solution, true);
    const double momentum = measure_momentum(kkt, solution);
    const double reference = reference_of(kkt, &worst);
    report->residual = tn_worse(report->residual, sqrt(tn_worse(worst.natural, momentum) / reference));
    report->stationarity = tn_worse(report->stationarity, sqrt(momentum / reference));
    report->primal_feasibility = tn_worse(report->primal_feasibility, sqrt(worst.primal / reference));
    report->dual_feasibility = tn_worse(report->dual_feasibility, sqrt(worst.dual / reference));
    report->complementarity = tn_worse(report->complementarity, worst.complementarity / reference);
    report->regime_margin = tn_min(sqrt(worst.margin / reference), report->regime_margin);
}
