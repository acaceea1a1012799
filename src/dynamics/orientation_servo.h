/* The servo of <orientation>. In the axes of the ball's body or of the site,
 *
 *     torque = kp log(q^-1 target) - kv spin
 *
 * and the force range bounds its norm. The lengths of its three axes are log(q). The target is a rotation
 * vector or a quaternion in the controls, or a rotation vector in the activations. */
#ifndef TN_DYNAMICS_ORIENTATION_SERVO_H
#define TN_DYNAMICS_ORIENTATION_SERVO_H

#include "dynamics/device.h"

typedef struct {
    tn_vec3 rotation, spin;
    tn_vec3 wanted;   /* The target's rotation vector, unless it is a quaternion. */
    tn_quat target;   /* Of any length. */
    tn_mask is_blank; /* The controls are a quaternion of four zeros, which stands for no rotation. */
    tn_vec3 error;
    tn_vec3 torque; /* Before its bound. */
    tn_real scale;  /* By which the bound shortens it. */
    tn_real
        share; /* Of its gains that an implicit step counts: under coulomb the scale, else 0 if bounded. */
} tn_orientation_servo;

/* `index` is that of its first axis. */
tn_orientation_servo tn_orientation_servo_of(const tn_forces *forces, int index);

/* By how much a rotation vector must be scaled to be the shortest of the same rotation. */
static inline tn_real tn_unwinding(tn_real angle) {
    return tn_select(angle > M_PI, 1 - 2 * M_PI * tn_each(round, angle / (2 * M_PI)) / angle, 1);
}

#endif
