#include "model/fields.h"

#include "model/orientation.h"
#include "shapes/terrain.h"

/* Define the `applies` of a field, as a test of `it`, element `index` of an array, and the component k. */
#define CONDITION(name, array, test)                                                                         \
    static bool name(const tn_model *model, int index, int k) {                                              \
        const __typeof__(*model->array) *it = &model->array[index];                                          \
        (void)it, (void)k;                                                                                   \
        return test;                                                                                         \
    }

static bool overrides(const tn_model *model, int index, int k) {
    (void)index, (void)k;
    return model->enabled.override;
}

CONDITION(is_not_world, bodies, index > 0)
/* A body with joints and without children has nothing else to give its joints inertia. */
CONDITION(needs_mass, bodies,
          it->joint_count > 0 && (index + 1 == model->body_count || it[1].parent != index))
CONDITION(may_be_massless, bodies, index > 0 && !needs_mass(model, index, k))

CONDITION(has_pivot, joints, it->type == TN_JOINT_HINGE || it->type == TN_JOINT_BALL)
CONDITION(has_axis, joints, !tn_joint_has_quaternion(it->type))
CONDITION(joint_has_polynomials, joints, it->has_polynomials)
CONDITION(joint_is_limited, joints, it->limit.limited)
CONDITION(joint_has_stop, joints, it->limit.limited && (it->type != TN_JOINT_BALL || k == 1))
CONDITION(joint_bounds_force, joints, it->actuator_force_limited)

CONDITION(is_physical, geoms, !tn_geom_is_inert(it))
CONDITION(has_fluid_shape, geoms, it->has_fluid_shape)
CONDITION(surface_moves, geoms, it->has_surface_velocity)
CONDITION(shape_uses, geoms, k < tn_shape_size_count(it->type))

CONDITION(is_fixed, tendons, !it->spatial)
CONDITION(wraps_nothing, tendons, !it->wraps)
CONDITION(tendon_has_polynomials, tendons, it->has_polynomials)
CONDITION(tendon_is_limited, tendons, it->limit.limited)
CONDITION(has_spring_length, tendons, it->has_spring_length)
CONDITION(tendon_bounds_force, tendons, it->actuator_force_limited)

CONDITION(has_anchor, equalities, tn_equality_joins_frames(it) && it->sites[0] < 0)
CONDITION(has_relative_pose, equalities, it->has_relative_pose)
CONDITION(is_weld, equalities, it->type == TN_EQUALITY_WELD)
CONDITION(polynomial_uses, equalities, !tn_equality_joins_frames(it) && (k == 0 || it->objects[1] >= 0))

CONDITION(has_friction_solref, pairs, it->has_friction_solref)

static int gear_count(const tn_model *model, const tn_actuator *actuator) {
    if (actuator->gain_type == TN_GAIN_ORIENTATION) return 0;
    switch (actuator->transmission) {
    case TN_DRIVE_BODY: return 0;
    case TN_DRIVE_TENDON:
    case TN_DRIVE_CRANK: return 1;
    case TN_DRIVE_SITE: return 6;
    default: return tn_joint_dof_count(model->joints[actuator->joint].type);
    }
}

static bool is_controlled_motor(const tn_actuator *actuator) {
    return actuator->gain_type == TN_GAIN_DC_MOTOR && actuator->servo == TN_SERVO_POSITION;
}

