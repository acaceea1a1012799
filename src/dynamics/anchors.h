/* The frames that connect and weld equalities hold together. */
#ifndef TN_DYNAMICS_ANCHORS_H
#define TN_DYNAMICS_ANCHORS_H

#include "dynamics/kinematics.h"

/* Between bodies: which of the two frames lies at the anchor. */
static inline int tn_anchored_side(const tn_equality *equality) {
    return equality->type == TN_EQUALITY_WELD;
}

/* Fill the frames of every equality, given the kinematics of the reference pose. */
void tn_derive_anchors(tn_model *model, const tn_kinematics *reference);

#endif
