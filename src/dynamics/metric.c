#include "dynamics/metric.h"

#include "dynamics/damping.h"
#include "dynamics/feedback.h"

tn_slopes tn_path_slopes(const tn_forces *forces, int damper) {
    const tn_model *model = forces->kinematics->model;
    const int actuator = damper - model->tendon_count;
    if (model->enabled.dual_solver) return (tn_slopes){0};
    if (actuator < 0) return tn_tendon_slopes(forces, damper);
    return (tn_slopes){.damping = tn_actuator_damping(forces, actuator),
                       .stiffness = tn_actuator_stiffness(forces, actuator)};
}

void tn_add_spring_lookahead(const tn_forces *forces) {
    const tn_model *model = forces->kinematics->model;
    for (int i = 0; i < model->nv; i++)
        forces->applied[i] -=
            model->timestep * tn_max(tn_dof_slopes(forces, i).stiffness, 0) * forces->qvel[i];
    for (int d = 0; d < tn_damper_count(model); d++) {
        const tn_tendon_path *path = tn_damper_path(forces, d);
        const tn_real rate = model->timestep * tn_max(tn_path_slopes(forces, d).stiffness, 0);
        tn_tendon_apply(path, -rate * tn_tendon_velocity(path, forces->qvel), forces->applied);
    }
}
