/* The adjoint of a tendon's way past one sphere or cylinder. */
#ifndef TN_ADJOINT_DYNAMICS_WRAP_H
#define TN_ADJOINT_DYNAMICS_WRAP_H

#include "adjoint/dynamics/tendon.h"
#include "dynamics/wrap.h"

/* Take the adjoints of the route's length and directions to the geom and to ends_bar, in the lanes where the
 * tendon touches. One that just grazes the geom counts as straight, and is flagged. */
void tn_wrap_vjp(const tn_kinematics_bar *bar, tn_vec3_bar ends_bar[2], const tn_tendon_route_bar *route_bar,
                 const tn_wrap *wrap, const tn_tendon_wrap *obstacle);
/* Flag the lanes in which the directions of a route have a kink. */
void tn_flag_wrap_kink(const tn_model_bar *model_bar, const tn_tendon_route_bar *route_bar, int wrap_count,
                       tn_mask lanes);

#endif
