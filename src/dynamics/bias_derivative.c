#include "dynamics/bias_derivative.h"

#include "dynamics/gyration.h"

/* A unit rate of dof j adds S_j to the twist V of each body that it moves, and P_j + S_j x V to that body's
 * acceleration. P_j is the sum of the twists before and after the dof's joint, crossed with S_j. So the
 * body's wrench changes by I P_j + C S_j,      C X = I (X x V) + X x* I V + V x* I X, and B_ij is S_i times
 * that, summed over the bodies that both dofs move. */
typedef struct {
    tn_inertia inertia;
    tn_spatial columns[6]; /* Of C. */
} composite;

static void sum_composites(composite *sums, const tn_motion *bias, const tn_kinematics *kinematics) {
    const tn_model *model = kinematics->model;
    for (int b = model->body_count - 1; b > 0; b--) {
        if (model->bodies[b].tree < 0) continue;
        const tn_inertia *inertia = &kinematics->inertias[b];
        composite *own = &sums[b], *parent = &sums[model->bodies[b].parent];
        tn_inertia_add(&own->inertia, inertia);
        tn_inertia_add(&parent->inertia, &own->inertia);
        for (int k = 0; k < 6; k++) {
            tn_spatial unit = {0};
            unit.at[k] = tn_splat(1);
            const tn_spatial rate = tn_twist_rate(&unit, &bias->twists[b]),
                             inertial = tn_momentum(inertia, &rate),
                             gyration = tn_gyration_change(inertia, &bias->twists[b], &unit);
            tn_spatial_accumulate(&own->columns[k], 1, &inertial);
            tn_spatial_accumulate(&own->columns[k], 1, &gyration);
            tn_spatial_accumulate(&parent->columns[k], 1, &own->columns[k]);
        }
    }
}

static void find_drifts(tn_spatial *drifts, const tn_motion *bias, const tn_kinematics *kinematics) {
    const tn_model *model = kinematics->model;
    tn_spatial twist = {0};
    for (int first = 0, end; first < model->nv; first = end) {
        const int body = model->dofs[first].body;
        if (first == 0 || model->dofs[first - 1].body != body)
            twist = bias->twists[model->bodies[body].parent];
        tn_spatial sum = twist;
        end = first + tn_dof_group_size(model, first);
        for (int j = first; j < end; j++)
            tn_spatial_accumulate(&twist, bias->qvel[j], &kinematics->dof_twists[j]);
        tn_spatial_accumulate(&sum, 1, &twist);
        for (int j = first; j < end; j++) drifts[j] = tn_twist_rate(&sum, &kinematics->dof_twists[j]);
    }
}

bool tn_add_bias_derivative(const tn_tree_matrix *matrix, tn_real scale, const tn_motion *bias,
                            const tn_kinematics *kinematics, tn_arena *scratch) {
    const tn_model *model = kinematics->model;
    const tn_arena_mark mark = scratch->top;
    composite *sums = tn_arena_zeros(scratch, composite, model->body_count);
    tn_spatial *drifts = tn_arena_array(scratch, tn_spatial, model->nv); /* P */
    if (scratch->failed) return false;
    sum_composites(sums, bias, kinematics);
    find_drifts(drifts, bias, kinematics);
    const tn_spatial *twists = kinematics->dof_twists;
    for (int i = 0; i < model->nv; i++) {
        const tn_dof *dof = &model->dofs[i];
        const composite *own = &sums[dof->body];
        const tn_spatial momentum = tn_momentum(&own->inertia, &twists[i]),
                         inertial = tn_momentum(&own->inertia, &drifts[i]);
        tn_spatial column = tn_spatial_combine(own->columns, &twists[i]), row;
        tn_spatial_accumulate(&column, 1, &inertial);
        for (int k = 0; k < 6; k++) row.at[k] = tn_spatial_dot(&twists[i], &own->columns[k]);
        for (int j = i, k = dof->mass_row + dof->depth; j >= 0; j = model->dofs[j].parent, k--) {
            matrix->lower[k] +=
                scale * (tn_spatial_dot(&momentum, &drifts[j]) + tn_spatial_dot(&row, &twists[j]));
            matrix->upper[k] += scale * tn_spatial_dot(&twists[j], &column);
        }
    }
    tn_arena_release(scratch, mark);
    return true;
}
