#include "step/sensor.h"

#include "step/sensor_contacts.h"
#include "step/sensor_distance.h"
#include "step/sensor_energy.h"
#include "step/sensor_frames.h"
#include "step/sensor_loads.h"
#include "step/sensor_rays.h"
#include "step/sensor_subtrees.h"

tn_need tn_sensor_need(const tn_sensor *sensor) {
    switch (sensor->type) {
    case TN_SENSOR_JOINT_POS:
    case TN_SENSOR_JOINT_VEL:
    case TN_SENSOR_BALL_QUAT:
    case TN_SENSOR_BALL_ANGVEL: return TN_NEEDS_STATE;
    case TN_SENSOR_FRAME_POS:
    case TN_SENSOR_FRAME_QUAT:
    case TN_SENSOR_FRAME_X_AXIS:
    case TN_SENSOR_FRAME_Y_AXIS:
    case TN_SENSOR_FRAME_Z_AXIS:
    case TN_SENSOR_MAGNETOMETER:
    case TN_SENSOR_RANGEFINDER:
    case TN_SENSOR_CAMERA_PROJECTION:
    case TN_SENSOR_INSIDE_SITE:
    case TN_SENSOR_DISTANCE:
    case TN_SENSOR_NORMAL:
    case TN_SENSOR_FROM_TO:
    case TN_SENSOR_SUBTREE_COM: return TN_NEEDS_POSES;
    case TN_SENSOR_CONTACT: return TN_NEEDS_CONTACTS;
    case TN_SENSOR_ACCELEROMETER:
    case TN_SENSOR_FRAME_LINACC:
    case TN_SENSOR_FRAME_ANGACC:
    case TN_SENSOR_TOUCH:
    case TN_SENSOR_FORCE:
    case TN_SENSOR_TORQUE: return TN_NEEDS_SOLVE;
    default: return tn_senses_limit(sensor) ? TN_NEEDS_SOLVE : TN_NEEDS_FORCES;
    }
}

bool tn_sensor_is_mean(const tn_sensor *sensor) {
    return tn_sensor_need(sensor) == TN_NEEDS_SOLVE && !tn_senses_limit_position(sensor) &&
           !tn_senses_limit_velocity(sensor);
}

static double sense_joint(const tn_sensing *at, const tn_sensor *sensor, int component) {
    const tn_joint *joint = &at->model->joints[sensor->object.index];
    const double *q = at->state + joint->first_qpos;
    switch (sensor->type) {
    case TN_SENSOR_JOINT_POS: return *q;
    case TN_SENSOR_BALL_QUAT: return q[component] / tn_quat_norm(tn_quat_load(q));
    case TN_SENSOR_JOINT_ACTUATOR_FORCE: return at->forces->actuation[joint->first_dof];
    default: return at->state[at->model->nq + joint->first_dof + component];
    }
}

static double sense_tendon(const tn_sensing *at, const tn_sensor *sensor) {
    const tn_tendon_path *path = &at->forces->tendons[sensor->object.index];
    if (sensor->type == TN_SENSOR_TENDON_POS) return path->length;
    if (sensor->type == TN_SENSOR_TENDON_VEL) return tn_tendon_velocity(path, at->forces->qvel);
    double force = 0;
    for (int a = 0; a < at->model->actuator_count; a++)
        if (tn_drives_tendon(&at->model->actuators[a], sensor->object.index))
            force += at->forces->efforts[a].force;
    return force;
}

static double sense_actuator(const tn_sensing *at, const tn_sensor *sensor, int component) {
    const int a = tn_output_of(at->model->actuators, sensor->object.index, component);
    if (sensor->type == TN_SENSOR_ACTUATOR_POS) return at->forces->transmissions[a].length;
    return sensor->type == TN_SENSOR_ACTUATOR_VEL ? at->forces->efforts[a].velocity
                                                  : at->forces->efforts[a].force;
}

tn_vec3 tn_sense_vector(const tn_sensing *at, const tn_sensor *sensor) {
    switch (sensor->type) {
    case TN_SENSOR_FORCE: return tn_sense_support(at, sensor->object.index).linear;
    case TN_SENSOR_TORQUE: return tn_sense_support(at, sensor->object.index).angular;
    case TN_SENSOR_SUBTREE_COM:
    case TN_SENSOR_SUBTREE_LINVEL:
    case TN_SENSOR_SUBTREE_ANGMOM: return tn_sense_subtree(at, sensor);
    case TN_SENSOR_MAGNETOMETER: return at->model->magnetic;
    default: return tn_sense_frame(at, sensor);
    }
}

/* For insidesite, a body without mass lies where the mass of its subtree does. */
static tn_vec3 place_of(const tn_sensing *at, tn_object object) {
    const bool is_massless =
        object.type == TN_OBJECT_INERTIAL && object.index > 0 && at->model->bodies[object.index].mass == 0;
    return is_massless ? tn_subtree_of(at->kinematics, object.index).centre
                       : tn_sensed_frame_of(at->kinematics, object).pose.pos;
}

double tn_sense(const tn_sensing *at, const tn_sensor *sensor, int component) {
    if (tn_senses_limit(sensor)) return tn_sense_limit(at, sensor);
    if (sensor->object.type == TN_OBJECT_JOINT) return sense_joint(at, sensor, component);
    if (sensor->object.type == TN_OBJECT_TENDON) return sense_tendon(at, sensor);
    if (sensor->object.type == TN_OBJECT_ACTUATOR) return sense_actuator(at, sensor, component);
    switch (sensor->type) {
    case TN_SENSOR_TOUCH: return tn_sense_touch(at, sensor->object.index);
    case TN_SENSOR_FRAME_QUAT: {
        double quat[4];
        tn_quat_store(quat, tn_sense_orientation(at, sensor));
        return quat[component];
    }
    case TN_SENSOR_RANGEFINDER: return tn_sense_range(at, sensor, component);
    case TN_SENSOR_CAMERA_PROJECTION: return tn_sense_projection(at, sensor, component);
    case TN_SENSOR_INSIDE_SITE:
        return tn_site_holds(at, sensor->reference.index, place_of(at, sensor->object));
    case TN_SENSOR_DISTANCE:
    case TN_SENSOR_NORMAL:
    case TN_SENSOR_FROM_TO: return tn_sense_clearance(at, sensor, component);
    case TN_SENSOR_CONTACT: return tn_sense_contact(at, sensor, component);
    case TN_SENSOR_POTENTIAL_ENERGY: return tn_sense_potential_energy(at);
    case TN_SENSOR_KINETIC_ENERGY: return tn_sense_kinetic_energy(at);
    default: break;
    }
    const tn_pose axes = tn_sensed_frame_of(at->kinematics, tn_sensor_axes(sensor)).pose;
    return tn_dot(axes.rot.axis[component], tn_sense_vector(at, sensor));
}

double tn_sense_whole(const tn_sensing *at, const tn_sensor *sensor, int component) {
    double sum = tn_sense(at, sensor, component);
    for (int k = 0; k < at->chain_count && tn_sensor_is_mean(sensor); k++)
        sum += tn_chain_weight(at->chain[k].solved) * tn_sense(&at->chain[k], sensor, component);
    return sum;
}

double tn_sense_bounded(const tn_sensing *at, const tn_sensor *sensor, int component) {
    const double value = tn_sense_whole(at, sensor, component), bound = tn_sensor_bound(sensor);
    return bound > 0 ? tn_clamp(value, -bound, bound) : value;
}
