#include "dynamics/mass.h"

/* Below this share of its diagonal entry a pivot is rounding error: two joints do the same thing. */
static const double LEAST_PIVOT = 1e-14;

static void add_inertia(tn_inertia *sum, const tn_inertia *part) {
    sum->mass += part->mass;
    sum->moment = tn_add(sum->moment, part->moment);
    for (int k = 0; k < 3; k++)
        sum->rotational.axis[k] = tn_add(sum->rotational.axis[k], part->rotational.axis[k]);
}

/* M_ij = S_j . C_i S_i, where C_i is the inertia of everything that dof i moves. */
bool tn_mass_matrix(double *mass, const tn_kinematics *kinematics, tn_arena *scratch) {
    const tn_model *model = kinematics->model;
    const tn_arena_mark mark = scratch->top;
    tn_inertia *composite = tn_arena_zeros(scratch, tn_inertia, model->body_count);
    if (scratch->failed) return false;
    for (int b = model->body_count - 1; b > 0; b--) {
        if (model->bodies[b].tree < 0) continue;
        add_inertia(&composite[b], &kinematics->inertias[b]);
        add_inertia(&composite[model->bodies[b].parent], &composite[b]);
    }
    for (int i = 0; i < model->nv; i++) {
        const tn_dof *dof = &model->dofs[i];
        const tn_spatial momentum = tn_momentum(&composite[dof->body], &kinematics->dof_twists[i]);
        for (int j = i, k = dof->depth; k >= 0; j = model->dofs[j].parent, k--)
            mass[dof->mass_row + k] = tn_spatial_dot(&kinematics->dof_twists[j], &momentum);
        mass[tn_mass_diagonal(dof)] += model->joints[dof->joint].armature;
    }
    tn_arena_release(scratch, mark);
    return true;
}

void tn_mass_add_outer(const tn_model *model, double *mass, const tn_tendon_path *path, double weight,
                       bool simplify) {
    for (int a = 0; weight != 0 && a < path->dof_count; a++) {
        double *row = mass + model->dofs[path->dofs[a]].mass_row;
        const int end = tn_outer_row_end(model, path, a, simplify);
        for (int b = a, j = path->dofs[a]; b < end; b++) {
            j = tn_ancestor_from(model, j, path->dofs[b]);
            if (j == path->dofs[b]) row[model->dofs[j].depth] += weight * path->moments[a] * path->moments[b];
        }
    }
}

int tn_mass_factor(const tn_model *model, double *mass) {
    for (int i = model->nv - 1; i >= 0; i--) {
        const tn_dof *dof = &model->dofs[i];
        double *restrict row = mass + dof->mass_row;
        if (!(row[dof->depth] > 0)) return i;
        const double inverse_pivot = row[dof->depth] = 1 / row[dof->depth];
        for (int j = dof->parent, k = dof->depth - 1; k >= 0; j = model->dofs[j].parent, k--) {
            double *restrict ancestor = mass + model->dofs[j].mass_row;
            const double multiplier = row[k] * inverse_pivot, before = ancestor[k];
            for (int column = 0; column <= k; column++) ancestor[column] -= multiplier * row[column];
            if (ancestor[k] < LEAST_PIVOT * before) return j;
            row[k] = multiplier;
        }
    }
    return -1;
}

void tn_mass_multiply(const tn_model *model, const tn_tree *tree, const double *mass, const double *x,
                      double *product) {
    for (int i = tree->first_dof; i < tree->first_dof + tree->dof_count; i++) {
        const tn_dof *dof = &model->dofs[i];
        const double *row = mass + dof->mass_row;
        double sum = row[dof->depth] * x[i];
        for (int j = dof->parent, k = dof->depth - 1; k >= 0; j = model->dofs[j].parent, k--) {
            sum += row[k] * x[j];
            product[j] += row[k] * x[i];
        }
        product[i] = sum;
    }
}

void tn_mass_solve(const tn_model *model, const tn_tree *tree, const double *factor, double *x) {
    const int begin = tree->first_dof, end = begin + tree->dof_count;
    for (int i = end - 1; i >= begin; i--) {
        const tn_dof *dof = &model->dofs[i];
        const double known = x[i];
        for (int j = dof->parent, k = dof->depth - 1; k >= 0; j = model->dofs[j].parent, k--)
            x[j] -= factor[dof->mass_row + k] * known;
    }
    for (int i = begin; i < end; i++) {
        const tn_dof *dof = &model->dofs[i];
        double sum = x[i] * factor[tn_mass_diagonal(dof)];
        for (int j = dof->parent, k = dof->depth - 1; k >= 0; j = model->dofs[j].parent, k--)
            sum -= factor[dof->mass_row + k] * x[j];
        x[i] = sum;
    }
}

void tn_mass_solve_six(const tn_model *model, const tn_tree *tree, const double *factor, tn_spatial *x) {
    const int begin = tree->first_dof, end = begin + tree->dof_count;
    for (int i = end - 1; i >= begin; i--) {
        const tn_dof *dof = &model->dofs[i];
        const tn_spatial known = x[i - begin];
        for (int j = dof->parent, k = dof->depth - 1; k >= 0; j = model->dofs[j].parent, k--)
            tn_spatial_gain(&x[j - begin], -factor[dof->mass_row + k], &known);
    }
    for (int i = begin; i < end; i++) {
        const tn_dof *dof = &model->dofs[i];
        tn_spatial sum = {0};
        tn_spatial_gain(&sum, factor[tn_mass_diagonal(dof)], &x[i - begin]);
        for (int j = dof->parent, k = dof->depth - 1; k >= 0; j = model->dofs[j].parent, k--)
            tn_spatial_gain(&sum, -factor[dof->mass_row + k], &x[j - begin]);
        x[i - begin] = sum;
    }
}
