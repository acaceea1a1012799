/* The geometry of a connect or a weld: how far its first frame is from its second, and how that changes.
 *
 * Rows 0 to 2 are the difference of the origins. A weld's rows 3 to 5 are torque_scale times the vector part
 * of the turn from the second frame to the first. All are in world axes. MuJoCo takes the last three in the
 * second frame's axes; while they share one compliance, that is the same problem. Where rows are weighed one
 * by one, Tenon takes those axes too. */
#ifndef TN_CONSTRAINT_LINKAGE_H
#define TN_CONSTRAINT_LINKAGE_H

#include "constraint/problem.h"
#include "dynamics/chain.h"

typedef struct {
    int body;
    tn_vec3 point;
    tn_vec3 arm; /* To the point, from the origin of the body's tree. */
    tn_drift drift;
} tn_linkage_end;

typedef struct {
    const tn_equality *equality;
    tn_linkage_end ends[2];
    tn_quat turn;
    bool has_own_axes; /* For the last three rows: */
    tn_mat3 axes;
    tn_vec3 spin_rate; /* Of the first body relative to the second, as that one sees it. */
    tn_spatial error;
    tn_spatial bias; /* J-dot v: the error's acceleration while no dof accelerates. */
} tn_linkage;

void tn_linkage_compute(tn_linkage *linkage, const tn_equality *equality, const tn_kinematics *kinematics,
                        const tn_real *qvel);
/* Start its group, whose twist is the first point's velocity and spin less the second's. So the group's
 * wrench acts on the first body at its point, and against the second at its own. NULL if memory runs out. */
tn_group *tn_add_linkage_group(tn_problem *problem, const tn_linkage *linkage,
                               const tn_kinematics *kinematics, tn_arena *arena);
tn_spatial tn_linkage_wrench(const tn_linkage *linkage, int row);

/* The rate of a turn's vector part under a spin in world axes. */
static inline tn_vec3 tn_turn_rate(tn_quat turn, tn_vec3 spin) {
    return tn_scale(0.5, tn_add_scaled(tn_cross(spin, turn.v), turn.w, spin));
}

#endif
