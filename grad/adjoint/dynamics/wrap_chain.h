/* The adjoint of wrapping chains and spools. */
#ifndef TN_ADJOINT_DYNAMICS_WRAP_CHAIN_H
#define TN_ADJOINT_DYNAMICS_WRAP_CHAIN_H

#include "adjoint/dynamics/tendon.h"
#include "dynamics/wrap_chain.h"

/* Take the adjoint of a route to its geoms, and add to that of its two sites in the world. A spool's anchor
 * that lies on the drum counts as just outside it, and is flagged as a tie. */
void tn_wrap_chain_vjp(const tn_kinematics_bar *bar, tn_vec3_bar ends_bar[2],
                       const tn_tendon_route_bar *route_bar, const tn_tendon_term *term);

#endif
