#include "adjoint/dynamics/rotor.h"

static void own_vjp(const tn_model_bar *model_bar, const tn_rotor *own, const double *total, double factor) {
    for (int k = 0; k < TN_ROTOR_NUMBERS; k++)
        tn_field_bar(model_bar, own->damping)[k] += factor * tn_field_bar(model_bar, total)[k];
}

void tn_derive_rotors_vjp(const tn_model_bar *model_bar) {
    const tn_model *model = model_bar->model;
    for (int j = 0; j < model->joint_count; j++)
        own_vjp(model_bar, &model->joints[j].own, &model->joints[j].damping, 1);
    for (int t = 0; t < model->tendon_count; t++)
        own_vjp(model_bar, &model->tendons[t].own, &model->tendons[t].damping, 1);
    for (int a = 0; a < model->actuator_count; a++) {
        const tn_actuator *actuator = &model->actuators[a];
        if (!tn_reflects_damping(actuator)) continue;
        const double *own = (const double *)&actuator->own, *total = tn_total_rotor(model, actuator),
                     gear = actuator->gear[0];
        own_vjp(model_bar, &actuator->own, total, gear * gear);
        for (int k = 0; k < TN_ROTOR_NUMBERS; k++)
            if (own[k] != 0)
                *tn_field_bar(model_bar, actuator->gear) +=
                    2 * gear * own[k] * tn_field_bar(model_bar, total)[k];
    }
}
