#include "io/mjcf/devices.h"

/* The entries of a DC motor's dynprm, gainprm and biasprm. */
enum {
    DYN_TIME,
    DYN_RATE,
    DYN_THERMAL_R,
    DYN_THERMAL_C,
    DYN_AMBIENT,
    DYN_STIFFNESS,
    DYN_DAMPING,
    DYN_SLEW,
    DYN_IMAX
};
enum { GAIN_R, GAIN_K, GAIN_TEMPCOEF, GAIN_REFTEMP, GAIN_KP, GAIN_KI, GAIN_KD, GAIN_VMAX };
enum { BIAS_AMPLITUDE, BIAS_POLES, BIAS_PHASE, BIAS_COULOMB, BIAS_STATIC, BIAS_STRIBECK };

static double given_or(double shorthand, double otherwise) {
    return isnan(shorthand) ? otherwise : shorthand;
}

/* From the voltage and the speed without a load, at which the motor's torque just overcomes its own damping.
 */
static double nominal_emf_constant(const double nominal[3], double resistance, double damping) {
    const double voltage = nominal[0], stall = nominal[1], speed = nominal[2], ideal = voltage / speed;
    double constant = ideal;
    if (damping > 0 && resistance > 0)
        constant = ideal / 2 + sqrt(ideal * ideal / 4 - resistance * damping);
    else if (damping > 0 && stall > 0)
        constant = ideal * (1 - damping * speed / stall);
    return constant > 0 ? constant : ideal;
}

static const char *expand_winding(tn_mjcf_force_law *law, const double *sheet, double damping) {
    const double *nominal = sheet + TN_SHEET_NOMINAL, *inductance = sheet + TN_SHEET_INDUCTANCE,
                 torque = given_or(sheet[TN_SHEET_CONSTANTS], law->gain[GAIN_K]);
    double resistance = given_or(sheet[TN_SHEET_RESISTANCE], law->gain[GAIN_R]),
           emf = given_or(sheet[TN_SHEET_CONSTANTS + 1], 0);
    if (torque < 0 || emf < 0) return "motorconst cannot be negative";
    if (emf == 0 && nominal[0] > 0 && nominal[2] > 0)
        emf = nominal_emf_constant(nominal, resistance, damping);
    law->gain[GAIN_K] = torque > 0 && emf > 0 ? sqrt(torque * emf) : torque + emf;
    if (resistance == 0 && nominal[0] > 0 && nominal[1] > 0)
        resistance = law->gain[GAIN_K] * nominal[0] / nominal[1];
    if (!(resistance > 0))
        return "needs a resistance above 0, or a nominal voltage and stall torque that give one";
    law->gain[GAIN_R] = resistance;
    if (inductance[0] < 0 || inductance[1] < 0) return "inductance cannot be negative";
    law->dynamics[DYN_TIME] =
        inductance[0] > 0 ? inductance[0] / resistance
                          : given_or(inductance[1], isnan(inductance[0]) ? law->dynamics[DYN_TIME] : 0);
    return NULL;
}

/* Any two of the resistance, the capacitance and their product. */
static const char *expand_thermal(tn_mjcf_force_law *law, const double *thermal) {
    double resistance = given_or(thermal[0], law->dynamics[DYN_THERMAL_R]),
           capacitance = given_or(thermal[1], law->dynamics[DYN_THERMAL_C]);
    const bool heats = resistance > 0 || capacitance > 0 || thermal[2] > 0;
    if (thermal[2] > 0 && resistance > 0)
        capacitance = thermal[2] / resistance;
    else if (thermal[2] > 0 && capacitance > 0)
        resistance = thermal[2] / capacitance;
    if (heats && !(resistance > 0 && capacitance > 0))
        return "thermal needs two of its resistance, capacitance and time constant above 0";
    law->dynamics[DYN_THERMAL_R] = heats ? resistance : 0;
    law->dynamics[DYN_THERMAL_C] = heats ? capacitance : 0;
    double *const rest[] = {&law->gain[GAIN_TEMPCOEF], &law->gain[GAIN_REFTEMP], &law->dynamics[DYN_AMBIENT]};
    for (int k = 0; k < 3; k++) *rest[k] = heats ? given_or(thermal[3 + k], *rest[k]) : 0;
    return NULL;
}

