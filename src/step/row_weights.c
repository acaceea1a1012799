#include "step/row_weights.h"

#include "dynamics/damping.h"

bool tn_next_row_run(tn_run_cursor *cursor, const tn_step_data *step) {
    if (cursor->constraint < step->constraints.count) {
        const tn_group *group = step->constraints.items[cursor->constraint].group;
        cursor->run = (tn_row_run){group, group->first_row + cursor->row, 1};
        cursor->row = (cursor->row + 1) % group->row_count;
        cursor->constraint += cursor->row == 0;
        return true;
    }
    if (cursor->point == step->contacts.point_count) return false;
    const tn_point_rows *point = &step->contacts.points[cursor->point++];
    const tn_manifold_rows *manifold = point->manifold;
    cursor->run = (tn_row_run){manifold->group, point->first_row,
                               tn_rows_per_point(manifold->interface.condim, manifold->pyramidal)};
    return true;
}

tn_real tn_exact_weight(const tn_problem *problem, const tn_row_run *run, tn_real *response) {
    const tn_model *model = problem->model;
    const tn_group *group = run->group;
    for (int i = 0; i < model->nv; i++) response[i] = tn_splat(0);
    for (int k = 0; k < group->dof_count; k++) response[group->dofs[k]] = tn_leading_entry(problem, run, k);
    for (int k = 0, last = -1; k < group->dof_count; last = model->dofs[group->dofs[k++]].tree)
        if (model->dofs[group->dofs[k]].tree != last)
            tn_mass_solve(model, &model->trees[model->dofs[group->dofs[k]].tree], problem->factor, response);
    tn_real weight = {0};
    for (int k = 0; k < group->dof_count; k++)
        weight += tn_leading_entry(problem, run, k) * response[group->dofs[k]];
    return weight;
}

tn_diagonal tn_diagonal_weights(const tn_step_data *step, const tn_row_run *run) {
    tn_diagonal sums = {0};
    for (int k = 0; k < run->group->dof_count; k++) {
        const tn_real entry = tn_leading_entry(&step->problem, run, k);
        const tn_diagonal *diagonal = &step->diagonals[run->group->dofs[k]];
        sums.damped += entry * entry / diagonal->damped;
        sums.bare += entry * entry / diagonal->bare;
    }
    return sums;
}

/* The dampers that are rows count here as part of H. */
static bool find_diagonals(tn_step_data *step, tn_arena *arena) {
    const tn_model *model = step->model;
    tn_diagonal *diagonals = tn_arena_array(arena, tn_diagonal, model->nv);
    tn_real *damping = tn_arena_zeros(arena, tn_real, model->mass_entries);
    if (arena->failed || !tn_add_damping(&step->forces, damping, arena)) return false;
    for (int i = 0; i < model->nv; i++) {
        const int entry = tn_mass_diagonal(&model->dofs[i]);
        diagonals[i] = (tn_diagonal){step->problem.mass[entry], step->problem.mass[entry] - damping[entry]};
    }
    for (int d = 0; d < tn_damper_count(model); d++) {
        const tn_tendon_path *path = tn_damper_path(&step->forces, d);
        if (!tn_spans_branches(model, path)) continue;
        const tn_real added = model->timestep * tn_damping_of(&step->forces, d);
        for (int k = 0; k < path->dof_count; k++)
            diagonals[path->dofs[k]].damped += added * path->moments[k] * path->moments[k];
    }
    step->diagonals = diagonals;
    return true;
}

/* A row that moves nothing keeps its compliance. */
bool tn_weigh_rows(tn_step_data *step, tn_arena *arena) {
    const tn_model *model = step->model;
    if (step->problem.row_count == 0) return true;
    tn_real *response = tn_arena_array(arena, tn_real, model->nv);
    if (arena->failed || (model->integrator == TN_DISCRETE && !find_diagonals(step, arena))) return false;
    for (tn_run_cursor cursor = {0}; tn_next_row_run(&cursor, step);) {
        const tn_row_run *run = &cursor.run;
        const tn_diagonal sums =
            model->enabled.exact_diagonal
                ? (tn_diagonal){tn_exact_weight(&step->problem, run, response), tn_splat(1)}
                : tn_diagonal_weights(step, run);
        const tn_real factor = tn_select(sums.damped > TN_TINY, sums.damped / sums.bare, 1);
        for (int i = 0; i < run->row_count; i++) step->problem.rows[run->first_row + i].compliance *= factor;
    }
    return true;
}
