/* Actuators: a transmission, and three functions whose types are described in actuator.c:
 *
 *     d act / dt = dynamics(ctrl, act),      force = gain(length, velocity) u + bias(length, velocity)
 *
 * u is the activation, or else the control. The control, the activation and the force are each clamped to
 * their range if limited. */
#ifndef TN_MODEL_ACTUATOR_H
#define TN_MODEL_ACTUATOR_H

#include "model/common.h"
#include "model/device.h"
#include "model/history.h"

typedef enum {
    TN_DRIVE_JOINT,
    TN_DRIVE_JOINT_IN_PARENT, /* A ball's or free joint's gear is in the parent's frame. */
    TN_DRIVE_TENDON,
    TN_DRIVE_SITE,
    TN_DRIVE_CRANK, /* The target is the crank's site, and the reference site the slider's. */
    TN_DRIVE_BODY,  /* Adhesion, through the contacts of the body. */
    TN_DRIVE_COUNT
} tn_transmission;

typedef enum {
    TN_ACTIVATION_NONE,
    TN_ACTIVATION_INTEGRATOR,   /* act' = ctrl */
    TN_ACTIVATION_FILTER,       /* act' = (ctrl - act) / time_constant, by Euler's method */
    TN_ACTIVATION_FILTER_EXACT, /* The same, integrated exactly. */
    TN_ACTIVATION_MUSCLE,
    TN_ACTIVATION_DC_MOTOR,
    TN_ACTIVATION_PID,
    TN_ACTIVATION_COUNT
} tn_activation;
typedef enum {
    TN_GAIN_FIXED,
    TN_GAIN_AFFINE,
    TN_GAIN_MUSCLE,
    TN_GAIN_DC_MOTOR, /* From here on, those of devices. */
    TN_GAIN_ORIENTATION,
    TN_GAIN_PID,
    TN_GAIN_COUNT
} tn_gain_type;
typedef enum {
    TN_BIAS_NONE,
    TN_BIAS_AFFINE,
    TN_BIAS_MUSCLE,
    TN_BIAS_DC_MOTOR,
    TN_BIAS_ORIENTATION,
    TN_BIAS_COUNT
} tn_bias_type;

/* The most parameters that each function takes. A gain takes the most. */
enum { TN_GAIN_PARAMETERS = 7, TN_BIAS_PARAMETERS = 3, TN_DYNAMICS_PARAMETERS = 3 };
/* The numbers that describe a muscle, in the order of MJCF's gainprm and biasprm. */
enum {
    TN_MUSCLE_RANGE = 0, /* Two numbers. */
    TN_MUSCLE_FORCE = 2,
    TN_MUSCLE_SCALE,
    TN_MUSCLE_LMIN,
    TN_MUSCLE_LMAX,
    TN_MUSCLE_VMAX,
    TN_MUSCLE_FPMAX,
    TN_MUSCLE_FVMAX,
    TN_MUSCLE_NUMBERS
};
/* A filter is never faster than this, in seconds. */
#define TN_SHORTEST_FILTER 1e-15

/* A function's value, and its partial derivatives by its two inputs. */
typedef struct {
    tn_real value, partials[2];
} tn_actuator_term;

/* One type of gain or bias. Implicit damping and the adjoint know no more of it than this. */
typedef struct {
    const char *name; /* In MJCF. */
    int parameter_count;
    bool is_constant; /* It ignores its inputs. */
    void (*evaluate)(tn_actuator_term *term, const tn_real *parameters, tn_real x, tn_real y);
    /* Write the derivative of that whole term by x, by y, and by each parameter. */
    void (*differentiate)(tn_actuator_term *by, const tn_real *parameters, tn_real x, tn_real y);
    /* How far the inputs are from a kink of the partials; NULL if they have none. */
    tn_real (*margin)(const tn_real *parameters, tn_real x, tn_real y);
} tn_actuator_type;

/* One type of dynamics. */
typedef struct {
    const char *name;
    int parameter_count;
    tn_real (*rate)(const tn_real *parameters, tn_real command, tn_real act);
    /* Write the rate's derivative by the command, by the activation, and by each parameter. */
    void (*differentiate)(tn_real *by, const tn_real *parameters, tn_real command, tn_real act);
    /* How far the inputs are from a kink of the rate; NULL if it has none. */
    tn_real (*margin)(const tn_real *parameters, tn_real command, tn_real act);
} tn_dynamics_type;

extern const tn_dynamics_type tn_dynamics_types[TN_ACTIVATION_COUNT];
extern const tn_actuator_type tn_gain_types[TN_GAIN_COUNT], tn_bias_types[TN_BIAS_COUNT];

