#include "adjoint/step/noslip.h"

#include <string.h>

#include "adjoint/constraint/law.h"
#include "adjoint/dynamics/mass.h"
#include "adjoint/step/stage_matrix.h"
#include "step/noslip.h"

typedef struct {
    tn_bar radius, impulses[TN_MOST_BALL_SIZE], targets[TN_MOST_BALL_SIZE];
    tn_bar *jacobian, *responses;
} set_bar;

typedef struct {
    const tn_step_data *step;
    const tn_friction_sets *friction;
    set_bar *sets;
    tn_load_bar loads; /* Of the soft solution, once the sweeps are undone. */
    double *velocity;  /* After the update that is next to be undone. */
    tn_bar *velocity_bar;
} reverse_pass;

/* Start from the adjoints of the final impulses. False if memory runs out. */
static bool open_pass(reverse_pass *pass, const tn_load_bar *final_bar, tn_arena *arena) {
    const tn_problem *problem = &pass->step->problem;
    pass->sets = tn_arena_zeros(arena, set_bar, pass->friction->set_count);
    pass->loads.impulses = tn_arena_zeros(arena, tn_bar, problem->row_count);
    pass->loads.wrenches = tn_arena_zeros(arena, tn_spatial_bar, problem->group_count);
    pass->loads.tendons = tn_arena_zeros(arena, tn_bar, problem->model->tendon_count);
    pass->velocity = tn_arena_array(arena, double, problem->nv);
    if (arena->failed) return false;
    memcpy(pass->velocity, pass->step->solution.velocity, (size_t)problem->nv * sizeof(double));
    /* Friction that has a row reaches its bound through its set. */
    for (int t = 0; final_bar && final_bar->tendons && t < problem->model->tendon_count; t++)
        if (problem->model->tendons[t].friction.loss == 0) pass->loads.tendons[t] = final_bar->tendons[t];
    for (int g = 0; final_bar && g < problem->group_count; g++)
        for (int r = problem->groups[g].first_row, end = r + problem->groups[g].row_count; r < end; r++)
            pass->loads.impulses[r] = final_bar->impulses[r] +
                                      tn_spatial_bar_dot(&problem->rows[r].wrench, &final_bar->wrenches[g]);
    for (int s = 0; s < pass->friction->set_count; s++) {
        const tn_friction_set *set = &pass->friction->sets[s];
        const tn_bar *rows_bar = pass->loads.impulses + set->row;
        set_bar *own = &pass->sets[s];
        own->jacobian = tn_arena_zeros(arena, tn_bar, set->size * set->group->dof_count);
        own->responses = tn_arena_zeros(arena, tn_bar, set->size * set->dof_count);
        for (int i = 0; i < set->size; i++) own->impulses[i] = rows_bar[i];
        if (set->kind != TN_OPPOSITE_EDGES) continue;
        own->impulses[0] -= rows_bar[1];
        own->radius = rows_bar[0] + rows_bar[1];
    }
    return !arena->failed;
}

/* y solves (A + m I) y = -b, with y . y = radius^2 unless m = 0. Turns y_bar into -b_bar. */
static void minimum_vjp(tn_bar *y_bar, tn_bar *radius_bar, const tn_friction_update *update) {
    const int size = update->set->size;
    tn_small_inverse inverse;
    tn_small_invert(&inverse, update->set->mobility, update->multiplier, size);
    double outward[TN_MOST_BALL_SIZE];
    tn_bar solved[TN_MOST_BALL_SIZE] = {0}, along = {0};
    for (int i = 0; i < size; i++) {
        outward[i] = tn_small_dot(inverse.at[i], update->after, size);
        along += outward[i] * y_bar[i];
        for (int j = 0; j < size; j++) solved[i] += inverse.at[i][j] * y_bar[j];
    }
    along = tn_bar_where(update->multiplier > 0, along / tn_small_dot(outward, update->after, size));
    *radius_bar += update->set->radius * along;
    for (int i = 0; i < size; i++) y_bar[i] = solved[i] - outward[i] * along;
}

