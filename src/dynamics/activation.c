#include "dynamics/activation.h"

tn_real tn_activation_span(const tn_model *model, const tn_actuator *actuator) {
    if (!tn_filters_exactly(model, actuator)) return model->timestep;
    return -tn_filter_time(actuator) * tn_each(expm1, -model->timestep / tn_filter_time(actuator));
}

tn_real tn_next_activation(const tn_model *model, const tn_actuator *actuator, tn_real act, tn_real rate) {
    return tn_limited(act + rate * tn_activation_span(model, actuator), actuator->act_limited,
                      actuator->act_range);
}

/* The three entries of the gear that turn, where the transmission's length is an angle; else NULL. */
static const tn_real *turning_gear(const tn_model *model, const tn_actuator *actuator) {
    switch (actuator->transmission) {
    case TN_DRIVE_TENDON:
    case TN_DRIVE_CRANK:
    case TN_DRIVE_BODY: return NULL;
    case TN_DRIVE_SITE: return actuator->reference_site >= 0 ? actuator->gear + 3 : NULL;
    default: return model->joints[actuator->joint].type == TN_JOINT_BALL ? actuator->gear : NULL;
    }
}

static inline tn_aim aim_where(tn_mask periodic, const tn_actuator *actuator, const tn_real *gear,
                               tn_real target, tn_real length) {
    const tn_real period = 2 * M_PI * tn_norm(tn_vec3_load(gear));
    periodic &= period != 0;
    if (actuator->transmission == TN_DRIVE_SITE) periodic &= tn_vec3_is_zero(tn_vec3_load(actuator->gear));
    const tn_real turns = tn_select(periodic, tn_each(round, (target - length) / period), 0);
    return (tn_aim){gear, turns, target - turns * period};
}

tn_aim tn_nearest_copy(const tn_model *model, const tn_actuator *actuator, tn_real target, tn_real length) {
    const tn_real *gear = turning_gear(model, actuator);
    return gear ? aim_where(tn_mask_if(true), actuator, gear, target, length) : (tn_aim){.target = target};
}

tn_aim tn_nearest_aim(const tn_model *model, const tn_actuator *actuator, tn_real target, tn_real length) {
    const tn_real *gear = turning_gear(model, actuator);
    if (!gear || actuator->gain_type != TN_GAIN_FIXED || actuator->bias_type != TN_BIAS_AFFINE ||
        actuator->activation > TN_ACTIVATION_INTEGRATOR)
        return (tn_aim){.target = target};
    return aim_where(actuator->gain[0] == -actuator->bias[1], actuator, gear, target, length);
}
