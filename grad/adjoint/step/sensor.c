#include "adjoint/step/sensor.h"

#include "adjoint/step/sensor_contacts.h"
#include "adjoint/step/sensor_distance.h"
#include "adjoint/step/sensor_energy.h"
#include "adjoint/step/sensor_loads.h"
#include "adjoint/step/sensor_rays.h"
#include "model/state.h"

/* A turn d about the body's axes changes a quaternion by q (0, d / 2). */
void tn_qpos_entry_vjp(const tn_sensing_bar *bar, tn_bar value_bar, int index) {
    const tn_joint *joint = tn_joint_of_qpos(bar->at->model, index);
    const int scalars = tn_joint_scalar_count(joint->type), offset = index - joint->first_qpos;
    if (offset < scalars) {
        bar->state[joint->first_dof + offset] += value_bar;
        return;
    }
    double picked[4] = {0};
    picked[offset - scalars] = 0.5;
    const tn_quat q = tn_quat_load(bar->at->state + joint->first_qpos + scalars);
    tn_bar_accumulate_array(
        bar->state + joint->first_dof + scalars,
        tn_bar_along(value_bar, tn_quat_product(tn_quat_conjugate(q), tn_quat_load(picked)).v));
}

static void joint_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor, int component) {
    const tn_joint *joint = &bar->at->model->joints[sensor->object.index];
    switch (sensor->type) {
    case TN_SENSOR_JOINT_POS: bar->state[joint->first_dof] += value_bar; break;
    case TN_SENSOR_BALL_QUAT:
        tn_qpos_entry_vjp(bar, value_bar / tn_quat_norm(tn_quat_load(bar->at->state + joint->first_qpos)),
                          joint->first_qpos + component);
        break;
    case TN_SENSOR_JOINT_ACTUATOR_FORCE: bar->forces->actuation[joint->first_dof] += value_bar; break;
    default: bar->state[bar->at->model->nv + joint->first_dof + component] += value_bar;
    }
}

static void tendon_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor) {
    const int t = sensor->object.index;
    const tn_forces *forces = bar->at->forces;
    if (sensor->type == TN_SENSOR_TENDON_POS) bar->forces->tendons[t].length += value_bar;
    if (sensor->type == TN_SENSOR_TENDON_VEL)
        tn_tendon_velocity_vjp(&bar->forces->tendons[t], bar->forces->qvel, value_bar, &forces->tendons[t],
                               forces->qvel);
    for (int a = 0; sensor->type == TN_SENSOR_TENDON_ACTUATOR_FORCE && a < bar->at->model->actuator_count;
         a++)
        if (tn_drives_tendon(&bar->at->model->actuators[a], t)) bar->forces->efforts[a].force += value_bar;
}

static void actuator_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor,
                         int component) {
    const int a = tn_output_of(bar->at->model->actuators, sensor->object.index, component);
    if (sensor->type == TN_SENSOR_ACTUATOR_POS) bar->forces->transmissions[a].length += value_bar;
    if (sensor->type == TN_SENSOR_ACTUATOR_VEL) bar->forces->efforts[a].velocity += value_bar;
    if (sensor->type == TN_SENSOR_ACTUATOR_FORCE) bar->forces->efforts[a].force += value_bar;
}

/* value = axis . vector */
static void component_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor,
                          int component) {
    const tn_object axes = tn_sensor_axes(sensor);
    const tn_vec3 axis = tn_sensed_frame_of(bar->at->kinematics, axes).pose.rot.axis[component];
    tn_fixed_direction_vjp(tn_sensed_pose_bar(bar, axes),
                           tn_bar_along(value_bar, tn_sense_vector(bar->at, sensor)), axis);
    const tn_vec3_bar vector_bar = tn_bar_along(value_bar, axis);
    switch (sensor->type) {
    case TN_SENSOR_FORCE:
        tn_sense_support_vjp(bar, &(tn_spatial_bar){.linear = vector_bar}, sensor->object.index);
        break;
    case TN_SENSOR_TORQUE:
        tn_sense_support_vjp(bar, &(tn_spatial_bar){.angular = vector_bar}, sensor->object.index);
        break;
    case TN_SENSOR_SUBTREE_COM:
    case TN_SENSOR_SUBTREE_LINVEL:
    case TN_SENSOR_SUBTREE_ANGMOM: tn_sense_subtree_vjp(bar, vector_bar, sensor); break;
    case TN_SENSOR_MAGNETOMETER:
        tn_field_accumulate(bar->model_bar, &bar->at->model->magnetic, vector_bar);
        break;
    default: tn_sense_frame_vjp(bar, vector_bar, sensor);
    }
}

static void spatial_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor, int component) {
    switch (sensor->type) {
    case TN_SENSOR_TOUCH: tn_sense_touch_vjp(bar, value_bar, sensor->object.index); break;
    case TN_SENSOR_FRAME_QUAT: tn_sense_orientation_vjp(bar, value_bar, sensor, component); break;
    case TN_SENSOR_RANGEFINDER: tn_sense_range_vjp(bar, value_bar, sensor, component); break;
    case TN_SENSOR_CAMERA_PROJECTION: tn_sense_projection_vjp(bar, value_bar, sensor, component); break;
    case TN_SENSOR_INSIDE_SITE: break;
    case TN_SENSOR_DISTANCE:
    case TN_SENSOR_NORMAL:
    case TN_SENSOR_FROM_TO: tn_sense_clearance_vjp(bar, value_bar, sensor, component); break;
    case TN_SENSOR_CONTACT: tn_sense_contact_vjp(bar, value_bar, sensor, component); break;
    case TN_SENSOR_POTENTIAL_ENERGY: tn_sense_potential_energy_vjp(bar, value_bar); break;
    case TN_SENSOR_KINETIC_ENERGY: tn_sense_kinetic_energy_vjp(bar, value_bar); break;
    default: component_vjp(bar, value_bar, sensor, component);
    }
}

void tn_sense_vjp(const tn_sensing_bar *bar, tn_bar value_bar, const tn_sensor *sensor, int component) {
    if (tn_senses_limit(sensor))
        tn_sense_limit_vjp(bar, value_bar, sensor);
    else if (sensor->object.type == TN_OBJECT_JOINT)
        joint_vjp(bar, value_bar, sensor, component);
    else if (sensor->object.type == TN_OBJECT_TENDON)
        tendon_vjp(bar, value_bar, sensor);
    else if (sensor->object.type == TN_OBJECT_ACTUATOR)
        actuator_vjp(bar, value_bar, sensor, component);
    else
        spatial_vjp(bar, value_bar, sensor, component);
}