CONDITION(has_gear, actuators, gear_count(model, it) > 0)
CONDITION(has_further_gear, actuators, k > 0 && k < gear_count(model, it))
CONDITION(has_own_damping, actuators, it->own.damping[0] != 0)
CONDITION(has_own_polynomial, actuators, it->own.damping[1] != 0 || it->own.damping[2] != 0)
CONDITION(has_own_armature, actuators, it->own.armature != 0)
CONDITION(is_crank, actuators, it->transmission == TN_DRIVE_CRANK)
CONDITION(slews, actuators, tn_has_member(it->states, TN_STATE_SLEW))
CONDITION(integrates_error, actuators, tn_has_member(it->states, TN_STATE_INTEGRAL))
CONDITION(bounds_integral, actuators, integrates_error(model, index, k) && it->pid.most_integral > 0)
CONDITION(bounds_velocity, actuators, it->velocity_limited)
CONDITION(bounds_feedforward, actuators, it->feedforward_limited)
CONDITION(is_dc_motor, actuators, it->gain_type == TN_GAIN_DC_MOTOR)
CONDITION(is_driven_motor, actuators, it->gain_type == TN_GAIN_DC_MOTOR && it->ctrl_count > 0)
CONDITION(is_idle_motor, actuators, it->gain_type == TN_GAIN_DC_MOTOR && it->ctrl_count == 0)
CONDITION(bounds_voltage, actuators, is_controlled_motor(it) && it->motor.most_voltage > 0)
CONDITION(has_current, actuators, tn_has_member(it->states, TN_STATE_CURRENT))
CONDITION(bounds_current_rate, actuators, has_current(model, index, k) && it->motor.most_current_rate > 0)
CONDITION(heats, actuators, tn_has_member(it->states, TN_STATE_HEAT))
CONDITION(has_bristle, actuators, tn_has_member(it->states, TN_STATE_BRISTLE))
CONDITION(gain_uses, actuators,
          it->gain_type <= TN_GAIN_AFFINE && k < tn_gain_types[it->gain_type].parameter_count &&
              (k > 0 || it->servo == TN_SERVO_NONE))
CONDITION(has_own_bias, actuators, it->servo == TN_SERVO_NONE && it->bias_type == TN_BIAS_AFFINE)
CONDITION(is_muscle, actuators, tn_is_muscle(it))
CONDITION(has_peak_force, actuators, tn_is_muscle(it) && it->muscle[TN_MUSCLE_FORCE] >= 0)
CONDITION(has_scale, actuators,
          tn_is_muscle(it) &&
              (it->muscle[TN_MUSCLE_FORCE] < 0 || *tn_passive_number(it, TN_MUSCLE_FORCE) < 0))
CONDITION(is_active_muscle, actuators, it->gain_type == TN_GAIN_MUSCLE)
CONDITION(is_passive_muscle, actuators, it->bias_type == TN_BIAS_MUSCLE)
CONDITION(has_own_passive, actuators, it->own_passive >> k & 1)
CONDITION(is_excited, actuators, it->activation == TN_ACTIVATION_MUSCLE)
CONDITION(is_position_servo, actuators, it->servo == TN_SERVO_POSITION)
CONDITION(is_velocity_servo, actuators, it->servo == TN_SERVO_VELOCITY)
CONDITION(has_kv, actuators, it->servo == TN_SERVO_POSITION && !it->has_damping_ratio)
CONDITION(has_damping_ratio, actuators, it->has_damping_ratio)
CONDITION(is_filter, actuators,
          it->activation == TN_ACTIVATION_FILTER || it->activation == TN_ACTIVATION_FILTER_EXACT)
CONDITION(keeps_controls, actuators, it->history.samples > 0)
CONDITION(bounds_ctrl, actuators, it->ctrl_limited)
CONDITION(bounds_force, actuators, it->force_limited || (it->torque_limited && k == 1))
CONDITION(bounds_act, actuators, it->act_limited)

CONDITION(keeps_readings, sensors, it->history.samples > 0)

static bool has_magnetometer(const tn_model *model, int index, int k) {
    (void)index, (void)k;
    for (int s = 0; s < model->sensor_count; s++)
        if (model->sensors[s].type == TN_SENSOR_MAGNETOMETER) return true;
    return false;
}

