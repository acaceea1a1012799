#include "step/free_spin.h"

#include "dynamics/damping.h"
#include "dynamics/gyration.h"

tn_mask tn_spins_freely(const tn_step_data *step, int tree) {
    const tn_model *model = step->model;
    if (!tn_is_lone_body(model, &model->trees[tree])) return tn_mask_if(false);
    tn_mask held = tn_mask_if(false);
    for (const tn_island *island = step->problem.islands;
         island < step->problem.islands + step->problem.island_count; island++)
        for (int t = 0; t < island->tree_count; t++)
            if (island->trees[t] == tree) held |= tn_mask_of(island->lanes);
    for (int d = 0; d < tn_damper_count(model); d++)
        if (tn_path_moves_tree(model, tn_damper_path(&step->forces, d), tree))
            held |= tn_damping_of(&step->forces, d) != 0;
    return tn_not(held);
}

/* A singular block leaves a velocity that is not finite, which the step reports. */
void tn_spin_free_bodies(const tn_step_data *step, tn_real *next_qvel) {
    for (int t = 0; t < step->model->tree_count; t++) {
        const tn_mask spins = tn_spins_freely(step, t);
        if (!tn_any(spins)) continue;
        const int first = step->model->trees[t].first_dof;
        const tn_vec3 change =
            tn_sub(tn_vec3_load(next_qvel + first + 3), tn_vec3_load(step->qvel + first + 3));
        tn_spinner spinner;
        tn_real lost[6];
        tn_spinner_fill(&spinner, &step->forces, &step->model->trees[t], step->problem.mass, NULL);
        const bool regular = tn_lu_factor(spinner.factor, spinner.pivots, 6);
        for (int i = 0; i < 6; i++)
            lost[i] = regular ? tn_dot(spinner.gyration[i], change) : tn_splat((double)NAN);
        if (regular) tn_lu_solve(spinner.factor, spinner.pivots, 6, lost);
        for (int i = 0; i < 6; i++) next_qvel[first + i] -= tn_select(spins, lost[i], 0);
    }
}
