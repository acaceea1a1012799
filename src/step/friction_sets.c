#include "step/friction_sets.h"

#include "dynamics/mass.h"
#include "solver/energies.h"

/* MuJoCo gives up on a cone below this determinant of its mobility, or with five rows below this pivot. */
static const double LEAST_CONE_MOBILITY = 1e-10;

typedef struct {
    const tn_step_data *step;
    tn_friction_sets *found;
    double *scratch; /* [nv] */
    tn_arena *arena;
} search;

/* The dofs of every tree that the group moves. */
static int *list_dofs(const search *work, const tn_group *group, int *count) {
    const tn_model *model = work->step->model;
    int *dofs = NULL;
    for (int filling = 0; filling < 2; filling++) {
        if (filling) dofs = tn_arena_array(work->arena, int, *count);
        *count = 0;
        for (int k = 0, last = -1; k < group->dof_count && !work->arena->failed; k++) {
            const int tree = model->dofs[group->dofs[k]].tree;
            for (int i = 0; tree != last && i < model->trees[tree].dof_count; i++, ++*count)
                if (filling) dofs[*count] = model->trees[tree].first_dof + i;
            last = tree;
        }
    }
    return dofs;
}

static void find_response(const search *work, tn_friction_set *set, int i) {
    const tn_problem *problem = &work->step->problem;
    const tn_model *model = problem->model;
    const tn_group *group = set->group;
    const double *row = set->jacobian + (size_t)i * group->dof_count;
    double *x = work->scratch;
    for (int k = 0; k < set->dof_count; k++) x[set->dofs[k]] = 0;
    for (int k = 0; k < group->dof_count; k++) x[group->dofs[k]] = row[k];
    for (int k = 0; k < set->dof_count;) {
        const tn_tree *tree = &model->trees[model->dofs[set->dofs[k]].tree];
        tn_mass_solve(model, tree, problem->factor, x);
        k += tree->dof_count;
    }
    for (int k = 0; k < set->dof_count; k++) set->responses[i * set->dof_count + k] = x[set->dofs[k]];
    for (int j = 0; j <= i; j++) {
        double entry = 0;
        for (int k = 0; k < group->dof_count; k++)
            entry += set->jacobian[j * group->dof_count + k] * x[group->dofs[k]];
        set->mobility[i * set->size + j] = set->mobility[j * set->size + i] = entry;
    }
}

static bool is_singular(const tn_friction_set *set) {
    if (set->size == 1) return !(set->mobility[0] >= TN_TINY);
    tn_small_inverse inverse;
    tn_small_invert(&inverse, set->mobility, 0, set->size);
    double determinant = 1;
    for (int i = 0; i < set->size; i++) {
        determinant *= inverse.pivots[i];
        if (!(inverse.pivots[i] > (set->size > 3 ? LEAST_CONE_MOBILITY : 0))) return true;
    }
    return set->size <= 3 && determinant < LEAST_CONE_MOBILITY;
}

/* `begun` has the fields up to the radius, and the dofs. */
static void add_set(const search *work, const tn_friction_set *begun) {
    if (!(begun->radius > 0)) return;
    const tn_problem *problem = &work->step->problem;
    const double *impulses = work->step->solution.impulses + begun->row;
    const tn_row *rows = problem->rows + begun->row;
    const tn_group *group = begun->group;
    tn_friction_set *set = &work->found->sets[work->found->set_count++];
    *set = *begun;
    set->jacobian = tn_arena_array(work->arena, double, set->size * group->dof_count);
    set->responses = tn_arena_array(work->arena, double, set->size * set->dof_count);
    if (work->arena->failed) return;
    for (int i = 0; i < set->size; i++) {
        const bool edges = set->kind == TN_OPPOSITE_EDGES;
        set->impulses[i] = edges ? (impulses[0] - impulses[1]) / 2 : impulses[i];
        set->targets[i] = edges ? rows[0].target - rows[1].target : rows[i].target;
        const tn_spatial wrench = tn_friction_set_wrench(problem, set, i);
        for (int k = 0; k < group->dof_count; k++)
            set->jacobian[i * group->dof_count + k] =
                group->scalar ? group->basis[k].at[0] : tn_spatial_dot(&wrench, &group->basis[k]);
        find_response(work, set, i);
    }
    set->singular = is_singular(set);
}

static void add_dry_friction(const search *work, const tn_constraint *constraint) {
    const tn_group *group = constraint->group;
    tn_friction_set set = {TN_DRY_FRICTION, group,
                           constraint,      group->first_row,
                           .size = 1,       .radius = work->step->problem.blocks[group->first_block].bound};
    set.dofs = list_dofs(work, group, &set.dof_count);
    add_set(work, &set);
}