static void expand_saturation(tn_mjcf_actuator *record, const double *saturation) {
    if (isnan(saturation[0])) return;
    const double torque = saturation[0] > 0   ? saturation[0]
                          : saturation[1] > 0 ? saturation[1] * record->law.gain[GAIN_K]
                                              : 0;
    record->draft.actuator.force_range[0] = 0 - torque;
    record->draft.actuator.force_range[1] = torque;
    record->force_limited = torque > 0 ? TN_YES : TN_AUTO;
    record->law.dynamics[DYN_RATE] = tn_max(given_or(saturation[2], record->law.dynamics[DYN_RATE]), 0);
}

const char *tn_mjcf_expand_dc_motor(const xmlNode *node, tn_mjcf_actuator *record) {
    (void)node;
    tn_mjcf_force_law *law = &record->law;
    double *dyn = law->dynamics, *gain = law->gain, *bias = law->bias;
    /* cogging, lugre and controller, in turn. */
    double *const direct[] = {&bias[BIAS_AMPLITUDE], &bias[BIAS_POLES],    &bias[BIAS_PHASE],
                              &dyn[DYN_STIFFNESS],   &dyn[DYN_DAMPING],    &bias[BIAS_COULOMB],
                              &bias[BIAS_STATIC],    &bias[BIAS_STRIBECK], &gain[GAIN_KP],
                              &gain[GAIN_KI],        &gain[GAIN_KD],       &dyn[DYN_SLEW],
                              &dyn[DYN_IMAX],        &gain[GAIN_VMAX]};
    for (int k = 0; k < TN_COUNT_OF(direct); k++)
        *direct[k] = given_or(record->shorthand[TN_SHEET_COGGING + k], *direct[k]);
    const char *flaw = expand_winding(law, record->shorthand, record->draft.actuator.own.damping[0]);
    if (flaw) return flaw;
    expand_saturation(record, record->shorthand + TN_SHEET_SATURATION);
    return expand_thermal(law, record->shorthand + TN_SHEET_THERMAL);
}

/* A number of the law, and the field of the actuator that holds it. */
typedef struct {
    size_t entry, field;
} placement;

#define PLACE(entry, field)                                                                                  \
    { offsetof(tn_mjcf_force_law, entry), offsetof(tn_actuator, field) }
static const placement PID_PLACES[] = {PLACE(gain[0], pid.ki), PLACE(dynamics[0], pid.most_integral),
                                       PLACE(dynamics[1], pid.slew_rate), PLACE(bias[0], given_bias)};
static const placement ORIENTATION_PLACES[] = {PLACE(gain[0], gain), PLACE(bias[0], given_bias)};
static const placement MOTOR_PLACES[] = {
    PLACE(dynamics[DYN_TIME], motor.electrical_time),
    PLACE(dynamics[DYN_RATE], motor.most_current_rate),
    PLACE(dynamics[DYN_THERMAL_R], motor.thermal.resistance),
    PLACE(dynamics[DYN_THERMAL_C], motor.thermal.capacitance),
    PLACE(dynamics[DYN_AMBIENT], motor.thermal.ambient),
    PLACE(dynamics[DYN_STIFFNESS], motor.lugre.stiffness),
    PLACE(dynamics[DYN_DAMPING], motor.lugre.damping),
    PLACE(dynamics[DYN_SLEW], pid.slew_rate),
    PLACE(dynamics[DYN_IMAX], pid.most_integral),
    PLACE(gain[GAIN_R], motor.resistance),
    PLACE(gain[GAIN_K], motor.constant),
    PLACE(gain[GAIN_TEMPCOEF], motor.thermal.coefficient),
    PLACE(gain[GAIN_REFTEMP], motor.thermal.reference),
    PLACE(gain[GAIN_KP], gain),
    PLACE(gain[GAIN_KI], pid.ki),
    PLACE(gain[GAIN_KD], kv),
    PLACE(gain[GAIN_VMAX], motor.most_voltage),
    PLACE(bias[BIAS_AMPLITUDE], motor.cogging.amplitude),
    PLACE(bias[BIAS_POLES], motor.cogging.poles),
    PLACE(bias[BIAS_PHASE], motor.cogging.phase),
    PLACE(bias[BIAS_COULOMB], motor.lugre.coulomb),
    PLACE(bias[BIAS_STATIC], motor.lugre.stiction),
    PLACE(bias[BIAS_STRIBECK], motor.lugre.stribeck),
};