const tn_field tn_fields[] = {
    {"option.timestep", TN_IN_OPTIONS(timestep), 1, TN_POSITIVE, NULL},
    {"option.gravity", TN_IN_OPTIONS(gravity), 3, TN_ANY_REAL, NULL},
    {"option.impratio", TN_IN_OPTIONS(impratio), 1, TN_POSITIVE, NULL},
    {"option.density", TN_IN_OPTIONS(density), 1, TN_NOT_NEGATIVE, NULL},
    {"option.viscosity", TN_IN_OPTIONS(viscosity), 1, TN_NOT_NEGATIVE, NULL},
    {"option.wind", TN_IN_OPTIONS(wind), 3, TN_ANY_REAL, NULL},
    {"option.magnetic", TN_IN_OPTIONS(magnetic), 3, TN_ANY_REAL, has_magnetometer},
    {"option.o_friction", TN_IN_OPTIONS(override.friction), 5, TN_NOT_NEGATIVE, overrides},
    {"option.o_solref", TN_IN_OPTIONS(override.softness.solref), 2, TN_ANY_REAL, overrides},
    {"option.o_solimp", TN_IN_OPTIONS(override.softness.solimp), 5, TN_NOT_NEGATIVE, overrides},
    {"option.o_margin", TN_IN_OPTIONS(override.margin), 1, TN_ANY_REAL, overrides},

    {"mass", TN_IN_BODY(mass), 1, TN_POSITIVE, needs_mass},
    {"mass", TN_IN_BODY(mass), 1, TN_NOT_NEGATIVE, may_be_massless},
    {"com", TN_IN_BODY(inertial.pos), 3, TN_ANY_REAL, is_not_world},
    {"inertia", TN_IN_BODY(inertia), 3, TN_NOT_NEGATIVE, is_not_world},
    {"iquat", TN_IN_BODY(inertial.quat), 4, TN_ANY_REAL, is_not_world},
    {"pos", TN_IN_BODY(frame.pos), 3, TN_ANY_REAL, is_not_world},
    {"quat", TN_IN_BODY(frame.quat), 4, TN_ANY_REAL, is_not_world},
    {"gravcomp", TN_IN_BODY(gravcomp), 1, TN_ANY_REAL, is_not_world},

    {"damping", TN_IN_JOINT(own.damping), 1, TN_NOT_NEGATIVE, NULL},
    {"armature", TN_IN_JOINT(own.armature), 1, TN_NOT_NEGATIVE, NULL},
    {"pos", TN_IN_JOINT(pos), 3, TN_ANY_REAL, has_pivot},
    {"axis", TN_IN_JOINT(axis), 3, TN_ANY_REAL, has_axis},
    {"ref", TN_IN_JOINT(reference), 1, TN_ANY_REAL, has_axis},
    {"stiffness", TN_IN_JOINT(stiffness), 1, TN_NOT_NEGATIVE, NULL},
    {"springref", TN_IN_JOINT(spring_reference), 1, TN_ANY_REAL, has_axis},
    {"stiffnesspoly", TN_IN_JOINT(stiffness_poly), 2, TN_ANY_REAL, joint_has_polynomials},
    {"dampingpoly", TN_IN_JOINT(own.damping[1]), 2, TN_ANY_REAL, joint_has_polynomials},
    {"frictionloss", TN_IN_JOINT(friction.loss), 1, TN_NOT_NEGATIVE, NULL},
    {"solreffriction", TN_IN_JOINT(friction.softness.solref), 2, TN_ANY_REAL, NULL},
    {"solimpfriction", TN_IN_JOINT(friction.softness.solimp), 5, TN_NOT_NEGATIVE, NULL},
    {"range", TN_IN_JOINT(limit.range), 2, TN_ANY_REAL, joint_has_stop},
    {"margin", TN_IN_JOINT(limit.margin), 1, TN_ANY_REAL, joint_is_limited},
    {"solreflimit", TN_IN_JOINT(limit.softness.solref), 2, TN_ANY_REAL, joint_is_limited},
    {"solimplimit", TN_IN_JOINT(limit.softness.solimp), 5, TN_NOT_NEGATIVE, joint_is_limited},
    {"actuatorfrcrange", TN_IN_JOINT(actuator_force_range), 2, TN_ANY_REAL, joint_bounds_force},

    {"friction", TN_IN_GEOM(surface.friction[0]), 1, TN_NOT_NEGATIVE, is_physical},
    {"torsional_friction", TN_IN_GEOM(surface.friction[1]), 1, TN_NOT_NEGATIVE, is_physical},
    {"rolling_friction", TN_IN_GEOM(surface.friction[2]), 1, TN_NOT_NEGATIVE, is_physical},
    {"stiffness", TN_IN_GEOM(surface.stiffness), 1, TN_POSITIVE, is_physical},
    {"dissipation", TN_IN_GEOM(surface.dissipation), 1, TN_NOT_NEGATIVE, is_physical},
    {"restitution", TN_IN_GEOM(surface.restitution), 1, TN_NOT_NEGATIVE, is_physical},
    {"size", TN_IN_GEOM(size), 3, TN_POSITIVE, shape_uses},
    {"pos", TN_IN_GEOM(frame.pos), 3, TN_ANY_REAL, is_physical},
    {"quat", TN_IN_GEOM(frame.quat), 4, TN_ANY_REAL, is_physical},
    {"solref", TN_IN_GEOM(surface.softness.solref), 2, TN_ANY_REAL, is_physical},
    {"solimp", TN_IN_GEOM(surface.softness.solimp), 5, TN_NOT_NEGATIVE, is_physical},
    {"solmix", TN_IN_GEOM(surface.solmix), 1, TN_NOT_NEGATIVE, is_physical},
    {"fluidcoef", TN_IN_GEOM(fluid), 5, TN_ANY_REAL, has_fluid_shape},
    {"margin", TN_IN_GEOM(surface.margin), 1, TN_ANY_REAL, is_physical},
    {"surfacevel", TN_IN_GEOM(surface_velocity), 6, TN_ANY_REAL, surface_moves},

    {"pos", TN_IN_SITE(frame.pos), 3, TN_ANY_REAL, NULL},
    {"quat", TN_IN_SITE(frame.quat), 4, TN_ANY_REAL, NULL},

    {"coef", TN_TENDON, offsetof(tn_tendon_term, factor), TN_PER_TERM, TN_ANY_REAL, is_fixed},
    {"stiffness", TN_IN_TENDON(stiffness), 1, TN_NOT_NEGATIVE, NULL},
    {"springlength", TN_IN_TENDON(given_spring_length), 2, TN_ANY_REAL, has_spring_length},
    {"damping", TN_IN_TENDON(own.damping), 1, TN_NOT_NEGATIVE, NULL},
    {"armature", TN_IN_TENDON(own.armature), 1, TN_NOT_NEGATIVE, wraps_nothing},
    {"stiffnesspoly", TN_IN_TENDON(stiffness_poly), 2, TN_ANY_REAL, tendon_has_polynomials},
    {"dampingpoly", TN_IN_TENDON(own.damping[1]), 2, TN_ANY_REAL, tendon_has_polynomials},
    {"frictionloss", TN_IN_TENDON(friction.loss), 1, TN_NOT_NEGATIVE, NULL},
    {"solreffriction", TN_IN_TENDON(friction.softness.solref), 2, TN_ANY_REAL, NULL},
    {"solimpfriction", TN_IN_TENDON(friction.softness.solimp), 5, TN_NOT_NEGATIVE, NULL},
    {"range", TN_IN_TENDON(limit.range), 2, TN_ANY_REAL, tendon_is_limited},
    {"margin", TN_IN_TENDON(limit.margin), 1, TN_ANY_REAL, tendon_is_limited},
    {"solreflimit", TN_IN_TENDON(limit.softness.solref), 2, TN_ANY_REAL, tendon_is_limited},
    {"solimplimit", TN_IN_TENDON(limit.softness.solimp), 5, TN_NOT_NEGATIVE, tendon_is_limited},
    {"actuatorfrcrange", TN_IN_TENDON(actuator_force_range), 2, TN_ANY_REAL, tendon_bounds_force},

    {"anchor", TN_IN_EQUALITY(anchor), 3, TN_ANY_REAL, has_anchor},
    {"relpos", TN_IN_EQUALITY(relative_pos), 3, TN_ANY_REAL, has_relative_pose},
    {"relquat", TN_IN_EQUALITY(relative_quat), 4, TN_ANY_REAL, has_relative_pose},
    {"torquescale", TN_IN_EQUALITY(torque_scale), 1, TN_NOT_NEGATIVE, is_weld},
    {"polycoef", TN_IN_EQUALITY(polynomial), 5, TN_ANY_REAL, polynomial_uses},
    {"solref", TN_IN_EQUALITY(softness.solref), 2, TN_ANY_REAL, NULL},
    {"solimp", TN_IN_EQUALITY(softness.solimp), 5, TN_NOT_NEGATIVE, NULL},

    {"friction", TN_IN_PAIR(friction), 5, TN_NOT_NEGATIVE, NULL},
    {"solref", TN_IN_PAIR(softness.solref), 2, TN_ANY_REAL, NULL},
    {"solimp", TN_IN_PAIR(softness.solimp), 5, TN_NOT_NEGATIVE, NULL},
    {"solreffriction", TN_IN_PAIR(friction_solref), 2, TN_ANY_REAL, has_friction_solref},
    {"margin", TN_IN_PAIR(margin), 1, TN_ANY_REAL, NULL},

    {"gear", TN_IN_ACTUATOR(gear), 1, TN_ANY_REAL, has_gear},
    {"damping", TN_IN_ACTUATOR(own.damping), 1, TN_NOT_NEGATIVE, has_own_damping},
    {"dampingpoly", TN_IN_ACTUATOR(own.damping[1]), 2, TN_ANY_REAL, has_own_polynomial},
    {"armature", TN_IN_ACTUATOR(own.armature), 1, TN_NOT_NEGATIVE, has_own_armature},
    {"cranklength", TN_IN_ACTUATOR(rod_length), 1, TN_POSITIVE, is_crank},
    {"gear", TN_IN_ACTUATOR(gear), 6, TN_ANY_REAL, has_further_gear},
    {"gainprm", TN_IN_ACTUATOR(gain), 3, TN_ANY_REAL, gain_uses},
    {"biasprm", TN_IN_ACTUATOR(given_bias), TN_BIAS_PARAMETERS, TN_ANY_REAL, has_own_bias},
    {"kp", TN_IN_ACTUATOR(gain), 1, TN_NOT_NEGATIVE, is_position_servo},
    {"kv", TN_IN_ACTUATOR(kv), 1, TN_NOT_NEGATIVE, has_kv},
    {"kv", TN_IN_ACTUATOR(gain), 1, TN_NOT_NEGATIVE, is_velocity_servo},
    {"dampratio", TN_IN_ACTUATOR(damping_ratio), 1, TN_POSITIVE, has_damping_ratio},
    {"timeconst", TN_IN_ACTUATOR(time_constant), 1, TN_POSITIVE, is_filter},
    {"delay", TN_IN_ACTUATOR(delay), 1, TN_NOT_NEGATIVE, keeps_controls},
    {"force", TN_IN_ACTUATOR(muscle[TN_MUSCLE_FORCE]), 1, TN_NOT_NEGATIVE, has_peak_force},
    {"scale", TN_IN_ACTUATOR(muscle[TN_MUSCLE_SCALE]), 1, TN_POSITIVE, has_scale},
    {"range", TN_IN_ACTUATOR(muscle[TN_MUSCLE_RANGE]), 2, TN_ANY_REAL, is_muscle},
    {"lengthrange", TN_IN_ACTUATOR(length_range), 2, TN_ANY_REAL, is_muscle},
    {"lmin", TN_IN_ACTUATOR(muscle[TN_MUSCLE_LMIN]), 1, TN_ANY_REAL, is_active_muscle},
    {"lmax", TN_IN_ACTUATOR(muscle[TN_MUSCLE_LMAX]), 1, TN_POSITIVE, is_muscle},
    {"vmax", TN_IN_ACTUATOR(muscle[TN_MUSCLE_VMAX]), 1, TN_POSITIVE, is_active_muscle},
    {"fpmax", TN_IN_ACTUATOR(muscle[TN_MUSCLE_FPMAX]), 1, TN_POSITIVE, is_passive_muscle},
    {"fvmax", TN_IN_ACTUATOR(muscle[TN_MUSCLE_FVMAX]), 1, TN_POSITIVE, is_active_muscle},
    {"biasprm", TN_IN_ACTUATOR(passive), TN_MUSCLE_NUMBERS, TN_ANY_REAL, has_own_passive},
    {"timeconst", TN_IN_ACTUATOR(dynamics), 2, TN_NOT_NEGATIVE, is_excited},
    {"tausmooth", TN_IN_ACTUATOR(dynamics[2]), 1, TN_NOT_NEGATIVE, is_excited},
    {"ki", TN_IN_ACTUATOR(pid.ki), 1, TN_POSITIVE, integrates_error},
    {"imax", TN_IN_ACTUATOR(pid.most_integral), 1, TN_POSITIVE, bounds_integral},
    {"slewmax", TN_IN_ACTUATOR(pid.slew_rate), 1, TN_POSITIVE, slews},
    {"velrange", TN_IN_ACTUATOR(pid.velocity_range), 2, TN_ANY_REAL, bounds_velocity},
    {"ffrange", TN_IN_ACTUATOR(pid.force_range), 2, TN_ANY_REAL, bounds_feedforward},
    {"resistance", TN_IN_ACTUATOR(motor.resistance), 1, TN_POSITIVE, is_dc_motor},
    {"motorconst", TN_IN_ACTUATOR(motor.constant), 1, TN_POSITIVE, is_driven_motor},
    {"motorconst", TN_IN_ACTUATOR(motor.constant), 1, TN_NOT_NEGATIVE, is_idle_motor},
    {"timeconst", TN_IN_ACTUATOR(motor.electrical_time), 1, TN_POSITIVE, has_current},
    {"current_rate", TN_IN_ACTUATOR(motor.most_current_rate), 1, TN_POSITIVE, bounds_current_rate},
    {"max_voltage", TN_IN_ACTUATOR(motor.most_voltage), 1, TN_POSITIVE, bounds_voltage},
    {"thermal_resistance", TN_IN_ACTUATOR(motor.thermal.resistance), 1, TN_POSITIVE, heats},
    {"thermal_capacitance", TN_IN_ACTUATOR(motor.thermal.capacitance), 1, TN_POSITIVE, heats},
    {"tempcoef", TN_IN_ACTUATOR(motor.thermal.coefficient), 1, TN_ANY_REAL, heats},
    {"reftemp", TN_IN_ACTUATOR(motor.thermal.reference), 1, TN_ANY_REAL, heats},
    {"ambient", TN_IN_ACTUATOR(motor.thermal.ambient), 1, TN_ANY_REAL, heats},
    {"cogging", TN_IN_ACTUATOR(motor.cogging), 3, TN_ANY_REAL, is_dc_motor},
    {"lugre", TN_IN_ACTUATOR(motor.lugre), 5, TN_NOT_NEGATIVE, has_bristle},
    {"ctrlrange", TN_IN_ACTUATOR(ctrl_range), 2, TN_ANY_REAL, bounds_ctrl},
    {"forcerange", TN_IN_ACTUATOR(force_range), 2, TN_ANY_REAL, bounds_force},
    {"actrange", TN_IN_ACTUATOR(act_range), 2, TN_ANY_REAL, bounds_act},

    {"delay", TN_IN_SENSOR(delay), 1, TN_NOT_NEGATIVE, keeps_readings},

    {"size", TN_IN_HFIELD(size), 4, TN_POSITIVE, NULL},
    {"elevation", TN_HFIELD, 0, TN_PER_SAMPLE, TN_ANY_REAL, NULL},
};
const int tn_field_count = TN_COUNT_OF(tn_fields);

