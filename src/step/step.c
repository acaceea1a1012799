#include "step/step.h"

#include <string.h>

#include "base/error.h"
#include "dynamics/forces.h"
#include "dynamics/inverse.h"
#include "dynamics/mass.h"
#include "model/state.h"
#include "solver/solve.h"
#include "step/reach.h"

/* Beyond this a state has blown up, and its squares would soon overflow. */
static const double LARGEST_STATE = 1e30;

static double *copy_of(tn_arena *arena, const double *values, int count) {
    double *copy = tn_arena_array(arena, double, count);
    return copy && values ? memcpy(copy, values, (size_t)count * sizeof *copy) : NULL;
}

static void add_damping(const tn_model *model, double *mass) {
    for (int i = 0; i < model->nv; i++)
        mass[tn_mass_diagonal(&model->dofs[i])] +=
            model->timestep * model->joints[model->dofs[i].joint].damping;
}

static tn_status factor_mass(const tn_model *model, double *mass, tn_error *err) {
    const int singular = tn_mass_factor(model, mass);
    if (singular < 0) return TN_OK;
    return tn_fail(err, TN_NOT_FINITE,
                   "the mass matrix is singular at joint '%s' in this pose; give that joint some armature",
                   model->text + model->joints[model->dofs[singular].joint].name);
}

tn_status tn_step_begin(tn_sim *sim, const double *state, const double *ctrl, bool damped, tn_error *err) {
    const tn_model *model = sim->model;
    tn_arena *arena = &sim->arena;
    tn_step_data *step = &sim->step;
    tn_arena_reset(arena);
    *step = (tn_step_data){.model = model, .qpos = copy_of(arena, state, tn_state_size(model))};
    step->ctrl = copy_of(arena, ctrl, model->nu);
    step->next_state = tn_arena_array(arena, double, tn_state_size(model));
    step->reach = tn_arena_zeros(arena, double, model->geom_count);
    step->solution.velocity = tn_arena_array(arena, double, model->nv);
    double *mass = tn_arena_array(arena, double, model->mass_entries);
    if (arena->failed || !tn_kinematics_compute(&step->kinematics, model, step->qpos, arena) ||
        !tn_mass_matrix(mass, &step->kinematics, arena))
        return tn_out_of_memory(err);
    step->qvel = step->qpos + model->nq;
    if (damped) add_damping(model, mass);
    double *factor = copy_of(arena, mass, model->mass_entries);
    if (!factor) return tn_out_of_memory(err);
    step->problem = (tn_problem){.model = model, .mass = mass, .factor = factor};
    return factor_mass(model, factor, err);
}

/* MuJoCo's Euler step leaves the implicit part of damping out of the contact problem. */
static tn_status prepare_damping(tn_step_data *step, tn_arena *arena, tn_error *err) {
    if (step->model->law != TN_LAW_MUJOCO || !tn_has_damping(step->model)) return TN_OK;
    step->damped_factor = copy_of(arena, step->problem.mass, step->model->mass_entries);
    if (!step->damped_factor) return tn_out_of_memory(err);
    add_damping(step->model, step->damped_factor);
    return factor_mass(step->model, step->damped_factor, err);
}

static tn_status check_bounded(const tn_model *model, const double *values, int first_signal, int count,
                               tn_error *err) {
    for (int i = 0; i < count; i++)
        if (!(fabs(values[i]) <= LARGEST_STATE))
            return tn_fail(err, TN_NOT_FINITE,
                           "the simulation blew up: %s became %g; try a shorter time step",
                           model->text + model->signals[first_signal + i].name, values[i]);
    return TN_OK;
}

/* free_velocity = v + h M^-1 (applied - bias) */
static tn_status move_freely(tn_step_data *step, tn_arena *arena, tn_error *err) {
    const tn_model *model = step->model;
    tn_motion bias = {.qvel = step->qvel};
    double *velocity = tn_arena_array(arena, double, model->nv);
    if (!tn_inverse_dynamics(&bias, &step->kinematics, arena)) return tn_out_of_memory(err);
    tn_applied_forces(model, step->qvel, step->ctrl, velocity);
    for (int i = 0; i < model->nv; i++) velocity[i] -= bias.forces[i];
    const tn_tree all = tn_whole_model(model);
    tn_mass_solve(model, &all, step->problem.factor, velocity);
    for (int i = 0; i < model->nv; i++) velocity[i] = step->qvel[i] + model->timestep * velocity[i];
    step->problem.free_velocity = velocity;
    return check_bounded(model, velocity, model->nq, model->nv, err);
}

