#include "adjoint/step/free_spin.h"

#include "adjoint/dynamics/gyration.h"
#include "adjoint/math/dense.h"
#include "adjoint/step/stage_matrix.h"
#include "step/free_spin.h"

/* x[6] = (H + hB)^-T x. The step has factored this block, so it is not singular. */
static void solve_transposed(const tn_step_data *step, const tn_tree *tree, tn_bar *x) {
    tn_spinner spinner;
    tn_spinner_fill(&spinner, &step->forces, tree, step->problem.mass, NULL);
    for (int i = 0; i < 6; i++)
        for (int j = 0; j < 6; j++) spinner.factor[6 * i + j] = spinner.matrix[6 * j + i];
    tn_lu_factor(spinner.factor, spinner.pivots, 6);
    tn_lu_solve_bar(spinner.factor, spinner.pivots, 6, x);
}

/* The least dry friction, spring or damper ends a free spin, so the step jumps where one of them leaves 0. */
static void flag_ties(const tn_model_bar *model_bar, const tn_step_data *step, int tree, tn_bar effect_bar) {
    const tn_model *model = step->model;
    tn_flag_tie(model_bar, &model->joints[model->dofs[model->trees[tree].first_dof].joint].friction.loss,
                effect_bar);
    for (int t = 0; t < model->tendon_count; t++) {
        const tn_tendon *tendon = &model->tendons[t];
        const tn_real *const fields[] = {&tendon->friction.loss, &tendon->stiffness, &tendon->damping};
        for (int k = 0; k < 3 && tn_path_moves_tree(model, &step->tendons[t], tree); k++)
            tn_flag_tie(model_bar, fields[k], tn_bar_where(*fields[k] == 0, effect_bar));
    }
}

/* v+ solves H (w - v+) - hB (v+ - v) = 0. With (H + hB)' s = v+_bar, differentiate s times that. */
bool tn_spin_free_bodies_vjp(const tn_forces_bar *bar, tn_bar *velocity_bar, const tn_step_data *step) {
    const tn_model *model = step->model;
    tn_real *change = tn_arena_array(bar->arena, tn_real, 2 * model->nv);
    tn_bar *s = tn_arena_zeros(bar->arena, tn_bar, 2 * model->nv + model->mass_entries);
    if (bar->arena->failed) return false;
    tn_real *lost = change + model->nv;
    const tn_product_bar product = {s, change, s + model->nv};
    tn_bar *matrix_bar = product.x_bar + model->nv;
    for (int i = 0; i < model->nv; i++) {
        change[i] = step->next_state[model->nq + i] - step->qvel[i];
        lost[i] = step->solution.velocity[i] - step->next_state[model->nq + i];
    }
    for (int t = 0; t < model->tree_count; t++) {
        const tn_mask spins = tn_spins_freely(step, t);
        if (!tn_any(spins)) continue;
        const int first = model->trees[t].first_dof;
        for (int i = first; i < first + 6; i++) s[i] = tn_bar_where(spins, velocity_bar[i]);
        tn_bar effect_bar = {0};
        for (int i = first; i < first + 6; i++) effect_bar += lost[i] * s[i];
        if (bar->model_bar->ties) flag_ties(bar->model_bar, step, t, effect_bar);
        solve_transposed(step, &model->trees[t], s + first);
        tn_matrix_product_vjp(matrix_bar, model, &model->trees[t], s, lost);
        for (int i = first; i < first + 6; i++) s[i] *= -model->timestep;
        tn_gyration_vjp(&bar->kinematics, bar->qvel, &product, &model->trees[t], step->qvel);
    }
    tn_velocity_change_vjp(bar, product.x_bar, change);
    for (int i = 0; i < model->nv; i++) velocity_bar[i] += product.x_bar[i];
    return tn_stage_matrix_vjp(bar, matrix_bar, matrix_bar, step);
}
