#include "dynamics/forces.h"

#include "dynamics/actuation.h"
#include "dynamics/applied.h"
#include "dynamics/armature.h"
#include "dynamics/damping.h"
#include "dynamics/delay.h"
#include "dynamics/fluid.h"
#include "dynamics/metric.h"

bool tn_forces_compute(tn_forces *forces, const tn_kinematics *kinematics, const tn_tendon_path *tendons,
                       const tn_real *ctrl, double progress, tn_arena *arena) {
    const tn_model *model = kinematics->model;
    const tn_real *qvel = kinematics->qpos + model->nq;
    const int nv = model->nv;
    tn_real *sums = tn_arena_zeros(arena, tn_real, 4 * nv + model->na + model->tendon_count);
    if (model->ctrl_history_size > 0) ctrl = tn_delay_controls(model, qvel + nv, ctrl, progress, arena);
    if (arena->failed) return false;
    *forces = (tn_forces){.kinematics = kinematics,
                          .qvel = qvel,
                          .act = qvel + nv,
                          .ctrl = ctrl,
                          .progress = progress,
                          .tendons = tendons,
                          .bias = {.qvel = qvel},
                          .applied = sums};
    forces->compensation = forces->applied + nv;
    forces->joint_demands = forces->compensation + nv;
    forces->actuation = forces->joint_demands + nv;
    forces->act_rates = forces->actuation + nv;
    forces->tendon_demands = forces->act_rates + model->na;
    if (!tn_inverse_dynamics(&forces->bias, kinematics, arena)) return false;
    tn_add_springs(forces);
    tn_add_dampers(forces);
    tn_add_armature_bias(forces);
    if (!tn_add_drag(forces, arena) || !tn_add_compensation(forces, arena) ||
        !tn_add_actuation(forces, arena))
        return false;
    if (model->taken_input_count > 0 && !tn_add_outside_forces(forces, arena)) return false;
    if (tn_is_discrete(model)) tn_add_spring_lookahead(forces);
    tn_withdraw_row_dampers(forces);
    return true;
}
