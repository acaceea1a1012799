#include "adjoint/step/stage_matrix.h"

#include "adjoint/dynamics/armature.h"
#include "adjoint/dynamics/damping.h"
#include "adjoint/dynamics/inverse.h"

void tn_matrix_product_vjp(tn_bar *matrix_bar, const tn_model *model, const tn_tree *tree,
                           const tn_bar *y_bar, const tn_real *x) {
    for (int i = tree->first_dof; i < tree->first_dof + tree->dof_count; i++) {
        tn_bar *row_bar = matrix_bar + model->dofs[i].mass_row;
        row_bar[model->dofs[i].depth] += x[i] * y_bar[i];
        for (int j = model->dofs[i].parent; j >= 0; j = model->dofs[j].parent)
            row_bar[model->dofs[j].depth] += x[i] * y_bar[j] + x[j] * y_bar[i];
    }
}

/* The entries of a dof's row are part of the product with its unit vector. Trees do not interact, so one
 * product serves the dof at this place in each. Returns whether any adjoint is not zero. */
static bool take_columns(tn_bar *column_bar, tn_real *unit, const tn_bar *matrix_bar, const tn_model *model,
                         int place) {
    for (int i = 0; i < model->nv; i++) {
        unit[i] = tn_splat(0);
        column_bar[i] = (tn_bar){0};
    }
    for (const tn_tree *tree = model->trees; tree < model->trees + model->tree_count; tree++) {
        const int i = tree->first_dof + place;
        if (place >= tree->dof_count) continue;
        unit[i] = tn_splat(1);
        for (int j = i; j >= 0; j = model->dofs[j].parent)
            column_bar[j] = matrix_bar[model->dofs[i].mass_row + model->dofs[j].depth];
    }
    return !tn_bars_are_zero(column_bar, model->nv);
}

static bool columns_vjp(const tn_forces_bar *bar, const tn_bar *mass_bar, const tn_bar *damping_bar,
                        const tn_step_data *step, int place) {
    const tn_model *model = step->model;
    tn_real *unit = tn_arena_array(bar->arena, tn_real, model->nv);
    tn_bar *column_bar = tn_arena_zeros(bar->arena, tn_bar, 2 * model->nv);
    if (bar->arena->failed) return false;
    const tn_product_bar product = {column_bar, unit, column_bar + model->nv};
    if (take_columns(column_bar, unit, mass_bar, model, place)) {
        tn_motion motion = {.qacc = unit};
        if (!tn_accelerate(&motion, NULL, &step->kinematics, bar->arena) ||
            !tn_inverse_dynamics_vjp(&bar->kinematics, NULL, NULL, column_bar, &motion, bar->arena))
            return false;
        tn_add_armature_mass_vjp(bar->model_bar, bar->tendons, &(tn_product_bar){column_bar, unit, NULL},
                                 step->tendons);
    }
    if (!tn_damps_in_solve(model) || !take_columns(column_bar, unit, damping_bar, model, place)) return true;
    for (int i = 0; i < model->nv; i++) column_bar[i] *= model->timestep;
    if (!tn_damping_vjp(bar, &product)) return false;
    for (int i = 0; i < model->nv; i++)
        *tn_field_bar(bar->model_bar, &model->timestep) += unit[i] / model->timestep * product.x_bar[i];
    return true;
}

bool tn_stage_matrix_vjp(const tn_forces_bar *bar, const tn_bar *mass_bar, const tn_bar *damping_bar,
                         const tn_step_data *step) {
    int most = 0;
    for (int t = 0; t < step->model->tree_count; t++)
        if (step->model->trees[t].dof_count > most) most = step->model->trees[t].dof_count;
    for (int place = 0; place < most; place++) {
        const tn_arena_mark mark = bar->arena->top;
        if (!columns_vjp(bar, mass_bar, damping_bar, step, place)) return false;
        tn_arena_release(bar->arena, mark);
    }
    return true;
}