#define NO_ROTATION " cannot be scaled to unit length"
#define MIXED " mixes its two forms; give a time constant and a damping ratio above 0, or neither"
#define BACKWARD " must run from a lower to a higher value"

static bool is_no_rotation(tn_quat quat) {
    return !tn_can_normalise(tn_quat_norm(quat));
}

static bool is_mixed(const double solref[2]) {
    return (solref[0] > 0) != (solref[1] > 0);
}

static bool is_backward(bool limited, const double range[2]) {
    return limited && !(range[0] < range[1]);
}

static const char *limit_or_friction_flaw(const tn_limit *limit, const tn_dry_friction *friction) {
    if (is_backward(limit->limited, limit->range)) return "range" BACKWARD;
    if (limit->limited && is_mixed(limit->softness.solref)) return "solreflimit" MIXED;
    return is_mixed(friction->softness.solref) ? "solreffriction" MIXED : NULL;
}

static const char *body_flaw(const tn_body *body) {
    if (is_no_rotation(body->inertial.quat)) return "iquat" NO_ROTATION;
    return is_no_rotation(body->frame.quat) ? "quat" NO_ROTATION : NULL;
}

static const char *joint_flaw(const tn_joint *joint) {
    if (!tn_joint_has_quaternion(joint->type) && !tn_can_normalise(tn_norm(joint->axis)))
        return "axis" NO_ROTATION;
    if (joint->type == TN_JOINT_BALL && joint->limit.limited && joint->limit.range[0] != 0)
        return "the range of a ball joint must start at 0";
    if (is_backward(joint->actuator_force_limited, joint->actuator_force_range))
        return "actuatorfrcrange" BACKWARD;
    return limit_or_friction_flaw(&joint->limit, &joint->friction);
}