/* With Y = M^-1 G', the new impulses y and velocity w+ = w + Y (y - y0) satisfy G w+ - target + m y = 0. */
static void update_vjp(const reverse_pass *pass, const tn_friction_update *update) {
    const tn_friction_set *set = update->set;
    const tn_group *group = set->group;
    set_bar *own = &pass->sets[set - pass->friction->sets];
    tn_bar pull[TN_MOST_BALL_SIZE] = {0}, change_bar[TN_MOST_BALL_SIZE] = {0};
    for (int i = 0; i < set->size; i++) {
        for (int k = 0; k < set->dof_count; k++)
            change_bar[i] += set->responses[i * set->dof_count + k] * pass->velocity_bar[set->dofs[k]];
        if (!set->singular) pull[i] = own->impulses[i] + change_bar[i];
    }
    if (!set->singular) minimum_vjp(pull, &own->radius, update);
    for (int i = 0; i < set->size; i++) {
        own->targets[i] += pull[i];
        own->impulses[i] = -change_bar[i];
        for (int j = 0; j < set->size; j++) own->impulses[i] += set->mobility[i * set->size + j] * pull[j];
        for (int k = 0; k < group->dof_count; k++) {
            own->jacobian[i * group->dof_count + k] -= pass->velocity[group->dofs[k]] * pull[i];
            pass->velocity_bar[group->dofs[k]] -= set->jacobian[i * group->dof_count + k] * pull[i];
        }
    }
    for (int i = 0; i < set->size; i++)
        for (int k = 0; k < set->dof_count; k++)
            own->responses[i * set->dof_count + k] +=
                (update->after[i] - update->before[i]) * pass->velocity_bar[set->dofs[k]];
    tn_friction_set_push(set, update->after, update->before, pass->velocity);
}

/* Y = M^-1 G', so with Z = M^-1 Y_bar, G gains Z and M loses Z Y'. z has room for nv entries. */
static void responses_vjp(const reverse_pass *pass, int index, tn_bar *matrix_bar, tn_bar *z) {
    const tn_model *model = pass->step->model;
    const tn_friction_set *set = &pass->friction->sets[index];
    const set_bar *own = &pass->sets[index];
    for (int i = 0; i < set->size; i++) {
        for (int k = 0; k < set->dof_count; k++) {
            z[set->dofs[k]] = own->responses[i * set->dof_count + k];
            pass->velocity[set->dofs[k]] = -set->responses[i * set->dof_count + k];
        }
        for (int k = 0; k < set->dof_count;) {
            const tn_tree *tree = &model->trees[model->dofs[set->dofs[k]].tree];
            tn_mass_solve_bar(model, tree, pass->step->problem.factor, z);
            tn_matrix_product_vjp(matrix_bar, model, tree, z, pass->velocity);
            k += tree->dof_count;
        }
        for (int k = 0; k < set->group->dof_count; k++)
            own->jacobian[i * set->group->dof_count + k] += z[set->group->dofs[k]];
    }
}

/* A set's first impulses and its radius come from the soft solution. So does the bound of slipping friction.
 */
static void start_vjp(const reverse_pass *pass, int index, const tn_model_bar *model_bar,
                      const tn_solve_adjoint *solve) {
    const tn_model *model = pass->step->model;
    const tn_friction_set *set = &pass->friction->sets[index];
    const set_bar *own = &pass->sets[index];
    tn_bar *rows_bar = pass->loads.impulses + set->row;
    for (int i = 0; i < set->size; i++) rows_bar[i] = own->impulses[i];
    if (set->kind == TN_OPPOSITE_EDGES) {
        rows_bar[0] = (own->radius + own->impulses[0]) / 2;
        rows_bar[1] = (own->radius - own->impulses[0]) / 2;
    } else if (set->kind == TN_CONE_TANGENTS) {
        rows_bar[-1] += own->radius;
    } else {
        const double *loss = &tn_friction_of(model, set->constraint->kind, set->constraint->element)->loss;
        const tn_bar bound_bar =
            own->radius + tn_bar_where(solve->linear.regimes[set->group->first_block].sliding,
                                       copysign(1, pass->step->soft.impulses[set->row]) * own->impulses[0]);
        *tn_field_bar(model_bar, loss) += model->timestep * bound_bar;
        *tn_field_bar(model_bar, &model->timestep) += *loss * bound_bar;
    }
}

/* G = E B, where E is a row's wrench, or the difference of two. */
static void rows_vjp(const reverse_pass *pass, int index, const tn_problem_bar *problem_bar) {
    const tn_friction_set *set = &pass->friction->sets[index];
    const set_bar *own = &pass->sets[index];
    const tn_group *group = set->group;
    tn_spatial_bar *basis_bar = problem_bar->bases[group - pass->step->problem.groups];
    for (int i = 0; basis_bar && i < set->size; i++) {
        const tn_spatial wrench = tn_friction_set_wrench(&pass->step->problem, set, i);
        tn_spatial_bar wrench_bar = {0};
        for (int k = 0; k < group->dof_count; k++) {
            const tn_bar entry_bar = own->jacobian[i * group->dof_count + k];
            tn_spatial_bar_accumulate_along(&basis_bar[k], entry_bar, &wrench);
            tn_spatial_bar_accumulate_along(&wrench_bar, entry_bar, &group->basis[k]);
        }
        for (int edge = 0; edge <= (set->kind == TN_OPPOSITE_EDGES); edge++) {
            tn_row_bar *row_bar = &problem_bar->rows[set->row + i + edge];
            row_bar->target += (edge ? -1.0 : 1.0) * own->targets[i];
            tn_spatial_bar_accumulate(&row_bar->wrench, edge ? -1 : 1, &wrench_bar);
        }
    }
}

