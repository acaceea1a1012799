/* Contact points as rows of the problem: a group for each manifold. */
#ifndef TN_CONSTRAINT_CONTACT_H
#define TN_CONSTRAINT_CONTACT_H

#include "collision/collision.h"
#include "constraint/rule.h"
#include "constraint/softness.h"
#include "constraint/surface.h"
#include "dynamics/chain.h"
#include "model/law.h"

/* The rows of one pair of geoms, in every lane where that pair has points. */
struct tn_manifold_rows {
    int geom[2];
    /* What the narrow phase found in each lane of the group: */
    const tn_manifold *found[TN_WIDTH];
    const tn_contact_point *found_points[TN_WIDTH]; /* The manifold's. */
    const tn_timed_source *sources[TN_WIDTH];       /* The contact set's. */
    const tn_manifold *geometry; /* One of those; they agree in their pair and inner spheres. */
    const tn_group *group;
    tn_lane_set swept; /* The lanes whose points were found along the motion. */
    bool pyramidal;    /* Each point is a half-line per edge of a pyramid, in place of one block. */
    int first_point, point_count;
    tn_interface interface;
    tn_vec3 origin;   /* Of its twists and wrenches. No result depends on it. */
    tn_spatial twist; /* Of the second geom relative to the first, before the step. */
    const tn_spatial
        *surface_twist;        /* The same of their surfaces, on top of that; NULL if those do not move. */
    tn_real inverse_weight[2]; /* Summed over the two bodies. */
    tn_spring spring;          /* For a law that reads solref. */
    tn_spring friction_spring; /* Of its cone's friction rows. */
};

/* The rows of one contact point in each of some lanes. The numbers are those of tn_contact_point. */
struct tn_point_rows {
    const tn_manifold_rows *manifold;
    int first_block, first_row;
    tn_lane_set lanes;
    unsigned char index[TN_WIDTH]; /* Among the found points of each lane. */
    tn_vec3 pos, normal, tangent;
    tn_real distance, share;
};

typedef struct {
    tn_manifold_rows *manifolds;
    tn_point_rows *points;
    int manifold_count, point_count;
    int lane_points[TN_WIDTH]; /* How many of the points each lane has. */
    tn_contact_set found; /* The first lane's, which also has the points without rows. It owns nothing. */
} tn_contact_rows;

/* The most groups and rows that tn_add_contacts will add, given each lane's contact set. */
int tn_contact_group_bound(const tn_contact_set contacts[TN_WIDTH]);
int tn_contact_row_bound(const tn_model *model, const tn_contact_set contacts[TN_WIDTH]);
/* Add the rows of the model's law. False if memory runs out. */
bool tn_add_contacts(tn_contact_rows *added, tn_problem *problem, const tn_contact_set contacts[TN_WIDTH],
                     const tn_kinematics *kinematics, const tn_real *qvel, tn_arena *arena);
/* Start the group of two geoms, about the point where it acts on each. NULL if memory runs out. */
tn_group *tn_add_manifold_group(tn_problem *problem, const tn_manifold *manifold,
                                const tn_kinematics *kinematics, const tn_vec3 origins[2], tn_arena *arena);

static inline tn_chain tn_manifold_chain(const tn_model *model, const tn_manifold *manifold) {
    return tn_chain_between(model, model->geoms[manifold->geom[0]].body,
                            model->geoms[manifold->geom[1]].body);
}

/* The lanes in which a swept manifold acts on that side at a lever from its points. */
static inline tn_lane_set tn_levered_lanes(const tn_manifold_rows *manifold, int side) {
    tn_lane_set lanes = 0;
    TN_FOR_LANES(lane, manifold->swept)
        lanes |= (tn_lane_set)(manifold->found[lane]->sweep.holder != side) << lane;
    return lanes;
}
/* Where a point of the manifold acts on one of its two sides. */
static inline tn_vec3 tn_acting_point(const tn_manifold_rows *manifold, int side, tn_vec3 pos) {
    if (!manifold->swept) return pos;
    tn_vec3 lever = tn_vec3_zero();
    TN_FOR_LANES(lane, tn_levered_lanes(manifold, side))
        tn_vec3_put_lane(&lever, manifold->found[lane]->sweep.lever, lane);
    return tn_add(pos, lever);
}
/* To there, from the origin of a dof's tree. */
static inline tn_vec3 tn_dof_arm(const tn_kinematics *kinematics, int dof, tn_vec3 pos) {
    return tn_sub(pos, tn_tree_origin(kinematics, kinematics->model->dofs[dof].tree));
}

/* The normal and the two tangents. Axes 0 to 2 of a contact are forces along them, 3 to 5 torques. */
static inline tn_mat3 tn_contact_frame(const tn_point_rows *point) {
    return (tn_mat3){{point->normal, point->tangent, tn_cross(point->normal, point->tangent)}};
}
/* Call kernel(..., condim, pyramidal), a TN_KERNEL, so that its loops are unrolled for the usual condim of 3.
 */
#define TN_ON_CONDIM(kernel, manifold, ...)                                                                  \
    ((manifold)->interface.condim != 3                                                                       \
         ? kernel(__VA_ARGS__, (manifold)->interface.condim, (manifold)->pyramidal)                          \
     : (manifold)->pyramidal ? kernel(__VA_ARGS__, 3, true)                                                  \
                             : kernel(__VA_ARGS__, 3, false))

static inline int tn_rows_per_point(int condim, bool pyramidal) {
    return pyramidal ? 2 * (condim - 1) : condim;
}

#endif
