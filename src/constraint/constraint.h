/* The constraints that are not contacts. Each equality, dry friction or limit is one group. */
#ifndef TN_CONSTRAINT_CONSTRAINT_H
#define TN_CONSTRAINT_CONSTRAINT_H

#include "constraint/coordinate.h"
#include "constraint/linkage.h"
#include "model/law.h"

/* With what `element` counts. A limit's is twice its joint or tendon, plus 1 for the upper end. */
typedef enum {
    TN_CONSTRAINT_EQUALITY,
    TN_CONSTRAINT_DOF_FRICTION,
    TN_CONSTRAINT_TENDON_FRICTION,
    TN_CONSTRAINT_JOINT_LIMIT,
    TN_CONSTRAINT_TENDON_LIMIT,
    TN_CONSTRAINT_KINDS
} tn_constraint_kind;

struct tn_constraint {
    tn_constraint_kind kind;
    int element;
    const tn_softness *softness; /* In the model. */
    const tn_group *group;
    const tn_linkage *linkage; /* Of a connect or a weld. Any other constraint is one row, with: */
    tn_combination combination;
    tn_real position; /* An equality's error, or a limit's distance less its margin. */
};

/* What constraints are made from. */
typedef struct {
    const tn_kinematics *kinematics;
    const tn_tendon_path *tendons;
    const tn_real *qvel;
    double extra_margin; /* A speculative law takes in limits this much further away. */
} tn_constraint_input;

/* Ordered by kind, then by element. */
typedef struct {
    tn_constraint_input input;
    tn_constraint *items;
    int count;
    tn_real nearest_limit; /* The least |position| of any limit, with a row or not. */
    bool instant; /* For an impact, in which a bounded force such as dry friction gives no impulse. */
} tn_constraints;

/* The most that tn_add_constraints will add. */
static inline int tn_constraint_group_bound(const tn_model *model) {
    return model->equality_count + model->nv + 2 * model->joint_count + 3 * model->tendon_count;
}
/* Where the elements of each kind start and end, if all are numbered in one run up to that bound. */
static inline void tn_number_constraints(const tn_model *model, int firsts[TN_CONSTRAINT_KINDS + 1]) {
    const int counts[TN_CONSTRAINT_KINDS] = {model->equality_count, model->nv, model->tendon_count,
                                             2 * model->joint_count, 2 * model->tendon_count};
    firsts[0] = 0;
    for (int kind = 0; kind < TN_CONSTRAINT_KINDS; kind++) firsts[kind + 1] = firsts[kind] + counts[kind];
}
static inline int tn_constraint_row_bound(const tn_model *model) {
    return tn_constraint_group_bound(model) + (TN_MAX_BLOCK_ROWS - 1) * model->equality_count;
}

/* Add the rows of the model's law. The problem has its free velocity. False if memory runs out. */
bool tn_add_constraints(tn_constraints *added, tn_problem *problem, const tn_constraint_input *input,
                        tn_arena *arena);
/* The same for an impact. */
bool tn_add_instant_constraints(tn_constraints *added, tn_problem *problem, const tn_constraint_input *input,
                                tn_arena *arena);
/* How much more speculative margin would take in every limit that the solved velocity crosses. */
tn_real tn_limit_shortfall(const tn_constraints *constraints, const tn_problem *problem,
                           const tn_real *velocity);
/* The part of the regime margin that the solver cannot see: how near a limit is to its start. */
tn_real tn_limit_margin(const tn_constraints *constraints, const tn_real *impulses);

static inline bool tn_constraint_is_friction(const tn_constraint *constraint) {
    return constraint->kind == TN_CONSTRAINT_DOF_FRICTION ||
           constraint->kind == TN_CONSTRAINT_TENDON_FRICTION;
}
static inline bool tn_constraint_is_limit(const tn_constraint *constraint) {
    return constraint->kind >= TN_CONSTRAINT_JOINT_LIMIT;
}
static inline const tn_limit *tn_limit_of(const tn_model *model, tn_constraint_kind kind, int index) {
    return kind == TN_CONSTRAINT_JOINT_LIMIT ? &model->joints[index].limit : &model->tendons[index].limit;
}
static inline const tn_dry_friction *tn_friction_of(const tn_model *model, tn_constraint_kind kind,
                                                    int element) {
    return kind == TN_CONSTRAINT_DOF_FRICTION ? &model->joints[model->dofs[element].joint].friction
                                              : &model->tendons[element].friction;
}
/* The value of a joint or tendon equality's object at the reference pose. */
static inline const tn_real *tn_coupling_reference(const tn_model *model, const tn_equality *equality,
                                                   int side) {
    const int object = equality->objects[side];
    return equality->type == TN_EQUALITY_JOINT ? &model->joints[object].reference
                                               : &model->tendons[object].reference_length;
}

#endif