static const char *geom_flaw(const tn_geom *geom) {
    if (is_mixed(geom->surface.softness.solref)) return "solref" MIXED;
    if (geom->surface.restitution > 1) return "restitution cannot exceed 1";
    return is_no_rotation(geom->frame.quat) ? "quat" NO_ROTATION : NULL;
}

static const char *tendon_flaw(const tn_tendon *tendon) {
    if (is_backward(tendon->actuator_force_limited, tendon->actuator_force_range))
        return "actuatorfrcrange" BACKWARD;
    return limit_or_friction_flaw(&tendon->limit, &tendon->friction);
}

static const char *equality_flaw(const tn_equality *equality) {
    if (is_no_rotation(equality->relative_quat)) return "relquat" NO_ROTATION;
    return is_mixed(equality->softness.solref) ? "solref" MIXED : NULL;
}

static const char *pair_flaw(const tn_geom_pair *pair) {
    if (is_mixed(pair->friction_solref)) return "solreffriction" MIXED;
    return is_mixed(pair->softness.solref) ? "solref" MIXED : NULL;
}

/* A length range of two zeros is yet to be found. */
static const char *muscle_flaw(const tn_actuator *actuator) {
    const double *muscle = actuator->muscle, *lengths = actuator->length_range;
    if (is_backward(lengths[0] != 0 || lengths[1] != 0, lengths)) return "lengthrange" BACKWARD;
    if (is_backward(true, muscle + TN_MUSCLE_RANGE) ||
        *tn_passive_number(actuator, TN_MUSCLE_RANGE) >= *tn_passive_number(actuator, TN_MUSCLE_RANGE + 1))
        return "a muscle's range" BACKWARD;
    if (muscle[TN_MUSCLE_LMIN] >= 1) return "lmin must be below 1";
    return tn_min(muscle[TN_MUSCLE_LMAX], *tn_passive_number(actuator, TN_MUSCLE_LMAX)) > 1
               ? NULL
               : "lmax must be above 1";
}

