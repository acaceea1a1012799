/* Sensors, with MJCF's meanings. */
#ifndef TN_MODEL_SENSOR_H
#define TN_MODEL_SENSOR_H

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
    TN_SENSOR_TYPE_COUNT
} tn_sensor_type;

typedef enum {
    TN_OBJECT_NONE,
    TN_OBJECT_BODY,     /* The body's own frame: MJCF's "xbody", and the root of a subtree. */
    TN_OBJECT_INERTIAL, /* Its centre of mass and principal axes: MJCF's "body". */
    TN_OBJECT_GEOM,
    TN_OBJECT_SITE,
    TN_OBJECT_JOINT,
    TN_OBJECT_TENDON,
    TN_OBJECT_ACTUATOR,
} tn_object_type;

typedef struct {
    tn_object_type type;
    int index;
} tn_object;

typedef struct {
    int name;
    tn_sensor_type type;
    tn_object object;
    tn_object reference; /* The frame that a frame sensor measures in; none for the world's. */
    int size;            /* How many numbers it gives. */
    double cutoff;       /* If above 0 it bounds each of them. Always 0 for axes and quaternions. */
} tn_sensor;

#endif