static bool add_constraints(tn_sim *sim) {
    tn_step_data *step = &sim->step;
    tn_arena *arena = &sim->arena;
    tn_reach_estimate(step, arena);
    if (arena->failed || !tn_collide(&sim->found, sim->model, step->kinematics.geoms, step->reach, arena) ||
        !tn_problem_reserve(&step->problem, sim->found.manifolds.count,
                            tn_contact_row_bound(sim->model, &sim->found), arena) ||
        !tn_add_contacts(&step->contacts, &step->problem, &sim->found, &step->kinematics, step->qvel,
                         arena) ||
        !tn_problem_finish(&step->problem, arena))
        return false;
    step->solution.impulses = tn_arena_zeros(arena, double, step->problem.row_count);
    return !arena->failed;
}

tn_status tn_step_pose(tn_sim *sim, const double *state, const double *ctrl, double extra_reach,
                       tn_error *err) {
    TN_TRY(tn_step_begin(sim, state, ctrl, sim->model->law == TN_LAW_COULOMB, err));
    sim->step.extra_reach = extra_reach;
    TN_TRY(prepare_damping(&sim->step, &sim->arena, err));
    TN_TRY(move_freely(&sim->step, &sim->arena, err));
    return add_constraints(sim) ? TN_OK : tn_out_of_memory(err);
}

/* The new velocity is the solution w, or under separate damping solves (M + hD)(v+ - v) = M (w - v). */
void tn_step_integrate(const tn_step_data *step) {
    const tn_model *model = step->model;
    const double *solved = step->solution.velocity;
    double *qvel = step->next_state + model->nq;
    memcpy(step->next_state, step->qpos, (size_t)model->nq * sizeof *step->qpos);
    if (step->damped_factor) {
        for (int i = 0; i < model->nv; i++)
            qvel[i] =
                model->timestep * model->joints[model->dofs[i].joint].damping * (step->qvel[i] - solved[i]);
        const tn_tree all = tn_whole_model(model);
        tn_mass_solve(model, &all, step->damped_factor, qvel);
        for (int i = 0; i < model->nv; i++) qvel[i] += solved[i];
    } else {
        memcpy(qvel, solved, (size_t)model->nv * sizeof *qvel);
    }
    tn_qpos_move(model, step->next_state, model->timestep, qvel);
}

/* An impact can fling a geom further than its contacts were looked for. Then look further and solve again. */
static tn_status solve_with_enough_reach(tn_sim *sim, const double *state, const double *ctrl,
                                         tn_report *report, tn_error *err) {
    tn_step_data *step = &sim->step;
    for (double extra_reach = 0;;) {
        TN_TRY(tn_step_pose(sim, state, ctrl, extra_reach, err));
        tn_cache_recall(&sim->cache, &sim->options, &step->contacts, &step->kinematics,
                        step->solution.impulses, report);
        if (!tn_solve(&step->problem, &sim->options, &step->solution, report, &sim->arena))
            return tn_out_of_memory(err);
        TN_TRY(check_bounded(sim->model, step->solution.velocity, sim->model->nq, sim->model->nv, err));
        const double shortfall = tn_reach_shortfall(step, &sim->arena);
        if (sim->arena.failed) return tn_out_of_memory(err);
        if (shortfall == 0 || !report->converged) return TN_OK;
        extra_reach = 2 * (extra_reach + shortfall);
    }
}

tn_status tn_step_run(tn_sim *sim, const double *state, const double *ctrl, tn_report *report,
                      tn_error *err) {
    const tn_step_data *step = &sim->step;
    *report = (tn_report){.size = sizeof *report};
    TN_TRY(solve_with_enough_reach(sim, state, ctrl, report, err));
    report->contacts = step->contacts.touch_count;
    report->regime_margin = tn_min(report->regime_margin, tn_geometric_margin(step, &sim->found));
    tn_step_integrate(step);
    TN_TRY(check_bounded(sim->model, step->next_state, 0, tn_state_size(sim->model), err));
    if (!tn_cache_store(&sim->cache, &step->contacts, &step->kinematics, step->solution.impulses))
        return tn_out_of_memory(err);
    if (report->converged) return TN_OK;
    return tn_fail(err, TN_NOT_CONVERGED,
                   "the contact solve did not converge: residual %.3g is above the tolerance %g after %d "
                   "sweeps and %d Newton iterations",
                   report->residual, sim->options.tolerance, report->sweeps, report->newton_iterations);
}
