/* The adjoint of mocap poses. */
#ifndef TN_ADJOINT_DYNAMICS_MOCAP_H
#define TN_ADJOINT_DYNAMICS_MOCAP_H

#include "adjoint/dynamics/kinematics.h"
#include "dynamics/mocap.h"

/* Take the adjoint of its pose to the inputs. */
void tn_place_mocap_body_vjp(const tn_kinematics_bar *bar, int body);
/* Returns point_bar. */
tn_vec3_bar tn_carried_travel_vjp(const tn_kinematics_bar *bar, const tn_spatial_bar *travel_bar, int body,
                                  tn_vec3 point);

#endif
