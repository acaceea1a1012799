#include "adjoint/dynamics/forces.h"

void tn_applied_forces_vjp(const tn_model_bar *model_bar, tn_bar *qvel_bar, tn_bar *ctrl_bar,
                           const tn_bar *forces_bar, const double *qvel, const double *ctrl) {
    const tn_model *model = model_bar->model;
    for (int i = 0; i < model->nv; i++) {
        const double *damping = &model->joints[model->dofs[i].joint].damping;
        qvel_bar[i] -= *damping * forces_bar[i];
        *tn_field_bar(model_bar, damping) -= qvel[i] * forces_bar[i];
    }
    for (int a = 0; a < model->nu; a++) {
        const tn_actuator *actuator = &model->actuators[a];
        const tn_joint *joint = &model->joints[actuator->joint];
        const tn_motor_output motor = tn_motor(actuator, ctrl ? ctrl[a] : 0);
        for (int k = 0; k < tn_joint_dof_count(joint->type); k++) {
            *tn_field_bar(model_bar, &actuator->gear[k]) += motor.force * forces_bar[joint->first_dof + k];
            if (motor.follows_ctrl) ctrl_bar[a] += actuator->gear[k] * forces_bar[joint->first_dof + k];
        }
    }
}
