/* The friction of a solved stage, in the units and the order in which noslip visits it.
 *
 * Each set has impulses y along the rows G, which may lie anywhere in a ball while the normal impulses stay.
 * They move the velocity by M^-1 G' y. */
#ifndef TN_STEP_FRICTION_SETS_H
#define TN_STEP_FRICTION_SETS_H

#include "math/ball.h"
#include "step/step.h"

typedef enum {
    TN_DRY_FRICTION,   /* One row, within its bound. */
    TN_CONE_TANGENTS,  /* The rows after the normal, within the normal impulse. */
    TN_OPPOSITE_EDGES, /* Two edges of a pyramid, which carry radius + y and radius - y. */
} tn_friction_set_kind;

typedef struct tn_friction_set {
    tn_friction_set_kind kind;
    const tn_group *group;
    const tn_constraint *constraint; /* Of dry friction. */
    int row, size;                   /* Its first row, and the length of y. */
    double radius;
    double impulses[TN_MOST_BALL_SIZE], targets[TN_MOST_BALL_SIZE];
    double mobility[TN_MOST_BALL_SIZE * TN_MOST_BALL_SIZE]; /* [size][size]: G M^-1 G' */
    bool singular;
    double *jacobian;             /* [size][group->dof_count]: G */
    int dof_count, *dofs;         /* All those of the group's trees. */
    double *responses;            /* [size][dof_count]: M^-1 G' */
    struct tn_friction_set *next; /* In its island. */
} tn_friction_set;

/* What noslip iterates on its own: an island, or the whole model if MJCF's flag "island" is off. */
typedef struct {
    tn_friction_set *first;
    double inertia;   /* The trace of its M. */
    double soft_cost; /* The sum of R f^2 / 2 over its constraints. */
} tn_friction_island;

typedef struct {
    tn_friction_set *sets; /* Only those with a radius. */
    tn_friction_island *islands;
    int set_count, island_count;
} tn_friction_sets;

/* False if memory runs out. */
bool tn_friction_sets_find(tn_friction_sets *found, const tn_step_data *step, tn_arena *arena);

/* The wrench of one of a set's directions. */
static inline tn_spatial tn_friction_set_wrench(const tn_problem *problem, const tn_friction_set *set,
                                                int i) {
    tn_spatial wrench = problem->rows[set->row + i].wrench;
    if (set->kind == TN_OPPOSITE_EDGES)
        tn_spatial_accumulate(&wrench, -1, &problem->rows[set->row + 1].wrench);
    return wrench;
}

#endif
