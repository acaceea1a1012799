/* One number that a constraint can act on: a dof, a ball joint's angle, or a tendon's length. */
#ifndef TN_CONSTRAINT_COORDINATE_H
#define TN_CONSTRAINT_COORDINATE_H

#include "constraint/problem.h"
#include "dynamics/tendon.h"

typedef struct {
    tn_real value;
    const tn_real *inverse_weight; /* In the model. */
    const tn_tendon_path *path;    /* NULL unless it is a tendon's. */
    int dof_count;
    /* Without a path: */
    int first_dof;
    tn_vec3 axis; /* The moments of a ball's three dofs. */
} tn_coordinate;

/* These write in place, and only what is read of such a coordinate: at greater widths copies are costly. The
 * value is left 0: dry friction does not need it, and a ball's dofs have none. */
static inline void tn_coordinate_of_dof(tn_coordinate *coordinate, const tn_model *model, int dof) {
    coordinate->value = tn_splat(0);
    coordinate->inverse_weight = &model->dofs[dof].inverse_weight;
    coordinate->path = NULL;
    coordinate->dof_count = 1;
    coordinate->first_dof = dof;
    coordinate->axis.x = tn_splat(1);
}
static inline void tn_coordinate_clear(tn_coordinate *coordinate) {
    coordinate->inverse_weight = NULL;
    coordinate->path = NULL;
    coordinate->dof_count = 0;
}

static inline tn_coordinate tn_dof_coordinate(const tn_model *model, int dof) {
    tn_coordinate coordinate = {0};
    tn_coordinate_of_dof(&coordinate, model, dof);
    return coordinate;
}
static inline tn_coordinate tn_tendon_coordinate(const tn_model *model, const tn_tendon_path *paths,
                                                 int tendon) {
    return (tn_coordinate){.value = paths[tendon].length,
                           .inverse_weight = &model->tendons[tendon].inverse_weight,
                           .path = &paths[tendon],
                           .dof_count = paths[tendon].dof_count};
}
/* The angle through which a ball has turned. */
tn_coordinate tn_ball_coordinate(const tn_model *model, const tn_real *qpos, const tn_joint *joint);
/* A hinge's or slide's qpos. */
static inline tn_coordinate tn_joint_coordinate(const tn_model *model, const tn_real *qpos, int index) {
    const tn_joint *joint = &model->joints[index];
    tn_coordinate coordinate = tn_dof_coordinate(model, joint->first_dof);
    coordinate.value = qpos[joint->first_qpos];
    return coordinate;
}

/* Its dofs in descending order, and its derivative along each. */
static inline int tn_coordinate_dof(const tn_coordinate *coordinate, int k) {
    return coordinate->path ? coordinate->path->dofs[k]
                            : coordinate->first_dof + coordinate->dof_count - 1 - k;
}
static inline tn_real tn_coordinate_moment(const tn_coordinate *coordinate, int k) {
    return coordinate->path ? coordinate->path->moments[k]
                            : tn_component(coordinate->axis, coordinate->dof_count - 1 - k);
}
static inline tn_real tn_coordinate_velocity(const tn_coordinate *coordinate, const tn_real *qvel) {
    tn_real velocity = {0};
    for (int k = 0; k < coordinate->dof_count; k++)
        velocity += tn_coordinate_moment(coordinate, k) * qvel[tn_coordinate_dof(coordinate, k)];
    return velocity;
}

/* A sum of one or two coordinates' Jacobians, each times its factor. An unused term has no dofs. */
typedef struct {
    tn_coordinate terms[2];
    tn_real factors[2];
} tn_combination;

static inline tn_combination tn_path_alone(const tn_tendon_path *path, double factor) {
    return (tn_combination){{{.path = path, .dof_count = path->dof_count}}, {tn_splat(factor)}};
}

/* Start the scalar group that has this Jacobian. NULL if memory runs out. */
tn_group *tn_add_scalar_group(tn_problem *problem, const tn_combination *combination, tn_arena *arena);

#endif
