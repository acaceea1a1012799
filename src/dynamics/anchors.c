#include "dynamics/anchors.h"

static void derive_body_frames(tn_equality *equality, const tn_kinematics *reference) {
    const int side = tn_anchored_side(equality);
    const int body = equality->objects[side], other = equality->objects[!side];
    tn_placement *anchored = &equality->frames[side], *follower = &equality->frames[!side];
    *anchored = (tn_placement){.pos = equality->anchor, .quat = tn_quat_identity()};
    if (equality->has_relative_pose) {
        *follower = (tn_placement){.pos = equality->relative_pos, .quat = equality->relative_quat};
    } else {
        follower->pos =
            tn_to_local(&reference->bodies[other], tn_to_world(&reference->bodies[body], equality->anchor));
        follower->quat =
            tn_quat_product(tn_quat_conjugate(reference->orientations[other]), reference->orientations[body]);
    }
    tn_placement_derive(anchored);
    tn_placement_derive(follower);
}

void tn_derive_anchors(tn_model *model, const tn_kinematics *reference) {
    for (int e = 0; e < model->equality_count; e++) {
        tn_equality *equality = &model->equalities[e];
        if (!tn_equality_joins_frames(equality)) continue;
        if (equality->sites[0] < 0)
            derive_body_frames(equality, reference);
        else
            for (int k = 0; k < 2; k++) equality->frames[k] = model->sites[equality->sites[k]].frame;
    }
}
