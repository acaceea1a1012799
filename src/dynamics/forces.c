#include "dynamics/forces.h"

tn_motor_output tn_motor(const tn_actuator *actuator, double ctrl) {
    const double command =
        actuator->ctrl_limited ? tn_clamp(ctrl, actuator->ctrl_range[0], actuator->ctrl_range[1]) : ctrl;
    const double force = actuator->force_limited
                             ? tn_clamp(command, actuator->force_range[0], actuator->force_range[1])
                             : command;
    return (tn_motor_output){force, command == ctrl && force == command};
}

void tn_applied_forces(const tn_model *model, const double *qvel, const double *ctrl, double *forces) {
    for (int i = 0; i < model->nv; i++) forces[i] = -model->joints[model->dofs[i].joint].damping * qvel[i];
    for (int a = 0; a < model->nu; a++) {
        const tn_actuator *actuator = &model->actuators[a];
        const tn_joint *joint = &model->joints[actuator->joint];
        const double force = tn_motor(actuator, ctrl ? ctrl[a] : 0).force;
        for (int k = 0; k < tn_joint_dof_count(joint->type); k++)
            forces[joint->first_dof + k] += actuator->gear[k] * force;
    }
}

bool tn_has_damping(const tn_model *model) {
    for (int j = 0; j < model->joint_count; j++)
        if (model->joints[j].damping != 0) return true;
    return false;
}
