/* Sensors, with MJCF's meanings. */
#ifndef TN_MODEL_SENSOR_H
#define TN_MODEL_SENSOR_H

#include "model/history.h"

typedef enum {
    TN_SENSOR_UNSUPPORTED, /* It has no signals. */
    TN_SENSOR_TOUCH,
    TN_SENSOR_ACCELEROMETER,
    TN_SENSOR_VELOCIMETER,
    TN_SENSOR_GYRO,
    TN_SENSOR_FORCE,
    TN_SENSOR_TORQUE,
    TN_SENSOR_JOINT_POS,
    TN_SENSOR_JOINT_VEL,
    TN_SENSOR_JOINT_ACTUATOR_FORCE,
    TN_SENSOR_JOINT_LIMIT_POS,
    TN_SENSOR_JOINT_LIMIT_VEL,
    TN_SENSOR_JOINT_LIMIT_FORCE,
    TN_SENSOR_BALL_QUAT,
    TN_SENSOR_BALL_ANGVEL,
    TN_SENSOR_TENDON_POS,
    TN_SENSOR_TENDON_VEL,
    TN_SENSOR_TENDON_ACTUATOR_FORCE,
    TN_SENSOR_TENDON_LIMIT_POS,
    TN_SENSOR_TENDON_LIMIT_VEL,
    TN_SENSOR_TENDON_LIMIT_FORCE,
    TN_SENSOR_ACTUATOR_POS,
    TN_SENSOR_ACTUATOR_VEL,
    TN_SENSOR_ACTUATOR_FORCE,
    TN_SENSOR_FRAME_POS,
    TN_SENSOR_FRAME_QUAT,
    TN_SENSOR_FRAME_X_AXIS,
    TN_SENSOR_FRAME_Y_AXIS,
    TN_SENSOR_FRAME_Z_AXIS,
    TN_SENSOR_FRAME_LINVEL,
    TN_SENSOR_FRAME_ANGVEL,
    TN_SENSOR_FRAME_LINACC,
    TN_SENSOR_FRAME_ANGACC,
    TN_SENSOR_SUBTREE_COM,
    TN_SENSOR_SUBTREE_LINVEL,
    TN_SENSOR_SUBTREE_ANGMOM,
    TN_SENSOR_MAGNETOMETER,
    TN_SENSOR_RANGEFINDER,
    TN_SENSOR_CAMERA_PROJECTION,
    TN_SENSOR_INSIDE_SITE,
    TN_SENSOR_DISTANCE,
    TN_SENSOR_NORMAL,
    TN_SENSOR_FROM_TO,
    TN_SENSOR_CONTACT,
    TN_SENSOR_POTENTIAL_ENERGY,
    TN_SENSOR_KINETIC_ENERGY,
    TN_SENSOR_TYPE_COUNT
} tn_sensor_type;

typedef enum {
    TN_OBJECT_NONE,
    TN_OBJECT_BODY,     /* The body's own frame: MJCF's "xbody", and the root of a subtree. */
    TN_OBJECT_INERTIAL, /* Its centre of mass and principal axes: MJCF's "body", and its geoms. */
    TN_OBJECT_GEOM,
    TN_OBJECT_SITE,
    TN_OBJECT_CAMERA,
    TN_OBJECT_JOINT,
    TN_OBJECT_TENDON,
    TN_OBJECT_ACTUATOR,
} tn_object_type;

typedef struct {
    tn_object_type type;
    int index;
} tn_object;

/* What a rangefinder can give for each ray, and a contact sensor for each slot, with their words in MJCF. */
enum { TN_RAY_DISTANCE, TN_RAY_DIRECTION, TN_RAY_ORIGIN, TN_RAY_POINT, TN_RAY_NORMAL, TN_RAY_DEPTH };
#define TN_RAY_FIELDS "dist dir origin point normal depth"
enum {
    TN_CONTACT_FOUND,
    TN_CONTACT_FORCE,
    TN_CONTACT_TORQUE,
    TN_CONTACT_DISTANCE,
    TN_CONTACT_POS,
    TN_CONTACT_NORMAL,
    TN_CONTACT_TANGENT,
    TN_CONTACT_LINVEL,
    TN_CONTACT_ANGVEL,
};
#define TN_CONTACT_FIELDS "found force torque dist pos normal tangent linvel angvel"

typedef enum {
    TN_REDUCE_NONE,
    TN_REDUCE_MIN_DISTANCE,
    TN_REDUCE_MAX_FORCE,
    TN_REDUCE_NET_FORCE
} tn_reduction;

typedef struct {
    int name;
    tn_sensor_type type;
    tn_object object;
    tn_object reference; /* A second object, such as the frame to measure in; none for the world's. */
    int size;            /* How many numbers it gives. */
    int first_signal;
    unsigned fields; /* Of a rangefinder or a contact sensor: a bit for each that it gives. */
    tn_reduction reduction;
    tn_history history;
    double cutoff; /* Always 0 for axes, quaternions and contacts. */
    double delay;
    double period, phase; /* MJCF's interval. */
} tn_sensor;

/* If above 0, this bounds each number. The cutoff of a normal or a fromto only bounds the search. */
static inline double tn_sensor_bound(const tn_sensor *sensor) {
    return sensor->type == TN_SENSOR_NORMAL || sensor->type == TN_SENSOR_FROM_TO ? 0 : sensor->cutoff;
}

/* Where one number of a sensor with fields lies. A rangefinder has a slot for each ray. */
typedef struct {
    int slot, field, axis;
} tn_datum;

int tn_slot_width(const tn_sensor *sensor);
tn_datum tn_datum_of(const tn_sensor *sensor, int component);

#endif