static const char *device_flaw(const tn_actuator *actuator) {
    if (is_backward(actuator->velocity_limited, actuator->pid.velocity_range)) return "velrange" BACKWARD;
    if (is_backward(actuator->feedforward_limited, actuator->pid.force_range)) return "ffrange" BACKWARD;
    if (actuator->torque_limited && !(actuator->force_range[0] == 0 && actuator->force_range[1] > 0))
        return "the forcerange of an orientation servo bounds a norm, and must run from 0 to a higher value";
    const bool is_limp =
        tn_has_member(actuator->states, TN_STATE_BRISTLE) && actuator->motor.lugre.stiffness == 0;
    return is_limp ? "the stiffness of lugre must stay above 0" : NULL;
}

static const char *actuator_flaw(const tn_actuator *actuator) {
    if (tn_is_device(actuator) && device_flaw(actuator)) return device_flaw(actuator);
    if (tn_is_muscle(actuator) && muscle_flaw(actuator)) return muscle_flaw(actuator);
    if (is_backward(actuator->ctrl_limited, actuator->ctrl_range)) return "ctrlrange" BACKWARD;
    if (is_backward(actuator->force_limited, actuator->force_range)) return "forcerange" BACKWARD;
    return is_backward(actuator->act_limited, actuator->act_range) ? "actrange" BACKWARD : NULL;
}

