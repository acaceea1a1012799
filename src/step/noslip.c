#include "step/noslip.h"

#include <string.h>

#include "base/error.h"
#include "solver/energies.h"

/* MuJoCo undoes an update that raises its cost by more than this. */
static const double MOST_COST_RISE = 1e-10;

void tn_friction_set_push(const tn_friction_set *set, const double *from, const double *to,
                          double *velocity) {
    for (int i = 0; i < set->size; i++) {
        const double change = to[i] - from[i], *response = set->responses + (size_t)i * set->dof_count;
        for (int k = 0; k < set->dof_count; k++) velocity[set->dofs[k]] += change * response[k];
    }
}

/* How near a minimum is to meeting the rim, or to leaving it. */
static double rim_margin(const tn_friction_update *update) {
    const tn_friction_set *set = update->set;
    if (update->multiplier == 0)
        return 1 - sqrt(tn_small_dot(update->after, update->after, set->size)) / set->radius;
    double curvature = 0;
    for (int i = 0; i < set->size; i++)
        curvature += update->after[i] * tn_small_dot(set->mobility + i * set->size, update->after, set->size);
    return update->multiplier * tn_square(set->radius) / curvature;
}

/* With the slips g = G w - target, a change d of the impulses changes the cost by d' (g + A d / 2). A set
 * with a singular A tries to do without friction, as in MuJoCo. Returns by how much the cost fell. */
static double relax(tn_noslip *pass, tn_friction_set *set, const tn_step_data *step, tn_arena *arena) {
    const int size = set->size;
    const tn_group *group = set->group;
    double slips[TN_MOST_BALL_SIZE], linear[TN_MOST_BALL_SIZE], change[TN_MOST_BALL_SIZE], rise = 0;
    tn_friction_update update = {.set = set, .previous = pass->last};
    for (int i = 0; i < size; i++) {
        slips[i] = -set->targets[i];
        for (int k = 0; k < group->dof_count; k++)
            slips[i] += set->jacobian[i * group->dof_count + k] * step->solution.velocity[group->dofs[k]];
        linear[i] = slips[i] - tn_small_dot(set->mobility + i * size, set->impulses, size);
        update.before[i] = set->impulses[i];
    }
    if (!set->singular) {
        update.multiplier = tn_minimise_in_ball(update.after, set->mobility, linear, set->radius, size);
        pass->margin = tn_min(pass->margin, rim_margin(&update));
    }
    for (int i = 0; i < size; i++) change[i] = update.after[i] - update.before[i];
    for (int i = 0; i < size; i++)
        rise += change[i] * (slips[i] + tn_small_dot(set->mobility + i * size, change, size) / 2);
    if (set->singular && rise > MOST_COST_RISE * tn_square(step->model->timestep)) return 0;
    tn_friction_update *kept = tn_arena_array(arena, tn_friction_update, 1);
    if (!kept) return 0;
    *kept = update;
    pass->last = kept;
    tn_friction_set_push(set, update.before, update.after, step->solution.velocity);
    memcpy(set->impulses, update.after, sizeof set->impulses);
    return -rise;
}

/* Sweeps end with the first that gains too little. The first one is credited with dropping the compliance. */
static void sweep_island(tn_noslip *pass, const tn_friction_island *island, const tn_step_data *step,
                         tn_arena *arena) {
    const tn_noslip_options *options = &step->model->noslip;
    const double enough = options->tolerance * island->inertia * tn_square(step->model->timestep);
    for (int sweep = 0; island->first && sweep < options->iterations; sweep++) {
        double gain = sweep == 0 ? island->soft_cost : 0;
        for (tn_friction_set *set = island->first; set; set = set->next)
            gain += relax(pass, set, step, arena);
        if (enough > 0 && sweep + 1 < options->iterations)
            pass->margin = tn_min(pass->margin, fabs(gain / enough - 1));
        if (!(gain > enough)) return;
    }
}

static void store_impulses(const tn_friction_set *set, double *impulses) {
    if (set->kind == TN_OPPOSITE_EDGES) {
        impulses[set->row] = set->radius + set->impulses[0];
        impulses[set->row + 1] = set->radius - set->impulses[0];
    } else {
        memcpy(impulses + set->row, set->impulses, (size_t)set->size * sizeof *impulses);
    }
}

tn_status tn_remove_slip(tn_step_data *step, tn_report *report, tn_arena *arena, tn_error *err) {
    const int nv = step->model->nv, rows = step->problem.row_count;
    if (rows == 0) return TN_OK;
    tn_noslip *pass = tn_arena_zeros(arena, tn_noslip, 1);
    double *copy = tn_arena_array(arena, double, nv + rows);
    if (arena->failed || !tn_friction_sets_find(&pass->friction, step, arena)) return tn_out_of_memory(err);
    if (pass->friction.set_count == 0) return TN_OK;
    step->noslip = pass;
    step->soft = step->solution;
    step->solution.velocity = memcpy(copy, step->soft.velocity, (size_t)nv * sizeof *copy);
    step->solution.impulses = memcpy(copy + nv, step->soft.impulses, (size_t)rows * sizeof *copy);
    pass->margin = 1;
    for (int i = 0; i < pass->friction.island_count; i++)
        sweep_island(pass, &pass->friction.islands[i], step, arena);
    for (int s = 0; s < pass->friction.set_count; s++)
        store_impulses(&pass->friction.sets[s], step->solution.impulses);
    if (report) report->regime_margin = tn_min(report->regime_margin, fabs(pass->margin));
    return arena->failed ? tn_out_of_memory(err) : TN_OK;
}