/* A servo's bias follows its gain, so that one parameter tunes it. */
typedef enum {
    TN_SERVO_NONE,     /* bias = given_bias */
    TN_SERVO_POSITION, /* bias = given_bias[0], -gain[0], -kv; if has_damping_ratio, kv stands for
                        * 2 damping_ratio sqrt(gain[0] m), with m the inertia felt at the reference pose. */
    TN_SERVO_VELOCITY, /* bias = given_bias[0], 0, -gain[0] */
} tn_servo;

typedef struct {
    int name;
    tn_transmission transmission;
    union {
        int target;
        int joint;
        int tendon;
        int site;
        int body;
    };
    int reference_site; /* -1 for none. */
    tn_activation activation;
    int first_ctrl, ctrl_count;
    int act, act_count; /* Its first entry in act, or -1. */
    bool act_early;     /* The force uses the next step's activation. */
    tn_gain_type gain_type;
    tn_bias_type bias_type;
    tn_servo servo;
    tn_history history; /* Of its controls. */
    /* A motor or a servo on a hinge or a slide, without an activation. Most actuators are such, and their
     * force gain[0] ctrl + bias . (1, length, velocity) needs no descriptor. */
    bool is_direct;
    bool has_damping_ratio;
    bool disabled; /* With its group: it gives no force, and its activation stands still. */
    bool ctrl_limited, force_limited, act_limited;
    bool velocity_limited, feedforward_limited; /* Of a pid. */
    unsigned own_passive; /* A bit for each number of a muscle that its bias does not share with its gain. */
    unsigned setpoints, states; /* Of a pid or a DC motor. */
    /* An orientation servo is three actuators, one for each axis. The first has the name, the controls and
     * the parameters, and the other two follow all that the user sees. */
    int axes[3];
    bool torque_limited; /* force_range[1] bounds the norm of its torque. */
    tn_real gear[6];
    tn_real ctrl_range[2], force_range[2];
    tn_real bias[TN_BIAS_PARAMETERS]; /* Derived. */
    tn_real gain[TN_GAIN_PARAMETERS]; /* Derived for a muscle. */
    union {
        tn_real dynamics[TN_DYNAMICS_PARAMETERS];
        tn_real time_constant; /* Of a filter. */
    };
    tn_real act_range[2];
    tn_real delay;
    tn_real given_bias[TN_BIAS_PARAMETERS];
    tn_real kv, damping_ratio;
    union {
        struct {
            tn_real muscle[TN_MUSCLE_NUMBERS];  /* For a muscle's gain, */
            tn_real passive[TN_MUSCLE_NUMBERS]; /* and for its bias. */
        };
        struct {
            tn_pid_gains pid;
            tn_dc_motor motor;
        };
    };
    tn_real length_range[2];
    tn_real rod_length; /* Of a slider-crank. */
    tn_rotor own;       /* It adds to that of its joint or tendon, times gear[0]^2. */
    /* derived: J M^-1 J' and |M^-1 J'| at the reference pose, if it feels inertia */
    tn_real inverse_weight, unit_acceleration;
} tn_actuator;

static inline bool tn_is_device(const tn_actuator *actuator) {
    return actuator->gain_type >= TN_GAIN_DC_MOTOR;
}
/* The actuator that gives output k of actuators[index], which has three if it is an orientation servo. */
static inline int tn_output_of(const tn_actuator *actuators, int index, int k) {
    return k == 0 ? index : actuators[index].axes[k];
}
/* Whether it may have a damping and an armature of its own. */
static inline bool tn_reflects_damping(const tn_actuator *actuator) {
    return actuator->transmission <= TN_DRIVE_TENDON && actuator->gain_type != TN_GAIN_ORIENTATION;
}
/* Where a state that the device has lies in act. */
static inline int tn_state_entry(const tn_actuator *actuator, tn_device_state state) {
    return actuator->act + tn_members_before(actuator->states, state);
}
/* The field that bounds its control k, or NULL. */
const tn_real *tn_control_range(const tn_actuator *actuator, int k);

static inline bool tn_is_muscle(const tn_actuator *actuator) {
    return actuator->gain_type == TN_GAIN_MUSCLE || actuator->bias_type == TN_BIAS_MUSCLE;
}
/* The field from which a muscle's bias takes its number k. */
static inline const tn_real *tn_passive_number(const tn_actuator *actuator, int k) {
    return actuator->own_passive >> k & 1 ? &actuator->passive[k] : &actuator->muscle[k];
}

#endif
