#include "dynamics/orientation_servo.h"

static void set_target(tn_orientation_servo *servo, const tn_forces *forces, const tn_actuator *actuator) {
    tn_real values[4] = {0};
    for (int k = 0; k < actuator->ctrl_count; k++)
        values[k] = tn_device_control_of(forces, actuator, k).command;
    for (int k = 0; k < actuator->act_count; k++) {
        const tn_real act = forces->act[actuator->act + k];
        values[k] = actuator->act_early
                        ? tn_next_activation(forces->kinematics->model, actuator, act, values[k])
                        : act;
    }
    servo->wanted = tn_vec3_load(values);
    const tn_quat given = tn_quat_load(values);
    servo->is_blank = actuator->ctrl_count == 4 ? tn_quat_norm(given) == 0 : tn_mask_if(false);
    servo->target = actuator->ctrl_count == 3 ? tn_quat_exp(servo->wanted)
                                              : tn_quat_select(servo->is_blank, tn_quat_identity(), given);
}

tn_orientation_servo tn_orientation_servo_of(const tn_forces *forces, int index) {
    const tn_actuator *actuator = &forces->kinematics->model->actuators[index];
    const tn_real *bias = actuator->bias;
    tn_real lengths[3], velocities[3];
    for (int k = 0; k < 3; k++) {
        const tn_tendon_path *path = &forces->transmissions[actuator->axes[k]];
        lengths[k] = path->length;
        velocities[k] = tn_tendon_velocity(path, forces->qvel);
    }
    tn_orientation_servo servo = {
        .rotation = tn_vec3_load(lengths), .spin = tn_vec3_load(velocities), .scale = tn_splat(1)};
    set_target(&servo, forces, actuator);
    servo.error = tn_quat_between(tn_quat_exp(servo.rotation), servo.target);
    servo.torque = tn_add_scaled(tn_add_scaled((tn_vec3){bias[0], bias[0], bias[0]}, -bias[1], servo.error),
                                 bias[2], servo.spin);
    if (actuator->torque_limited) servo.scale = tn_min(actuator->force_range[1] / tn_norm(servo.torque), 1);
    servo.share =
        tn_law_of(forces->kinematics->model)->conserving ? servo.scale : tn_select(servo.scale < 1, 0, 1);
    return servo;
}

/* The first axis serves all three. */
static void evaluate(const tn_forces *forces, int index) {
    const tn_actuator *actuator = &forces->kinematics->model->actuators[index];
    if (index != actuator->axes[0]) return;
    const tn_orientation_servo servo = tn_orientation_servo_of(forces, index);
    for (int k = 0; k < 3; k++)
        forces->efforts[actuator->axes[k]].gain =
            (tn_actuator_term){servo.scale * tn_component(servo.torque, k),
                               {servo.share * actuator->bias[1], servo.share * actuator->bias[2]}};
    for (int k = 0; k < actuator->act_count; k++)
        forces->act_rates[actuator->act + k] = tn_device_control_of(forces, actuator, k).command;
}

static void advance(const tn_forces *forces, int index, const tn_real *rates, tn_real *next_act) {
    const tn_model *model = forces->kinematics->model;
    const tn_actuator *actuator = &model->actuators[index];
    for (int i = actuator->act; i < actuator->act + 3; i++)
        next_act[i] = tn_next_activation(model, actuator, forces->act[i], rates[i]);
    const tn_vec3 next = tn_vec3_load(next_act + actuator->act);
    tn_vec3_store(next_act + actuator->act, tn_scale(tn_unwinding(tn_norm(next)), next));
}

/* At half a turn the error changes sides. */
static tn_real margin(const tn_forces *forces, int index) {
    const tn_actuator *actuator = &forces->kinematics->model->actuators[index];
    if (index != actuator->axes[0]) return tn_splat(1);
    const tn_orientation_servo servo = tn_orientation_servo_of(forces, index);
    const tn_real turn = tn_select(servo.is_blank, 0, M_PI - tn_norm(servo.error));
    return actuator->torque_limited
               ? tn_min(tn_bound_margin(tn_norm(servo.torque), actuator->force_range[1]), turn)
               : turn;
}

const tn_device tn_orientation_device = {evaluate, advance, margin};
