/* The lengths of tendons at one pose, and their Jacobians. */
#ifndef TN_DYNAMICS_TENDON_H
#define TN_DYNAMICS_TENDON_H

#include "base/limits.h"
#include "dynamics/kinematics.h"

/* A length, and its derivative along each dof that can change it. */
typedef struct {
    tn_real length;
    int dof_count;
    int *dofs; /* Descending. They depend on the model alone. */
    tn_real *moments;
} tn_tendon_path;

/* One path for each of the model's tendons. Sets arena->failed if memory runs out. */
tn_tendon_path *tn_tendons_compute(const tn_kinematics *kinematics, tn_arena *arena);

/* J qvel */
static inline tn_real tn_tendon_velocity(const tn_tendon_path *path, const tn_real *qvel) {
    tn_real velocity = {0};
    for (int k = 0; k < path->dof_count; k++) velocity += path->moments[k] * qvel[path->dofs[k]];
    return velocity;
}
/* forces += J' force; a positive force lengthens the tendon. */
static inline void tn_tendon_apply(const tn_tendon_path *path, tn_real force, tn_real *forces) {
    for (int k = 0; k < path->dof_count; k++) forces[path->dofs[k]] += path->moments[k] * force;
}
/* Where one of a path's dofs lies in its lists. */
static inline int tn_tendon_place_of(const tn_tendon_path *path, int dof) {
    int k = 0;
    while (k < path->dof_count && path->dofs[k] > dof) k++;
    return k;
}

static inline tn_vec3 tn_site_point(const tn_kinematics *kinematics, int index) {
    const tn_site *site = &kinematics->model->sites[index];
    return tn_to_world(&kinematics->bodies[site->body], site->frame.pos);
}

/* The chord between the two sites of a spatial tendon's term. */
typedef struct {
    int bodies[2];
    tn_vec3 ends[2];
    tn_real length;
    tn_vec3 direction; /* From the first end to the second; the world's x where they coincide. */
} tn_tendon_span;

#define TN_SHORTEST_SPAN 1e-15

tn_tendon_span tn_tendon_span_of(const tn_kinematics *kinematics, const tn_tendon_term *term);

/* Where a straight piece of tendon pulls. The direction runs towards the tendon's end. */
typedef struct {
    tn_vec3 point, direction;
} tn_tendon_line;

/* The way of a spatial tendon's term. Line k joins the bodies tn_term_body(k) and tn_term_body(k + 1), for k
 * up to the term's wrap_count. A geom that the tendon does not touch has the same line on both sides, and so
 * no load. */
typedef struct {
    tn_real length; /* Before the term's factor. */
    tn_tendon_line lines[TN_MAX_WRAP_CHAIN + 1];
} tn_tendon_route;

void tn_tendon_route_find(tn_tendon_route *route, const tn_kinematics *kinematics,
                          const tn_tendon_term *term);

/* The wrench of a force along a line, about the origin of a moving body's tree. */
static inline tn_spatial tn_line_wrench(const tn_kinematics *kinematics, const tn_tendon_line *line,
                                        tn_real force, int body) {
    const tn_vec3 origin = tn_tree_origin(kinematics, kinematics->model->bodies[body].tree);
    return tn_force_at(tn_scale(force, line->direction), tn_sub(line->point, origin));
}

#endif