static const placement *places_of(tn_gain_type type, int *count) {
    switch (type) {
    case TN_GAIN_PID: *count = TN_COUNT_OF(PID_PLACES); return PID_PLACES;
    case TN_GAIN_DC_MOTOR: *count = TN_COUNT_OF(MOTOR_PLACES); return MOTOR_PLACES;
    default: *count = TN_COUNT_OF(ORIENTATION_PLACES); return ORIENTATION_PLACES;
    }
}

tn_mjcf_force_law tn_mjcf_law_of_device(const tn_actuator *actuator) {
    tn_mjcf_force_law law = {0};
    int count;
    const placement *places = places_of(actuator->gain_type, &count);
    for (int k = 0; k < count; k++)
        memcpy((char *)&law + places[k].entry, (const char *)actuator + places[k].field, sizeof(double));
    if (actuator->gain_type == TN_GAIN_DC_MOTOR) return law;
    law.bias[1] = -actuator->gain[0];
    law.bias[2] = actuator->has_damping_ratio ? actuator->damping_ratio : -actuator->kv;
    return law;
}

static const char *const SETPOINT_WORDS[TN_SETPOINT_COUNT] = {"pos", "vel", "ff", "voltage"};

const char *tn_mjcf_input_of(char *text, const tn_actuator *actuator) {
    char *end = text;
    for (int kind = 0; kind < TN_SETPOINT_COUNT; kind++)
        if (tn_has_member(actuator->setpoints, kind)) end = stpcpy(stpcpy(end, " "), SETPOINT_WORDS[kind]);
    return end == text ? "none" : text + 1;
}

/* False unless `input` lists some of the first `kinds` setpoints, in their order. */
static bool take_setpoints(tn_actuator *actuator, const char *input, int kinds) {
    for (int kind = 0; kind < kinds; kind++)
        if (tn_word_position(input, SETPOINT_WORDS[kind]) == actuator->ctrl_count) {
            actuator->setpoints |= 1U << kind;
            actuator->ctrl_count++;
        }
    return actuator->ctrl_count == tn_word_count(input);
}

static void add_state(tn_actuator *actuator, tn_device_state state, double parameter) {
    if (parameter <= 0) return;
    actuator->states |= 1U << state;
    actuator->act_count++;
}

static const char *take_controller(tn_actuator *actuator) {
    add_state(actuator, TN_STATE_SLEW, actuator->pid.slew_rate);
    add_state(actuator, TN_STATE_INTEGRAL, actuator->pid.ki);
    if (actuator->pid.ki < 0) return "ki cannot be negative";
    return actuator->pid.ki > 0 && !tn_has_member(actuator->setpoints, TN_SET_POSITION)
               ? "needs the input pos for its ki"
               : NULL;
}

static const char *take_pid(tn_mjcf_actuator *record, const char *input) {
    tn_actuator *actuator = &record->draft.actuator;
    if (actuator->bias_type != TN_BIAS_AFFINE) return "with gaintype pid needs biastype affine";
    if (actuator->activation == TN_ACTIVATION_NONE && actuator->pid.ki == 0)
        actuator->pid.slew_rate = 0;
    else if (actuator->activation != TN_ACTIVATION_PID)
        return "with gaintype pid needs dyntype pid, or dyntype none and a gainprm of 0";
    if (!take_setpoints(actuator, input ? input : "pos vel", TN_SET_VOLTAGE))
        return "input must list some of pos, vel and ff, in that order";
    actuator->gain[0] = 0 - record->law.bias[1];
    memcpy(actuator->pid.velocity_range, record->velocity_range, sizeof record->velocity_range);
    memcpy(actuator->pid.force_range, record->feedforward_range, sizeof record->feedforward_range);
    actuator->velocity_limited = tn_has_member(actuator->setpoints, TN_SET_VELOCITY) &&
                                 record->velocity_range[0] < record->velocity_range[1];
    actuator->feedforward_limited = tn_has_member(actuator->setpoints, TN_SET_FORCE) &&
                                    record->feedforward_range[0] < record->feedforward_range[1];
    if (!tn_has_member(actuator->setpoints, TN_SET_POSITION)) {
        record->ctrl_limited = TN_NO;
        if (actuator->pid.slew_rate > 0) return "needs the input pos for its slewmax";
    }
    return take_controller(actuator);
}

