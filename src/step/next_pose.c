#include "step/next_pose.h"

const tn_kinematics *tn_next_pose_compute(tn_next_pose *next, const tn_model *model, const tn_real *qpos,
                                          const tn_real *ctrl) {
    next->turn = !next->turn;
    next->revision = model->revision;
    tn_arena *arena = &next->arenas[next->turn];
    tn_arena_reset(arena);
    tn_real *kept = tn_arena_array(arena, tn_real, model->nq);
    if (kept) memcpy(kept, qpos, (size_t)model->nq * sizeof *kept);
    next->known = kept && tn_kinematics_under(&next->kinematics, model, kept, ctrl, arena);
    return next->known ? &next->kinematics : NULL;
}

bool tn_next_pose_reuse(const tn_next_pose *next, tn_kinematics *kinematics, const tn_model *model,
                        const tn_real *qpos, const tn_real *ctrl, tn_arena *arena) {
    if (!next->known || next->revision != model->revision || model->takes[TN_INPUT_POSE] ||
        memcmp(next->kinematics.qpos, qpos, (size_t)model->nq * sizeof *qpos) != 0)
        return tn_kinematics_under(kinematics, model, qpos, ctrl, arena);
    *kinematics = next->kinematics;
    kinematics->qpos = qpos;
    kinematics->ctrl = ctrl;
    return true;
}

void tn_next_pose_free(tn_next_pose *next) {
    for (int k = 0; k < 2; k++) tn_arena_free(&next->arenas[k]);
}
