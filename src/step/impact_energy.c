#include "step/impact_energy.h"

#include <string.h>

#include "dynamics/mass.h"
#include "step/rebound.h"

/* A scale this far from 1 has a regime margin of 1. An impact without any loss is a millionth away. */
static const double MARGIN_SCALE = 0.01;

bool tn_energy_terms_of(tn_energy_terms *terms, const tn_step_data *impact, tn_arena *arena) {
    const tn_model *model = impact->model;
    terms->change = tn_arena_array(arena, double, model->nv);
    terms->velocity = tn_arena_array(arena, double, model->nv);
    terms->impulse = tn_arena_array(arena, double, model->nv);
    if (arena->failed) return false;
    for (int i = 0; i < model->nv; i++) {
        terms->change[i] = impact->bounce.unscaled.velocity[i] - impact->qvel[i];
        terms->velocity[i] = impact->qvel[i] + TN_VELOCITY_LAG * tn_kick_of(impact)[i];
    }
    const tn_tree all = tn_whole_model(model);
    tn_mass_multiply(model, &all, impact->problem.mass, terms->change, terms->impulse);
    return true;
}

static bool is_struck(const tn_step_data *impact, const tn_island *island) {
    for (int p = 0; p < impact->contacts.manifold_count; p++)
        if (impact->bounce.manifolds[p].lead &&
            tn_island_holds(&impact->problem, island, impact->contacts.manifolds[p].group))
            return true;
    return false;
}

/* The impulses on an island's manifolds, times what mocap bodies add to their twists. */
static double carried_product(const tn_step_data *impact, const tn_island *island) {
    double sum = 0;
    for (int p = 0; p < impact->contacts.manifold_count; p++) {
        const tn_manifold_rows *manifold = &impact->contacts.manifolds[p];
        if (!tn_is_carried_in(impact, island, manifold)) continue;
        const tn_spatial wrench = tn_group_wrench(&impact->problem, manifold->group,
                                                  impact->bounce.unscaled.impulses),
                         twist = tn_carried_twist(&impact->kinematics, manifold, manifold->origin);
        sum += tn_spatial_dot(&wrench, &twist);
    }
    return sum;
}

static void scale_island(const tn_step_data *impact, const tn_island *island, const double *change,
                         double scale) {
    for (int k = 0; k < island->dof_count; k++) {
        const int dof = island->dofs[k];
        impact->solution.velocity[dof] = impact->qvel[dof] + scale * change[dof];
    }
    for (int k = 0; k < island->row_count; k++) impact->solution.impulses[island->rows[k]] *= scale;
}

bool tn_limit_energy(tn_step_data *impact, double *margin, tn_arena *arena) {
    const tn_problem *problem = &impact->problem;
    const tn_solution *unscaled = &impact->bounce.unscaled;
    double *scales = impact->bounce.scales = tn_arena_array(arena, double, problem->island_count);
    tn_energy_terms terms;
    if (!tn_energy_terms_of(&terms, impact, arena)) return false;
    memcpy(impact->solution.velocity, unscaled->velocity, (size_t)impact->model->nv * sizeof(double));
    memcpy(impact->solution.impulses, unscaled->impulses, (size_t)problem->row_count * sizeof(double));
    for (int i = 0; i < problem->island_count; i++) {
        const tn_island *island = &problem->islands[i];
        const double square = tn_island_dot(island, terms.impulse, terms.change);
        scales[i] = 1;
        if (!(square > 0) || !is_struck(impact, island)) continue;
        const double most =
            -2 * (tn_island_dot(island, terms.impulse, terms.velocity) + carried_product(impact, island)) /
            square;
        *margin = tn_min(*margin, fabs(most - 1) / MARGIN_SCALE);
        scales[i] = tn_clamp(most, 0, 1);
        if (most < 1) scale_island(impact, island, terms.change, scales[i]);
    }
    return true;
}
