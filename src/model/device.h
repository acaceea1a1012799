/* Devices: actuators with several controls, activations or forces. They are <pid>, <dcmotor> and
 * <orientation>, and dynamics/device.h has their laws. */
#ifndef TN_MODEL_DEVICE_H
#define TN_MODEL_DEVICE_H

#include "math/lanes.h"

/* The controls that a pid or a DC motor may have, in their order in ctrl. */
typedef enum {
    TN_SET_POSITION,
    TN_SET_VELOCITY,
    TN_SET_FORCE,
    TN_SET_VOLTAGE,
    TN_SETPOINT_COUNT
} tn_setpoint;

/* And the states, in their order in act. */
typedef enum {
    TN_STATE_SLEW, /* The first setpoint, as far as it has followed its control. */
    TN_STATE_INTEGRAL,
    TN_STATE_HEAT, /* The winding's temperature above the ambient. */
    TN_STATE_BRISTLE,
    TN_STATE_CURRENT,
} tn_device_state;

/* A set of either has a bit for each member. */
static inline bool tn_has_member(unsigned set, int member) {
    return set >> member & 1U;
}
static inline int tn_members_before(unsigned set, int member) {
    return __builtin_popcount(set & ((1U << member) - 1));
}

/* A controller's other gains are those of a position servo. In both of these structs, a bound of 0 is none.
 */
typedef struct {
    tn_real ki, most_integral, slew_rate;
    tn_real velocity_range[2], force_range[2]; /* Of a pid's setpoints; two zeros for none. */
} tn_pid_gains;

typedef struct {
    tn_real resistance, constant;
    tn_real electrical_time; /* Inductance over resistance. */
    tn_real most_current_rate, most_voltage;
    struct {
        tn_real resistance, capacitance;
        tn_real coefficient,
            reference; /* The winding's resistance is as given at the reference temperature. */
        tn_real ambient;
    } thermal;
    struct {
        tn_real amplitude, poles, phase;
    } cogging;
    struct {
        tn_real stiffness, damping, coulomb, stiction, stribeck;
    } lugre;
} tn_dc_motor;

#endif