static void flag_if_reversed(const tn_model_bar *model_bar, const tn_step_data *step,
                             const tn_dry_friction *friction, tn_coordinate coordinate, const double *swings,
                             const tn_bar *z) {
    if (friction->loss != 0 || !tn_wants(model_bar, &friction->loss)) return;
    const double slip =
        tn_coordinate_velocity(&coordinate, step->soft.velocity) -
        tn_law_adjoint_of(step->model)
            ->friction_target(step->model, friction, tn_coordinate_velocity(&coordinate, step->qvel));
    double swing = 0;
    tn_bar effect_bar = {0};
    for (int k = 0; k < coordinate.dof_count; k++) {
        swing += fabs(tn_coordinate_moment(&coordinate, k)) * swings[tn_coordinate_dof(&coordinate, k)];
        effect_bar += step->model->timestep * tn_coordinate_moment(&coordinate, k) *
                      z[tn_coordinate_dof(&coordinate, k)];
    }
    if (swing > fabs(slip)) tn_flag_tie(model_bar, &friction->loss, effect_bar);
}

/* The derivative by a frictionloss of 0 assumes that its coordinate slips one way throughout. Where the
 * sweeps swing the velocity by more than that slip, it is a tie. False if memory runs out. */
static bool flag_absent_friction(const tn_forces_bar *bar, const tn_step_data *step, const tn_bar *z) {
    const tn_model *model = step->model;
    double *swings = tn_arena_zeros(bar->arena, double, 2 * model->nv);
    if (bar->arena->failed) return false;
    double *change = swings + model->nv;
    for (int i = 0; i < model->nv; i++) change[i] = step->solution.velocity[i] - step->soft.velocity[i];
    for (const tn_friction_update *update = step->noslip->last; update; update = update->previous) {
        for (const int *i = update->set->dofs; i < update->set->dofs + update->set->dof_count; i++)
            swings[*i] = tn_max(swings[*i], fabs(change[*i]));
        tn_friction_set_push(update->set, update->after, update->before, change);
    }
    for (int i = 0; i < model->nv; i++)
        flag_if_reversed(bar->model_bar, step, tn_friction_of(model, TN_CONSTRAINT_DOF_FRICTION, i),
                         tn_dof_coordinate(model, i), swings, z);
    for (int t = 0; t < model->tendon_count; t++)
        flag_if_reversed(bar->model_bar, step, &model->tendons[t].friction,
                         tn_tendon_coordinate(model, step->tendons, t), swings, z);
    return true;
}

bool tn_noslip_vjp(const tn_forces_bar *bar, tn_problem_bar *problem_bar, tn_bar *velocity_bar,
                   const tn_stage_adjoint *adjoint) {
    const tn_step_data *step = adjoint->step;
    const tn_load_bar *final_bar = adjoint->solve.load_bar;
    reverse_pass pass = {.step = step, .friction = &step->noslip->friction, .velocity_bar = velocity_bar};
    tn_bar *matrix_bar = tn_arena_zeros(bar->arena, tn_bar, step->model->mass_entries + step->model->nv);
    if (!open_pass(&pass, final_bar, bar->arena)) return false;
    for (const tn_friction_update *update = step->noslip->last; update; update = update->previous)
        update_vjp(&pass, update);
    for (int s = 0; s < pass.friction->set_count; s++) {
        responses_vjp(&pass, s, matrix_bar, matrix_bar + step->model->mass_entries);
        start_vjp(&pass, s, bar->model_bar, &adjoint->solve);
    }
    tn_solve_adjoint solve = adjoint->solve;
    solve.load_bar = &pass.loads;
    if (!tn_solve_vjp(problem_bar, velocity_bar, &solve, bar->arena)) return false;
    for (int s = 0; s < pass.friction->set_count; s++) rows_vjp(&pass, s, problem_bar);
    for (int g = 0; final_bar && g < step->problem.group_count; g++) {
        const tn_group *group = &step->problem.groups[g];
        for (int r = group->first_row; problem_bar->bases[g] && r < group->first_row + group->row_count; r++)
            tn_spatial_bar_accumulate(&problem_bar->rows[r].wrench, step->solution.impulses[r],
                                      &final_bar->wrenches[g]);
    }
    if (bar->model_bar->ties && !flag_absent_friction(bar, step, velocity_bar)) return false;
    return tn_stage_matrix_vjp(bar, matrix_bar, matrix_bar, step);
}