static void add_manifold(const search *work, const tn_manifold_rows *manifold) {
    const int axes = manifold->interface.condim - 1;
    const double *impulses = work->step->solution.impulses;
    tn_friction_set set = {.kind = manifold->pyramidal ? TN_OPPOSITE_EDGES : TN_CONE_TANGENTS,
                           .group = manifold->group,
                           .size = manifold->pyramidal ? 1 : axes};
    set.dofs = list_dofs(work, set.group, &set.dof_count);
    for (int p = 0; p < manifold->point_count; p++) {
        const int first = work->step->contacts.points[manifold->first_point + p].first_row;
        for (int axis = 0; axis < axes; axis += set.size) {
            set.row = manifold->pyramidal ? first + 2 * axis : first + 1;
            set.radius =
                manifold->pyramidal ? (impulses[set.row] + impulses[set.row + 1]) / 2 : impulses[first];
            add_set(work, &set);
        }
    }
}

/* MuJoCo lists contacts by their two bodies, with explicit pairs first, and then by their geoms. Those come
 * in the order of their types, unless its midphase is off. */
typedef struct {
    int key[5];
    const tn_manifold_rows *manifold;
} ranked_manifold;

static ranked_manifold rank(const tn_model *model, const tn_manifold_rows *manifold) {
    const int *geoms = manifold->geom, low = geoms[1] < geoms[0];
    const int types[2] = {(int)model->geoms[geoms[0]].type, (int)model->geoms[geoms[1]].type};
    const int first = model->disabled.midphase || types[0] == types[1] ? low : types[1] < types[0];
    const int pair = manifold->geometry->pair;
    return (ranked_manifold){{model->geoms[geoms[low]].body, model->geoms[geoms[!low]].body,
                              pair >= 0 ? model->pairs[pair].position : model->pair_count, geoms[first],
                              geoms[!first]},
                             manifold};
}

static bool precedes(const ranked_manifold *a, const ranked_manifold *b) {
    int k = 0;
    while (k + 1 < TN_COUNT_OF(a->key) && a->key[k] == b->key[k]) k++;
    return a->key[k] < b->key[k];
}

/* They are nearly in order already, so insertion is fast. */
static void add_contacts(const search *work) {
    const tn_contact_rows *contacts = &work->step->contacts;
    ranked_manifold *order = tn_arena_array(work->arena, ranked_manifold, contacts->manifold_count);
    if (work->arena->failed) return;
    for (int m = 0; m < contacts->manifold_count; m++) {
        const ranked_manifold own = rank(work->step->model, &contacts->manifolds[m]);
        int place = m;
        for (; place > 0 && precedes(&own, &order[place - 1]); place--) order[place] = order[place - 1];
        order[place] = own;
    }
    for (int m = 0; m < contacts->manifold_count; m++) add_manifold(work, order[m].manifold);
}

static void add_soft_cost(tn_friction_island *island, const tn_step_data *step, const tn_group *group) {
    for (int r = group->first_row; r < group->first_row + group->row_count; r++)
        island->soft_cost += step->problem.rows[r].compliance * tn_square(step->solution.impulses[r]) / 2;
}

/* The same as the problem's islands, or all in one. */
static void gather_islands(const search *work) {
    const tn_step_data *step = work->step;
    const tn_model *model = step->model;
    const tn_problem *problem = &step->problem;
    tn_friction_sets *found = work->found;
    found->island_count = model->disabled.island ? 1 : problem->island_count;
    found->islands = tn_arena_zeros(work->arena, tn_friction_island, found->island_count);
    tn_friction_island **of_dof = tn_arena_zeros(work->arena, tn_friction_island *, model->nv);
    if (work->arena->failed) return;
    for (int i = 0; i < problem->island_count; i++)
        for (int k = 0; k < problem->islands[i].dof_count; k++)
            of_dof[problem->islands[i].dofs[k]] = found->islands + (model->disabled.island ? 0 : i);
    for (int i = 0; i < model->nv; i++) {
        if (model->disabled.island) of_dof[i] = found->islands;
        if (of_dof[i])
            of_dof[i]->inertia +=
                step->diagonals ? step->diagonals[i].bare : problem->mass[tn_mass_diagonal(&model->dofs[i])];
    }
    for (const tn_group *group = problem->groups; group < problem->groups + problem->group_count; group++)
        add_soft_cost(of_dof[group->dofs[0]], step, group);
    for (int s = found->set_count - 1; s >= 0; s--) {
        tn_friction_island *island = of_dof[found->sets[s].dofs[0]];
        found->sets[s].next = island->first;
        island->first = &found->sets[s];
    }
}

bool tn_friction_sets_find(tn_friction_sets *found, const tn_step_data *step, tn_arena *arena) {
    *found = (tn_friction_sets){.sets = tn_arena_array(arena, tn_friction_set, step->problem.block_count)};
    const search work = {step, found, tn_arena_array(arena, double, step->model->nv), arena};
    if (arena->failed) return false;
    for (int c = 0; c < step->constraints.count; c++)
        if (tn_constraint_is_friction(&step->constraints.items[c]))
            add_dry_friction(&work, &step->constraints.items[c]);
    add_contacts(&work);
    gather_islands(&work);
    return !arena->failed;
}
