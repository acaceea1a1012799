/* Where everything is at one qpos. */
#ifndef TN_DYNAMICS_KINEMATICS_H
#define TN_DYNAMICS_KINEMATICS_H

#include "base/arena.h"
#include "math/spatial.h"
#include "model/model.h"

typedef struct {
    tn_vec3 anchor; /* For a slide, the body's origin before it acts. */
    tn_quat before; /* The body's orientation just before the joint acts. */
} tn_joint_frame;

typedef struct tn_grips tn_grips;

/* Each tree's spatial quantities are taken about its root body, which keeps their digits far from the world's
 * origin. No result depends on that choice, so the adjoint treats the point as fixed. */
typedef struct {
    const tn_model *model;
    const tn_real *qpos;
    const tn_real *ctrl; /* The row of controls, for its inputs; may be NULL. */
    double elapsed;      /* The part of the step that has passed, by which mocap bodies have moved on. */
    tn_pose *bodies;
    tn_quat *orientations;  /* Of the bodies. */
    tn_joint_frame *joints; /* Not set for free joints. */
    tn_pose *geoms;         /* NULL until tn_place_geoms. */
    tn_pose *inertials;     /* Centres of mass and principal axes. */
    tn_spatial *dof_twists; /* S: the twist of a unit velocity of each dof. */
    tn_inertia *inertias;   /* Of moving bodies only. */
    const tn_grips *grips;  /* NULL until tn_find_grips. */
} tn_kinematics;

/* False if memory runs out. qpos and ctrl must outlive the result. */
bool tn_kinematics_after(tn_kinematics *kinematics, const tn_model *model, const tn_real *qpos,
                         const tn_real *ctrl, double elapsed, tn_arena *arena);
/* At the start of a step. */
static inline bool tn_kinematics_under(tn_kinematics *kinematics, const tn_model *model, const tn_real *qpos,
                                       const tn_real *ctrl, tn_arena *arena) {
    return tn_kinematics_after(kinematics, model, qpos, ctrl, 0, arena);
}
/* With mocap bodies in the poses of their parameters. */
static inline bool tn_kinematics_compute(tn_kinematics *kinematics, const tn_model *model,
                                         const tn_real *qpos, tn_arena *arena) {
    return tn_kinematics_under(kinematics, model, qpos, NULL, arena);
}

/* Only the search for contacts needs all geoms. False if memory runs out. */
bool tn_place_geoms(tn_kinematics *kinematics, tn_arena *arena);
/* The pose of a frame that is fixed in a body. */
tn_pose tn_pose_on(const tn_kinematics *kinematics, int body, const tn_placement *placement);

static inline tn_pose tn_geom_pose(const tn_kinematics *kinematics, int index) {
    const tn_geom *geom = &kinematics->model->geoms[index];
    return kinematics->geoms ? kinematics->geoms[index] : tn_pose_on(kinematics, geom->body, &geom->frame);
}
static inline tn_pose tn_site_pose(const tn_kinematics *kinematics, int index) {
    const tn_site *site = &kinematics->model->sites[index];
    return tn_pose_on(kinematics, site->body, &site->frame);
}

static inline tn_vec3 tn_tree_origin(const tn_kinematics *kinematics, int tree) {
    return kinematics->bodies[kinematics->model->trees[tree].first_body].pos;
}

/* From that origin to a moving body's centre of mass. */
static inline tn_vec3 tn_centre_arm(const tn_kinematics *kinematics, int body) {
    return tn_sub(kinematics->inertials[body].pos,
                  tn_tree_origin(kinematics, kinematics->model->bodies[body].tree));
}

/* Fill a placement's derived fields. */
static inline void tn_placement_derive(tn_placement *placement) {
    placement->unit_quat = tn_quat_unit(placement->quat);
    placement->rot = tn_quat_matrix(placement->unit_quat);
}

/* twists[body] for all bodies, under the joint velocities qvel. */
void tn_body_twists(const tn_kinematics *kinematics, const tn_real *qvel, tn_spatial *twists);
/* forces[nv] += what wrenches[body] do to the joints. Each wrench becomes the sum over its body's subtree. */
void tn_apply_wrenches(const tn_kinematics *kinematics, tn_spatial *wrenches, tn_real *forces);
/* That sum alone. */
void tn_sum_subtrees(const tn_model *model, tn_spatial *wrenches);

#endif
