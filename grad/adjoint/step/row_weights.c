#include "adjoint/step/row_weights.h"

#include "adjoint/dynamics/damping.h"
#include "adjoint/step/stage_matrix.h"

typedef struct {
    const tn_step_data *step;
    const tn_problem_bar *problem_bar;
    tn_bar *mass_bar, *damping_bar; /* [mass_entries]: of M, and of hD. */
    tn_real *response;              /* [nv] */
    tn_bar *response_bar;
} reverse_pass;

static void entry_vjp(const reverse_pass *pass, const tn_row_run *run, int k, tn_bar entry_bar) {
    const tn_problem *problem = &pass->step->problem;
    tn_spatial_bar *basis_bar = &pass->problem_bar->bases[run->group - problem->groups][k];
    if (run->group->scalar) {
        basis_bar->at[0] += entry_bar;
        return;
    }
    tn_spatial_bar_accumulate_along(basis_bar, entry_bar, &problem->rows[run->first_row].wrench);
    tn_spatial_bar_accumulate_along(&pass->problem_bar->rows[run->first_row].wrench, entry_bar,
                                    &run->group->basis[k]);
}

/* With Y = H^-1 J', the weight changes by 2 dJ Y - Y' dH Y. */
static void exact_weight_vjp(const reverse_pass *pass, const tn_row_run *run, tn_bar log_bar) {
    const tn_model *model = pass->step->model;
    const tn_tree all = tn_whole_model(model);
    const tn_real weight = tn_exact_weight(&pass->step->problem, run, pass->response);
    const tn_bar weight_bar = tn_bar_where(weight > TN_TINY, log_bar / weight);
    for (int k = 0; k < run->group->dof_count; k++)
        entry_vjp(pass, run, k, 2 * pass->response[run->group->dofs[k]] * weight_bar);
    for (int i = 0; i < model->nv; i++) pass->response_bar[i] = -pass->response[i] * weight_bar;
    tn_matrix_product_vjp(pass->mass_bar, model, &all, pass->response_bar, pass->response);
}

static void diagonal_weights_vjp(const reverse_pass *pass, const tn_row_run *run, tn_bar log_bar) {
    const tn_diagonal sums = tn_diagonal_weights(pass->step, run);
    const tn_bar damped_bar = tn_bar_where(sums.damped > TN_TINY, log_bar / sums.damped),
                 bare_bar = tn_bar_where(sums.damped > TN_TINY, log_bar / sums.bare);
    for (int k = 0; k < run->group->dof_count; k++) {
        const int dof = run->group->dofs[k], place = tn_mass_diagonal(&pass->step->model->dofs[dof]);
        const tn_diagonal *diagonal = &pass->step->diagonals[dof];
        const tn_real entry = tn_leading_entry(&pass->step->problem, run, k),
                      damped = entry / diagonal->damped, bare = entry / diagonal->bare;
        entry_vjp(pass, run, k, 2 * (damped * damped_bar - bare * bare_bar));
        pass->mass_bar[place] += bare * bare * bare_bar - damped * damped * damped_bar;
        pass->damping_bar[place] -= damped * damped * damped_bar;
    }
}

/* Each damper that is a row adds h damping moment^2 to the diagonal. */
static void row_dampers_vjp(const tn_forces_bar *bar, const tn_bar *damping_bar) {
    const tn_model *model = bar->model_bar->model;
    for (int d = 0; d < tn_damper_count(model); d++) {
        const tn_tendon_path_bar *path_bar = tn_damper_path_bar(bar, d);
        const tn_tendon_path *path = tn_damper_path(bar->forces, d);
        if (!path_bar || !tn_spans_branches(model, path)) continue;
        const tn_real damping = tn_damping_of(bar->forces, d);
        tn_bar added_bar = {0};
        for (int k = 0; k < path->dof_count; k++) {
            const tn_bar share_bar =
                path->moments[k] * damping_bar[tn_mass_diagonal(&model->dofs[path->dofs[k]])];
            added_bar += path->moments[k] * share_bar;
            path_bar->moments[k] += 2 * model->timestep * damping * share_bar;
        }
        *tn_field_bar(bar->model_bar, &model->timestep) += damping * added_bar;
        tn_damping_of_vjp(bar, d, model->timestep * added_bar);
    }
}

bool tn_weigh_rows_vjp(const tn_forces_bar *bar, const tn_problem_bar *problem_bar,
                       const tn_step_data *step) {
    const tn_model *model = step->model;
    if (step->problem.row_count == 0) return true;
    reverse_pass pass = {step, problem_bar,
                         .mass_bar = tn_arena_zeros(bar->arena, tn_bar, 2 * model->mass_entries + model->nv)};
    pass.response = tn_arena_array(bar->arena, tn_real, model->nv);
    if (bar->arena->failed) return false;
    pass.damping_bar = pass.mass_bar + model->mass_entries;
    pass.response_bar = pass.damping_bar + model->mass_entries;
    const bool exact = model->enabled.exact_diagonal;
    for (tn_run_cursor cursor = {0}; tn_next_row_run(&cursor, step);) {
        const tn_row_run *run = &cursor.run;
        if (!problem_bar->bases[run->group - step->problem.groups]) continue;
        tn_bar log_bar = {0};
        for (int r = run->first_row; r < run->first_row + run->row_count; r++)
            log_bar += step->problem.rows[r].compliance * problem_bar->rows[r].compliance;
        (exact ? exact_weight_vjp : diagonal_weights_vjp)(&pass, run, log_bar);
    }
    if (!exact) row_dampers_vjp(bar, pass.damping_bar);
    return tn_stage_matrix_vjp(bar, pass.mass_bar, exact ? pass.mass_bar : pass.damping_bar, step);
}