static const char *height_field_flaw(const tn_model *model, const tn_height_field *field) {
    for (int i = 0; i < field->adjustable; i++)
        if (!(field->size[TN_ELEVATION_SCALE] * model->elevations[field->first + i] >
              -field->size[TN_BASE_DEPTH]))
            return "every elevation must lie above the bottom of the base";
    return NULL;
}

const char *tn_element_flaw(const tn_model *model, int kind, int element) {
    switch (kind) {
    case TN_OPTIONS:
        return model->enabled.override && is_mixed(model->override.softness.solref) ? "o_solref" MIXED : NULL;
    case TN_BODY: return body_flaw(&model->bodies[element]);
    case TN_JOINT: return joint_flaw(&model->joints[element]);
    case TN_GEOM: return geom_flaw(&model->geoms[element]);
    case TN_SITE: return is_no_rotation(model->sites[element].frame.quat) ? "quat" NO_ROTATION : NULL;
    case TN_TENDON: return tendon_flaw(&model->tendons[element]);
    case TN_EQUALITY: return equality_flaw(&model->equalities[element]);
    case TN_PAIR: return pair_flaw(&model->pairs[element]);
    case TN_ACTUATOR: return actuator_flaw(&model->actuators[element]);
    case TN_HFIELD: return height_field_flaw(model, &model->height_fields[element]);
    default: return NULL;
    }
}
