/* The adjoint of transmissions. Later stages add to their lengths and moments; one pass takes those on. */
#ifndef TN_ADJOINT_DYNAMICS_TRANSMISSION_H
#define TN_ADJOINT_DYNAMICS_TRANSMISSION_H

#include "adjoint/dynamics/tendon.h"
#include "dynamics/transmission.h"

/* One for each actuator, starting from zero. Sets arena->failed if memory runs out. */
tn_tendon_path_bar *tn_transmissions_bar_open(const tn_model *model, const tn_tendon_path *paths,
                                              tn_arena *arena);
/* Add to the tendons, the kinematics, qpos_bar[nv] and the gears; so before tn_tendons_vjp. */
void tn_transmissions_vjp(const tn_kinematics_bar *bar, tn_bar *qpos_bar, tn_tendon_path_bar *tendons_bar,
                          const tn_tendon_path_bar *paths_bar, const tn_tendon_path *tendons);

#endif
