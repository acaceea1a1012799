#include "adjoint/step/implicit.h"

#include "adjoint/dynamics/armature.h"
#include "adjoint/dynamics/bias_derivative.h"
#include "adjoint/dynamics/damping.h"
#include "adjoint/dynamics/gyration.h"
#include "adjoint/dynamics/inverse.h"
#include "adjoint/dynamics/tree_matrix.h"
#include "adjoint/math/dense.h"
#include "math/dense.h"

/* Each block was factored before, so its transpose is not singular. */
static tn_spinner **transposed_spinners(const tn_implicit *implicit, int tree_count, tn_arena *arena) {
    tn_spinner **spinners = tn_arena_zeros(arena, tn_spinner *, tree_count);
    for (int t = 0; !arena->failed && t < tree_count; t++) {
        const tn_spinner *own = tn_spinner_of(implicit, t);
        spinners[t] = own ? tn_arena_array(arena, tn_spinner, 1) : NULL;
        if (!spinners[t]) continue;
        for (int i = 0; i < 6; i++)
            for (int j = 0; j < 6; j++) spinners[t]->factor[6 * i + j] = own->matrix[6 * j + i];
        tn_lu_factor(spinners[t]->factor, spinners[t]->pivots, 6);
    }
    return spinners;
}

bool tn_implicit_adjoint_prepare(tn_implicit_adjoint *adjoint, const tn_implicit *implicit,
                                 const tn_step_data *step, tn_arena *arena) {
    const tn_model *model = step->model;
    *adjoint = (tn_implicit_adjoint){.needed = !tn_damps_in_solve(model) &&
                                               tn_damping_scope_of(model) != TN_DAMP_NOTHING};
    if (!adjoint->needed) return true;
    tn_real *change = tn_arena_array(arena, tn_real, model->nv),
            *lost = tn_arena_array(arena, tn_real, model->nv);
    adjoint->transposed.factor = implicit->factor;
    adjoint->transposed.whole = implicit->whole;
    if (implicit->spinners)
        adjoint->transposed.spinners = transposed_spinners(implicit, model->tree_count, arena);
    if (arena->failed) return false;
    for (int i = 0; i < model->nv; i++) {
        change[i] = step->next_state[model->nq + i] - step->qvel[i];
        lost[i] = step->solution.velocity[i] - step->next_state[model->nq + i];
    }
    adjoint->undamped = step->problem.factor;
    adjoint->change = change;
    adjoint->lost.qacc = lost;
    return !implicit->factor || tn_accelerate(&adjoint->lost, NULL, &step->kinematics, arena);
}

static void solve_transposed(const tn_implicit_adjoint *adjoint, const tn_model *model, tn_bar *x) {
    const tn_real *factor = adjoint->transposed.factor ? adjoint->transposed.factor : adjoint->undamped;
    for (int t = 0; t < model->tree_count; t++) {
        const tn_spinner *spinner = tn_spinner_of(&adjoint->transposed, t);
        tn_bar *own = x + model->trees[t].first_dof;
        if (!spinner) tn_mass_solve_bar(model, &model->trees[t], factor, x);
        if (spinner) tn_lu_solve_bar(spinner->factor, spinner->pivots, 6, own);
    }
}

/* v+ solves M (w - v+) - h (D + B) (v+ - v) = 0. With (M + hD + hB)' s = v+_bar, differentiate s times that.
 */
bool tn_implicit_vjp(const tn_forces_bar *bar, tn_bar *velocity_bar, const tn_implicit_adjoint *adjoint) {
    const tn_model *model = bar->model_bar->model;
    if (!adjoint->needed) return true;
    tn_bar *s = tn_arena_zeros(bar->arena, tn_bar, 2 * model->nv);
    if (bar->arena->failed) return false;
    for (int i = 0; i < model->nv; i++) s[i] = velocity_bar[i];
    const bool whole = adjoint->transposed.whole.lower;
    if (whole)
        tn_tree_matrix_solve_bar(model, &adjoint->transposed.whole, s);
    else
        solve_transposed(adjoint, model, s);
    if (adjoint->transposed.factor) {
        if (!tn_inverse_dynamics_vjp(&bar->kinematics, NULL, NULL, s, &adjoint->lost, bar->arena))
            return false;
        tn_add_armature_mass_vjp(bar->model_bar, bar->tendons, &(tn_product_bar){s, adjoint->lost.qacc, NULL},
                                 bar->forces->tendons);
    }
    for (int i = 0; i < model->nv; i++) s[i] *= -model->timestep;
    const tn_product_bar product = {s, adjoint->change, s + model->nv};
    if (!tn_damping_vjp(bar, &product) || (whole && !tn_bias_derivative_vjp(bar, &product))) return false;
    for (int t = 0; t < model->tree_count; t++)
        if (tn_spinner_of(&adjoint->transposed, t))
            tn_gyration_vjp(&bar->kinematics, bar->qvel, &product, &model->trees[t], bar->forces->qvel);
    tn_velocity_change_vjp(bar, product.x_bar, adjoint->change);
    for (int i = 0; i < model->nv; i++) velocity_bar[i] += product.x_bar[i];
    return true;
}