static const char *take_dc_motor(tn_mjcf_actuator *record, const char *input) {
    tn_actuator *actuator = &record->draft.actuator;
    if (actuator->bias_type != TN_BIAS_DC_MOTOR || actuator->activation != TN_ACTIVATION_DC_MOTOR)
        return "with gaintype dcmotor is not supported unless dyntype and biastype are dcmotor too";
    if (!actuator->act_early) return "with dyntype dcmotor needs actearly";
    if (input && tn_word_count(input) == 1 && tn_word_position(input, "none") == 0)
        record->ctrl_limited = TN_NO;
    else if (!take_setpoints(actuator, input ? input : "voltage", TN_SETPOINT_COUNT))
        return "input must be none, or list some of pos, vel, ff and voltage, in that order";
    record->act_limited = TN_NO;
    if (tn_members_before(actuator->setpoints, TN_SET_VOLTAGE) == 0) {
        actuator->servo = TN_SERVO_NONE;
        if (actuator->gain[0] != 0 || actuator->kv != 0 || actuator->pid.slew_rate > 0)
            return "has a controller, which needs one of the inputs pos, vel and ff";
    }
    const char *flaw = take_controller(actuator);
    add_state(actuator, TN_STATE_HEAT, actuator->motor.thermal.resistance);
    add_state(actuator, TN_STATE_BRISTLE, actuator->motor.lugre.stiffness);
    add_state(actuator, TN_STATE_CURRENT, actuator->motor.electrical_time);
    return flaw;
}

static const char *take_orientation(tn_mjcf_actuator *record, const char *input) {
    tn_actuator *actuator = &record->draft.actuator;
    const int chart = input ? tn_word_position("expmap quat", input) : 0;
    if (actuator->bias_type != TN_BIAS_ORIENTATION) return "with gaintype so3 needs biastype so3";
    if (record->law.gain[0] != -record->law.bias[1])
        return "with gaintype so3 needs minus its gainprm as the second biasprm";
    if (chart < 0) return "input must be expmap or quat";
    if (actuator->activation > (chart == 0 ? TN_ACTIVATION_INTEGRATOR : TN_ACTIVATION_NONE))
        return "with gaintype so3 needs dyntype none, or integrator and the input expmap";
    actuator->ctrl_count = 3 + chart;
    actuator->act_count = actuator->activation == TN_ACTIVATION_INTEGRATOR ? 3 : 0;
    return NULL;
}

const char *tn_mjcf_take_device(tn_mjcf_actuator *record) {
    tn_actuator *actuator = &record->draft.actuator;
    const tn_mjcf_force_law *law = &record->law;
    const char *input = law->input && tn_word_count(law->input) > 0 ? law->input : NULL;
    int count;
    const placement *places = places_of(law->gain_type, &count);
    for (int k = 0; k < count; k++)
        memcpy((char *)actuator + places[k].field, (const char *)law + places[k].entry, sizeof(double));
    actuator->servo = TN_SERVO_POSITION;
    if (law->gain_type == TN_GAIN_DC_MOTOR) return take_dc_motor(record, input);
    actuator->has_damping_ratio = law->bias[2] > 0;
    *(actuator->has_damping_ratio ? &actuator->damping_ratio : &actuator->kv) = fabs(law->bias[2]);
    return law->gain_type == TN_GAIN_PID ? take_pid(record, input) : take_orientation(record, input);
}
