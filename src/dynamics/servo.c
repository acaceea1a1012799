#include "dynamics/servo.h"

#include "dynamics/muscle_scale.h"

static bool feels_inertia(const tn_model *model, const tn_actuator *actuator) {
    if (actuator->gain_type == TN_GAIN_ORIENTATION)
        return model->actuators[actuator->axes[0]].has_damping_ratio;
    return actuator->has_damping_ratio ||
           (tn_is_muscle(actuator) &&
            (actuator->muscle[TN_MUSCLE_FORCE] < 0 || *tn_passive_number(actuator, TN_MUSCLE_FORCE) < 0));
}

static void derive_weight(tn_model *model, const tn_reference_pose *reference, int index, double *response) {
    tn_actuator *actuator = &model->actuators[index];
    tn_path_response(reference, &reference->transmissions[index], response);
    actuator->inverse_weight = tn_tendon_velocity(&reference->transmissions[index], response);
    double square = 0;
    for (int i = 0; i < model->nv; i++) square += response[i] * response[i];
    actuator->unit_acceleration = sqrt(square);
}

double tn_felt_weight(const tn_model *model, const tn_actuator *actuator) {
    if (actuator->gain_type != TN_GAIN_ORIENTATION) return actuator->inverse_weight;
    double sum = 0;
    for (int k = 0; k < 3; k++) sum += model->actuators[actuator->axes[k]].inverse_weight;
    return sum / 3;
}

/* With a damping ratio, kv = 2 ratio sqrt(kp m) for the operational-space inertia m = 1 / inverse_weight. */
static double servo_damping(const tn_model *model, const tn_actuator *actuator) {
    if (!actuator->has_damping_ratio) return actuator->kv;
    const double weight = tn_felt_weight(model, actuator);
    if (weight <= TN_LEAST_INVERSE_WEIGHT) return 0;
    return 2 * actuator->damping_ratio * sqrt(tn_max(actuator->gain[0] / weight, 0));
}

static void derive_bias(const tn_model *model, tn_actuator *actuator) {
    double *bias = actuator->bias;
    for (int k = 0; k < TN_BIAS_PARAMETERS; k++) bias[k] = actuator->given_bias[k];
    if (actuator->servo == TN_SERVO_VELOCITY) {
        bias[1] = 0;
        bias[2] = -actuator->gain[0];
    } else if (actuator->servo == TN_SERVO_POSITION) {
        bias[1] = -actuator->gain[0];
        bias[2] = -servo_damping(model, actuator);
    }
}

void tn_derive_actuators(tn_model *model, const tn_reference_pose *reference, double *response) {
    model->actuated = model->actuator_count > 0;
    for (int j = 0; j < model->joint_count; j++) model->actuated |= model->joints[j].actuator_gravcomp;
    for (int a = 0; a < model->actuator_count; a++)
        if (feels_inertia(model, &model->actuators[a])) derive_weight(model, reference, a, response);
    for (int a = 0; a < model->actuator_count; a++) {
        derive_bias(model, &model->actuators[a]);
        tn_derive_muscle(&model->actuators[a]);
    }
}
