#include "adjoint/dynamics/servo.h"

#include "adjoint/dynamics/mass.h"
#include "adjoint/dynamics/muscle_scale.h"

static void felt_weight_vjp(const tn_model_bar *model_bar, const tn_actuator *actuator, tn_bar weight_bar) {
    if (actuator->gain_type != TN_GAIN_ORIENTATION)
        *tn_field_bar(model_bar, &actuator->inverse_weight) += weight_bar;
    else
        for (int k = 0; k < 3; k++)
            *tn_field_bar(model_bar, &model_bar->model->actuators[actuator->axes[k]].inverse_weight) +=
                weight_bar / 3;
}

/* kv = 2 ratio sqrt(kp / inverse_weight). Where it is zero it is taken as fixed. */
static void servo_damping_vjp(const tn_model_bar *model_bar, const tn_actuator *actuator, tn_bar kv_bar) {
    const double kv = -actuator->bias[2];
    if (!actuator->has_damping_ratio) {
        *tn_field_bar(model_bar, &actuator->kv) += kv_bar;
    } else if (kv > 0) {
        *tn_field_bar(model_bar, &actuator->damping_ratio) += kv / actuator->damping_ratio * kv_bar;
        *tn_field_bar(model_bar, actuator->gain) += kv / (2 * actuator->gain[0]) * kv_bar;
        felt_weight_vjp(model_bar, actuator, -kv / (2 * tn_felt_weight(model_bar->model, actuator)) * kv_bar);
    }
}

void tn_derive_actuator_vjp(const tn_model_bar *model_bar, const tn_actuator *actuator) {
    const tn_bar *bias_bar = tn_field_bar(model_bar, actuator->bias);
    tn_bar *gain_bar = tn_field_bar(model_bar, actuator->gain);
    tn_derive_muscle_vjp(model_bar, actuator);
    for (int k = 0; k < (actuator->servo == TN_SERVO_NONE ? TN_BIAS_PARAMETERS : 1); k++)
        *tn_field_bar(model_bar, &actuator->given_bias[k]) += bias_bar[k];
    if (actuator->servo == TN_SERVO_VELOCITY) *gain_bar -= bias_bar[2];
    if (actuator->servo != TN_SERVO_POSITION) return;
    *gain_bar -= bias_bar[1];
    servo_damping_vjp(model_bar, actuator, -bias_bar[2]);
}

/* With x = M^-1 J', the weight is J x, the acceleration is |x|, and dx = M^-1 (dJ' - dM x). */
bool tn_actuator_weight_vjp(const tn_model_bar *model_bar, const tn_tendon_path_bar *path_bar,
                            tn_bar *forces_bar, double *response, const tn_reference_pose *reference,
                            int index) {
    const tn_model *model = model_bar->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_tendon_path *path = &reference->transmissions[index];
    const tn_bar weight_bar = *tn_field_bar(model_bar, &actuator->inverse_weight),
                 acceleration_bar = *tn_field_bar(model_bar, &actuator->unit_acceleration);
    if (actuator->unit_acceleration == 0 || (tn_bar_is_zero(weight_bar) && tn_bar_is_zero(acceleration_bar)))
        return false;
    tn_path_response(reference, path, response);
    for (int i = 0; i < model->nv; i++)
        forces_bar[i] = -response[i] / actuator->unit_acceleration * acceleration_bar;
    const tn_tree all = tn_whole_model(model);
    tn_mass_solve_bar(model, &all, reference->factor, forces_bar);
    for (int i = 0; i < model->nv; i++) forces_bar[i] -= response[i] * weight_bar;
    for (int k = 0; k < path->dof_count; k++)
        path_bar->moments[k] += response[path->dofs[k]] * weight_bar - forces_bar[path->dofs[k]];
    return true;
}
