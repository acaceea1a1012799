#include "solver/hessian.h"

#include "base/kernel.h"
#include "math/dense.h"

/* One of a group's dofs. */
struct tn_hessian_term {
    size_t row;
    const tn_spatial *twist;
};

bool tn_hessian_open(tn_hessian *hessian, const tn_problem *problem, const tn_island *island,
                     tn_arena *arena) {
    const size_t n = (size_t)island->dof_count;
    *hessian = (tn_hessian){.island = island, .matrix = tn_arena_array(arena, double, n *n)};
    if (problem->model->law == TN_LAW_COULOMB) hessian->other = tn_arena_array(arena, double, n *n);
    hessian->indices = tn_arena_array(arena, int, n);
    hessian->terms = tn_arena_array(arena, tn_hessian_term, n);
    hessian->vector = tn_arena_array(arena, double, n);
    return tn_order_island(&hessian->ordering, problem, island, arena);
}

static bool is_group_symmetric(const tn_linear *linear, const tn_problem *problem, const tn_group *group) {
    for (int b = group->first_block; b < group->first_block + group->block_count; b++)
        if (problem->blocks[b].rule == TN_COULOMB_CONE && linear->regimes[b] == TN_SLIDING) return false;
    return true;
}

static bool is_symmetric(const tn_linear *linear, const tn_problem *problem, const tn_island *island) {
    for (int g = 0; problem->model->law == TN_LAW_COULOMB && g < island->group_count; g++)
        if (!is_group_symmetric(linear, problem, &problem->groups[island->groups[g]])) return false;
    return true;
}

/* H as it is put together. `both` says that it is unsymmetric, and is constant where this is compiled. */
typedef struct {
    double *matrix, *other;
    size_t n;
    const tn_ordering *ordering;
    const tn_problem *problem;
    bool both;
} assembly;

TN_KERNEL void start_with_mass(assembly to) {
    const tn_dof *dofs = to.problem->model->dofs;
    for (size_t row = 0; row < to.n; row++) {
        const int i = to.ordering->dofs[row];
        for (int j = i, k = dofs[i].depth; k >= 0; j = dofs[j].parent, k--) {
            const size_t at = row * to.n + row - (size_t)(i - j);
            to.matrix[at] = to.problem->mass[dofs[i].mass_row + k];
            if (to.both) to.other[at] = to.matrix[at];
        }
    }
}

/* By falling row. They are nearly so already. */
static inline void list_terms(tn_hessian_term *terms, const tn_ordering *ordering, const tn_problem *problem,
                              const tn_group *group) {
    for (int k = 0; k < group->dof_count; k++) {
        const tn_hessian_term term = {(size_t)tn_row_of(ordering, problem, group->dofs[k]), &group->basis[k]};
        int at = k;
        for (; at > 0 && terms[at - 1].row < term.row; at--) terms[at] = terms[at - 1];
        terms[at] = term;
    }
}

/* H += B'KB */
TN_KERNEL void add_group(assembly to, const tn_hessian_term *terms, int count, const tn_spatial stiffness[6],
                         bool symmetric) {
    for (int j = 0; j < count; j++) {
        const tn_spatial wrench = tn_spatial_combine(stiffness, terms[j].twist);
        tn_spatial mirrored = wrench;
        for (int k = 0; !symmetric && k < 6; k++)
            mirrored.at[k] = tn_spatial_dot(&stiffness[k], terms[j].twist);
        const size_t start = terms[j].row * to.n;
        for (int i = j; i < count; i++) {
            const size_t at = start + terms[i].row;
            const double entry = tn_spatial_dot(terms[i].twist, &wrench);
            if (to.both) to.other[at] += symmetric ? entry : tn_spatial_dot(terms[i].twist, &mirrored);
            to.matrix[at] += entry;
        }
    }
}

TN_KERNEL void add_scalar_group(assembly to, const tn_hessian_term *terms, int count, double gain) {
    for (int j = 0; j < count; j++)
        for (int i = j; i < count; i++) {
            const size_t at = terms[j].row * to.n + terms[i].row;
            const double entry = gain * terms[j].twist->at[0] * terms[i].twist->at[0];
            if (to.both) to.other[at] += entry;
            to.matrix[at] += entry;
        }
}

TN_KERNEL void add_up(const tn_hessian *hessian, const tn_linear *linear, const tn_problem *problem,
                      bool both) {
    const tn_island *island = hessian->island;
    const assembly to = {hessian->matrix,    hessian->other, (size_t)island->dof_count,
                         &hessian->ordering, problem,        both};
    start_with_mass(to);
    for (int g = 0; g < island->group_count; g++) {
        const tn_group *group = &problem->groups[island->groups[g]];
        const double gain = linear->gains[group->first_row].at[0];
        tn_spatial stiffness[6];
        if (group->scalar ? gain == 0 : !tn_group_stiffness(stiffness, linear, problem, group)) continue;
        list_terms(hessian->terms, to.ordering, problem, group);
        if (group->scalar)
            add_scalar_group(to, hessian->terms, group->dof_count, gain);
        else if (!both || is_group_symmetric(linear, problem, group))
            add_group(to, hessian->terms, group->dof_count, stiffness, true);
        else
            add_group(to, hessian->terms, group->dof_count, stiffness, false);
    }
}

/* Leaves the envelope in hessian->indices. Without `pivoting`, nothing outside it is written. */
static void assemble(tn_hessian *hessian, const tn_linear *linear, const tn_problem *problem, bool pivoting) {
    const int n = hessian->island->dof_count;
    hessian->symmetric = is_symmetric(linear, problem, hessian->island);
    const int *envelope = pivoting && !hessian->symmetric ? NULL : hessian->ordering.envelope;
    tn_ldu_clear(hessian->matrix, envelope, n);
    if (hessian->symmetric) {
        add_up(hessian, linear, problem, false);
    } else {
        tn_ldu_clear(hessian->other, envelope, n);
        add_up(hessian, linear, problem, true);
    }
    memcpy(hessian->indices, hessian->ordering.envelope, (size_t)n * sizeof *hessian->indices);
}

static double *lower_triangle(const tn_hessian *hessian) {
    return hessian->symmetric ? hessian->matrix : hessian->other;
}

bool tn_hessian_factor(tn_hessian *hessian, const tn_linear *linear, const tn_problem *problem) {
    assemble(hessian, linear, problem, false);
    return tn_ldu_factor(lower_triangle(hessian), hessian->matrix, hessian->indices,
                         hessian->island->dof_count);
}

bool tn_hessian_factor_transposed(tn_hessian *hessian, const tn_linear *linear, const tn_problem *problem) {
    assemble(hessian, linear, problem, true);
    const int n = hessian->island->dof_count;
    if (hessian->symmetric) return tn_ldu_factor(hessian->matrix, hessian->matrix, hessian->indices, n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) hessian->matrix[(size_t)j * n + i] = hessian->other[(size_t)i * n + j];
    return tn_lu_factor(hessian->matrix, hessian->indices, n);
}

void tn_hessian_solve(const tn_hessian *hessian, double *x) {
    const int n = hessian->island->dof_count, *dofs = hessian->ordering.dofs;
    for (int k = 0; k < n; k++) hessian->vector[k] = x[dofs[k]];
    tn_ldu_solve(lower_triangle(hessian), hessian->matrix, hessian->indices, n, hessian->vector);
    for (int k = 0; k < n; k++) x[dofs[k]] = hessian->vector[k];
}
