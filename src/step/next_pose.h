/* The kinematics of the pose in which a step ends. The next step usually starts there, and reuses them.
 */
#ifndef TN_STEP_NEXT_POSE_H
#define TN_STEP_NEXT_POSE_H

#include "dynamics/kinematics.h"

/* Starts zeroed. */
typedef struct {
    tn_arena arenas[2]; /* They take turns, because a step still uses the kinematics that it reused. */
    int turn;
    bool known;
    unsigned revision; /* Of the model. */
    tn_kinematics kinematics;
} tn_next_pose;

/* The result lasts until the call after the next. NULL if memory runs out. */
const tn_kinematics *tn_next_pose_compute(tn_next_pose *next, const tn_model *model, const tn_real *qpos,
                                          const tn_real *ctrl);
/* As tn_kinematics_under, with the same bits, but without the work if `next` holds this pose. */
bool tn_next_pose_reuse(const tn_next_pose *next, tn_kinematics *kinematics, const tn_model *model,
                        const tn_real *qpos, const tn_real *ctrl, tn_arena *arena);
void tn_next_pose_free(tn_next_pose *next);

#endif
