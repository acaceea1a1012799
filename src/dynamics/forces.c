#include "dynamics/forces.h"

#include "dynamics/actuation.h"
#include "dynamics/armature.h"
#include "dynamics/fluid.h"
#include "dynamics/passive.h"

bool tn_forces_compute(tn_forces *forces, const tn_kinematics *kinematics, const tn_tendon_path *tendons,
                       const double *ctrl, tn_arena *arena) {
    const tn_model *model = kinematics->model;
    const double *qvel = kinematics->qpos + model->nq;
    *forces = (tn_forces){.kinematics = kinematics,
                          .qvel = qvel,
                          .act = qvel + model->nv,
                          .ctrl = ctrl,
                          .tendons = tendons,
                          .bias = {.qvel = qvel},
                          .applied = tn_arena_zeros(arena, double, model->nv)};
    if (!tn_inverse_dynamics(&forces->bias, kinematics, arena)) return false;
    tn_add_springs_and_dampers(forces);
    tn_add_armature_bias(forces);
    return tn_add_drag(forces, arena) && tn_add_compensation(forces, arena) &&
           tn_add_actuation(forces, arena);
}
