/* The adjoint of an orientation servo. A quaternion of four zeros has no derivative, and gets none. */
#include "dynamics/orientation_servo.h"

#include "adjoint/dynamics/device.h"
#include "adjoint/math/quat.h"
#include "adjoint/model/state.h"

/* For a turn about the axes of exp(rotation), adds to rotation_bar[3]. */
static void exp_vjp(tn_bar *rotation_bar, tn_vec3_bar turn_bar, tn_vec3 rotation) {
    tn_bar_accumulate_array(rotation_bar, turn_bar);
    tn_turn_vjp((tn_bar[]){turn_bar.x, turn_bar.y, turn_bar.z}, rotation_bar, rotation);
}

static void target_vjp(const tn_forces_bar *bar, const tn_actuator *actuator,
                       const tn_orientation_servo *servo, tn_vec3_bar turn_bar) {
    tn_bar values_bar[4] = {0};
    if (actuator->ctrl_count == 4)
        tn_quat_turn_vjp(values_bar, tn_vec3_bar_where(tn_not(servo->is_blank), turn_bar), servo->target);
    else
        exp_vjp(values_bar, turn_bar, servo->wanted);
    for (int k = 0; k < actuator->act_count; k++) {
        const int i = actuator->act + k;
        tn_bar rate_bar = bar->act_rates[i];
        bar->act[i] += actuator->act_early
                           ? tn_next_activation_vjp(bar->model_bar, &rate_bar, values_bar[k], actuator,
                                                    bar->forces->act[i], bar->forces->act_rates[i])
                           : values_bar[k];
        values_bar[k] = rate_bar;
    }
    for (int k = 0; k < actuator->ctrl_count; k++) tn_device_control_vjp(bar, actuator, k, values_bar[k]);
}

/* Takes the gains of the three axes. Returns the adjoint of the torque before its bound. */
static tn_vec3_bar bound_vjp(const tn_forces_bar *bar, const tn_actuator *actuator,
                             const tn_orientation_servo *servo) {
    const bool conserving = tn_law_of(bar->model_bar->model)->conserving;
    tn_bar values_bar[3], scale_bar = {0}, *bias_bar = tn_field_bar(bar->model_bar, actuator->bias);
    for (int k = 0; k < 3; k++) {
        const tn_actuator_term_bar *gain_bar = &bar->efforts[actuator->axes[k]].gain;
        values_bar[k] = servo->scale * gain_bar->value;
        scale_bar += tn_component(servo->torque, k) * gain_bar->value;
        for (int by = 0; by < 2; by++) {
            bias_bar[1 + by] += servo->share * gain_bar->partials[by];
            if (conserving) scale_bar += actuator->bias[1 + by] * gain_bar->partials[by];
        }
    }
    const tn_real norm = tn_norm(servo->torque);
    const tn_bar bound_bar = scale_bar / norm;
    const tn_mask held = servo->scale < 1;
    *tn_field_bar(bar->model_bar, &actuator->force_range[1]) += tn_bar_where(held, bound_bar);
    return tn_bar_sub(tn_bar_load(values_bar),
                      tn_bar_along(tn_bar_where(held, servo->scale / norm * bound_bar), servo->torque));
}

/* The last axis serves all three, since only then do all have their adjoints. */
static void evaluate_vjp(const tn_forces_bar *bar, int index) {
    const tn_actuator *actuators = bar->model_bar->model->actuators;
    const int *axes = actuators[index].axes;
    if (index != axes[2]) return;
    const tn_actuator *actuator = &actuators[axes[0]];
    const tn_orientation_servo servo = tn_orientation_servo_of(bar->forces, axes[0]);
    const tn_vec3_bar torque_bar = bound_vjp(bar, actuator, &servo),
                      error_bar = tn_bar_scale(-actuator->bias[1], torque_bar);
    tn_bar *bias_bar = tn_field_bar(bar->model_bar, actuator->bias), lengths_bar[3] = {0},
           velocities_bar[3] = {0};
    bias_bar[0] += torque_bar.x + torque_bar.y + torque_bar.z;
    bias_bar[1] -= tn_bar_dot(servo.error, torque_bar);
    bias_bar[2] += tn_bar_dot(servo.spin, torque_bar);
    target_vjp(bar, actuator, &servo, tn_quat_log_vjp(error_bar, servo.error));
    exp_vjp(lengths_bar, tn_quat_log_vjp(tn_bar_scale(-1, error_bar), tn_scale(-1, servo.error)),
            servo.rotation);
    tn_bar_accumulate_array(velocities_bar, tn_bar_scale(actuator->bias[2], torque_bar));
    for (int k = 0; k < 3; k++) {
        bar->transmissions[axes[k]].length += lengths_bar[k];
        tn_tendon_velocity_vjp(&bar->transmissions[axes[k]], bar->qvel, velocities_bar[k],
                               &bar->forces->transmissions[axes[k]], bar->forces->qvel);
    }
}

/* Unwinding scales changes across the rotation vector, and keeps those along it. */
static void advance_vjp(const tn_advance_bar *bar, const tn_forces *forces, int index, const tn_real *rates) {
    const tn_model *model = bar->model_bar->model;
    const tn_actuator *actuator = &model->actuators[index];
    const int i = actuator->act;
    tn_real values[3];
    for (int k = 0; k < 3; k++)
        values[k] = tn_next_activation(model, actuator, forces->act[i + k], rates[i + k]);
    const tn_vec3 next = tn_vec3_load(values);
    const tn_real scale = tn_unwinding(tn_norm(next));
    const tn_vec3_bar next_bar = tn_bar_load(bar->act + i),
                      across_bar = tn_bar_sub(
                          next_bar, tn_bar_along(tn_bar_dot(next, next_bar) / tn_dot(next, next), next));
    tn_bar_accumulate_array(bar->act + i, tn_vec3_bar_where(scale != 1, tn_bar_scale(scale - 1, across_bar)));
    tn_next_activations_vjp(bar, forces, index, rates);
}

const tn_device_adjoint tn_orientation_adjoint = {evaluate_vjp, advance_vjp};
