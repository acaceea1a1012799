/* The adjoint of tendons. Later stages add to their lengths and moments; one pass takes those to the pose. */
#ifndef TN_ADJOINT_DYNAMICS_TENDON_H
#define TN_ADJOINT_DYNAMICS_TENDON_H

#include "adjoint/dynamics/kinematics.h"
#include "dynamics/tendon.h"

typedef struct {
    tn_bar length;
    tn_bar *moments;
} tn_tendon_path_bar;

/* One for each tendon, starting from zero. Sets arena->failed if memory runs out. */
tn_tendon_path_bar *tn_tendons_bar_open(const tn_model *model, const tn_tendon_path *paths, tn_arena *arena);
/* Add to the bodies' poses, the dofs' twists, qpos_bar[nv] and the model; so before tn_kinematics_vjp. */
void tn_tendons_vjp(const tn_kinematics_bar *bar, tn_bar *qpos_bar, const tn_tendon_path_bar *paths_bar,
                    const tn_tendon_path *paths);

/* qvel_bar may be NULL. */
static inline void tn_tendon_velocity_vjp(const tn_tendon_path_bar *path_bar, tn_bar *qvel_bar,
                                          tn_bar velocity_bar, const tn_tendon_path *path,
                                          const tn_real *qvel) {
    for (int k = 0; k < path->dof_count; k++) {
        path_bar->moments[k] += qvel[path->dofs[k]] * velocity_bar;
        if (qvel_bar) qvel_bar[path->dofs[k]] += path->moments[k] * velocity_bar;
    }
}
/* Returns force_bar. */
static inline tn_bar tn_tendon_apply_vjp(const tn_tendon_path_bar *path_bar, const tn_bar *forces_bar,
                                         const tn_tendon_path *path, tn_real force) {
    tn_bar force_bar = {0};
    for (int k = 0; k < path->dof_count; k++) {
        path_bar->moments[k] += force * forces_bar[path->dofs[k]];
        force_bar += path->moments[k] * forces_bar[path->dofs[k]];
    }
    return force_bar;
}

/* Take the adjoints of a span's ends, length and direction to its bodies' poses and its sites. */
typedef struct {
    tn_vec3_bar ends[2], direction;
    tn_bar length;
} tn_tendon_span_bar;

void tn_tendon_span_vjp(const tn_kinematics_bar *bar, const tn_tendon_span_bar *span_bar,
                        const tn_tendon_span *span, const tn_tendon_term *term);

typedef struct {
    tn_vec3_bar point, direction;
} tn_tendon_line_bar;

typedef struct {
    tn_bar length;
    tn_tendon_line_bar lines[TN_MAX_WRAP_CHAIN + 1]; /* Those beyond the term's are not read. */
} tn_tendon_route_bar;

/* Take the adjoint of a route to the poses, sites and geoms. */
void tn_tendon_route_vjp(const tn_kinematics_bar *bar, const tn_tendon_route_bar *route_bar,
                         const tn_tendon_term *term);
/* The adjoint of tn_line_wrench, by the line alone. */
static inline void tn_line_wrench_vjp(tn_tendon_line_bar *line_bar, const tn_spatial_bar *wrench_bar,
                                      const tn_kinematics *kinematics, const tn_tendon_line *line,
                                      tn_real force, int body) {
    const tn_vec3 arm = tn_sub(line->point, tn_tree_origin(kinematics, kinematics->model->bodies[body].tree));
    tn_bar_accumulate(&line_bar->direction, tn_bar_scale(force, tn_bar_velocity_at(wrench_bar, arm)));
    tn_bar_accumulate(&line_bar->point, tn_bar_cross(tn_scale(force, line->direction), wrench_bar->angular));
}

#endif
