/* Rotations from the ways in which model files describe them. */
#ifndef TN_MODEL_ORIENTATION_H
#define TN_MODEL_ORIENTATION_H

#include <stdbool.h>

#include "math/quat.h"

/* Whether a vector or quaternion of this length has a direction. */
static inline bool tn_can_normalise(double length) {
    return length >= 1e-14 && isfinite(length);
}

tn_quat tn_quat_from_matrix(const tn_mat3 *rotation);
/* The least rotation that takes the z axis to a unit vector; about x if they are opposed. */
tn_quat tn_quat_from_z_axis(tn_vec3 z);
/* Three turns about the axes in `sequence`: x, y, z turn with the frame, and X, Y, Z are fixed. */
tn_quat tn_quat_from_euler(const char sequence[3], tn_vec3 angles);

#endif
