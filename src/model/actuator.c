/* The types of an actuator's dynamics, gain and bias. */
#include "model/actuator.h"

#include <stddef.h>

#include "model/muscle.h"

static void zero(tn_actuator_term *term, const tn_real *p, tn_real x, tn_real y) {
    (void)p, (void)x, (void)y;
    *term = (tn_actuator_term){0};
}
static void zero_derivatives(tn_actuator_term *by, const tn_real *p, tn_real x, tn_real y) {
    (void)p, (void)x, (void)y;
    by[0] = by[1] = (tn_actuator_term){0};
}

static void fixed(tn_actuator_term *term, const tn_real *p, tn_real x, tn_real y) {
    (void)x, (void)y;
    *term = (tn_actuator_term){.value = p[0]};
}
static void fixed_derivatives(tn_actuator_term *by, const tn_real *p, tn_real x, tn_real y) {
    zero_derivatives(by, p, x, y);
    by[2] = (tn_actuator_term){.value = tn_splat(1)};
}

static void affine(tn_actuator_term *term, const tn_real *p, tn_real length, tn_real velocity) {
    *term = (tn_actuator_term){p[0] + p[1] * length + p[2] * velocity, {p[1], p[2]}};
}
static void affine_derivatives(tn_actuator_term *by, const tn_real *p, tn_real length, tn_real velocity) {
    by[0] = (tn_actuator_term){.value = p[1]};
    by[1] = (tn_actuator_term){.value = p[2]};
    by[2] = (tn_actuator_term){.value = tn_splat(1)};
    by[3] = (tn_actuator_term){length, {tn_splat(1), tn_splat(0)}};
    by[4] = (tn_actuator_term){velocity, {tn_splat(0), tn_splat(1)}};
}

static tn_real integrator(const tn_real *p, tn_real command, tn_real act) {
    (void)p, (void)act;
    return command;
}
static void integrator_derivatives(tn_real *by, const tn_real *p, tn_real command, tn_real act) {
    (void)p, (void)command, (void)act;
    by[0] = tn_splat(1);
    by[1] = tn_splat(0);
}

static tn_real filter(const tn_real *p, tn_real command, tn_real act) {
    return (command - act) * (1 / tn_max(p[0], TN_SHORTEST_FILTER));
}
static void filter_derivatives(tn_real *by, const tn_real *p, tn_real command, tn_real act) {
    by[0] = 1 / tn_max(p[0], TN_SHORTEST_FILTER);
    by[1] = -by[0];
    by[2] = tn_select(p[0] > TN_SHORTEST_FILTER, -by[0] * filter(p, command, act), 0);
}

/* The types of devices have only a name here. */
const tn_dynamics_type tn_dynamics_types[TN_ACTIVATION_COUNT] = {
    [TN_ACTIVATION_NONE] = {.name = "none"},
    [TN_ACTIVATION_INTEGRATOR] = {"integrator", 0, integrator, integrator_derivatives, NULL},
    [TN_ACTIVATION_FILTER] = {"filter", 1, filter, filter_derivatives, NULL},
    [TN_ACTIVATION_FILTER_EXACT] = {"filterexact", 1, filter, filter_derivatives, NULL},
    [TN_ACTIVATION_MUSCLE] = {"muscle", 3, tn_muscle_rate, tn_muscle_rate_derivatives, tn_muscle_rate_margin},
    [TN_ACTIVATION_DC_MOTOR] = {.name = "dcmotor"},
    [TN_ACTIVATION_PID] = {.name = "pid"},
};
const tn_actuator_type tn_gain_types[TN_GAIN_COUNT] = {
    [TN_GAIN_FIXED] = {"fixed", 1, true, fixed, fixed_derivatives, NULL},
    [TN_GAIN_AFFINE] = {"affine", 3, false, affine, affine_derivatives, NULL},
    [TN_GAIN_MUSCLE] = {"muscle", TN_ACTIVE_COUNT, false, tn_muscle_gain, tn_muscle_gain_derivatives,
                        tn_muscle_gain_margin},
    [TN_GAIN_DC_MOTOR] = {.name = "dcmotor"},
    [TN_GAIN_ORIENTATION] = {.name = "so3"},
    [TN_GAIN_PID] = {.name = "pid"},
};
const tn_actuator_type tn_bias_types[TN_BIAS_COUNT] = {
    [TN_BIAS_NONE] = {"none", 0, true, zero, zero_derivatives, NULL},
    [TN_BIAS_AFFINE] = {"affine", 3, false, affine, affine_derivatives, NULL},
    [TN_BIAS_MUSCLE] = {"muscle", TN_PASSIVE_COUNT, false, tn_muscle_bias, tn_muscle_bias_derivatives,
                        tn_muscle_bias_margin},
    [TN_BIAS_DC_MOTOR] = {.name = "dcmotor"},
    [TN_BIAS_ORIENTATION] = {.name = "so3"},
};

const tn_real *tn_control_range(const tn_actuator *actuator, int k) {
    if (actuator->gain_type == TN_GAIN_PID &&
        (k > 0 || !tn_has_member(actuator->setpoints, TN_SET_POSITION))) {
        if (k < tn_members_before(actuator->setpoints, TN_SET_FORCE))
            return actuator->velocity_limited ? actuator->pid.velocity_range : NULL;
        return actuator->feedforward_limited ? actuator->pid.force_range : NULL;
    }
    return actuator->ctrl_limited ? actuator->ctrl_range : NULL;
}
