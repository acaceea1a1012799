/* Finding what an actuator drives, and giving it its places in ctrl and act. */
#include <string.h>

#include "base/error.h"
#include "model/resolve.h"

static tn_status inherit_range(const tn_model *model, tn_actuator *actuator, double scale, tn_error *err) {
    const tn_limit *limit = tn_target_limit(model, actuator);
    const double *range = limit ? limit->range : NULL;
    if (!range || !(range[0] < range[1]))
        return tn_fail(err, TN_BAD_INPUT, "inheritrange needs a hinge, a slide or a tendon that has a range");
    double *own =
        actuator->activation == TN_ACTIVATION_INTEGRATOR ? actuator->act_range : actuator->ctrl_range;
    const double middle = 0.5 * (range[1] + range[0]), radius = 0.5 * (range[1] - range[0]) * scale;
    own[0] = middle - radius;
    own[1] = middle + radius;
    return TN_OK;
}

static tn_status find_targets(const tn_model *model, tn_actuator *actuator, const tn_draft_actuator *given,
                              tn_error *err) {
    static const tn_kind TARGETS[TN_DRIVE_COUNT] = {
        [TN_DRIVE_JOINT] = TN_JOINT,   [TN_DRIVE_JOINT_IN_PARENT] = TN_JOINT,
        [TN_DRIVE_TENDON] = TN_TENDON, [TN_DRIVE_SITE] = TN_SITE,
        [TN_DRIVE_CRANK] = TN_SITE,    [TN_DRIVE_BODY] = TN_BODY};
    const bool is_crank = actuator->transmission == TN_DRIVE_CRANK;
    if (!given->target) return tn_fail(err, TN_BAD_INPUT, "it names no joint, tendon, site or body to drive");
    TN_TRY(tn_model_find(model, TARGETS[actuator->transmission], given->target, &actuator->target, err));
    if (given->reference_site && actuator->transmission != TN_DRIVE_SITE)
        return tn_fail(err, TN_BAD_INPUT, "refsite needs a site to drive");
    if (is_crank != (given->slider_site != NULL))
        return tn_fail(err, TN_BAD_INPUT, "a slider-crank needs both a cranksite and a slidersite");
    const char *reference = is_crank ? given->slider_site : given->reference_site;
    actuator->reference_site = -1;
    return reference ? tn_model_find(model, TN_SITE, reference, &actuator->reference_site, err) : TN_OK;
}

static bool has_polynomial_damping(const tn_actuator *actuator) {
    return actuator->own.damping[1] != 0 || actuator->own.damping[2] != 0;
}

/* What the transmission cannot do; NULL if it suits. */
static const char *transmission_flaw(const tn_model *model, const tn_actuator *actuator) {
    const bool is_ball = actuator->transmission == TN_DRIVE_JOINT &&
                         model->joints[actuator->joint].type == TN_JOINT_BALL,
               is_pair = actuator->transmission == TN_DRIVE_SITE && actuator->reference_site >= 0;
    if (actuator->gain_type == TN_GAIN_ORIENTATION && !is_ball && !is_pair)
        return "an orientation servo needs a ball joint, or a site and a refsite";
    const bool resists =
        actuator->own.damping[0] != 0 || has_polynomial_damping(actuator) || actuator->own.armature != 0;
    if (resists && !tn_reflects_damping(actuator))
        return "damping and armature need a joint or a tendon to act on, and one force";
    if (actuator->own.armature != 0 && actuator->transmission == TN_DRIVE_TENDON &&
        model->tendons[actuator->tendon].wraps)
        return "a tendon that wraps around a geom cannot have armature";
    return NULL;
}

tn_status tn_resolve_actuator(tn_model *model, const tn_draft_actuator *given, tn_error *err) {
    tn_actuator *actuator = &model->actuators[given->item.index];
    TN_TRY(find_targets(model, actuator, given, err));
    const char *flaw = transmission_flaw(model, actuator);
    if (flaw) return tn_fail(err, TN_BAD_INPUT, "%s", flaw);
    actuator->first_ctrl = model->nu;
    model->nu += actuator->ctrl_count;
    actuator->act = actuator->act_count > 0 ? model->na : -1;
    model->na += actuator->act_count;
    if (actuator->act_limited && actuator->activation == TN_ACTIVATION_NONE)
        return tn_fail(err, TN_BAD_INPUT, "actrange needs an activation; give a dyntype");
    if (has_polynomial_damping(actuator))
        *(actuator->transmission == TN_DRIVE_TENDON ? &model->tendons[actuator->tendon].has_polynomials
                                                    : &model->joints[actuator->joint].has_polynomials) = true;
    actuator->is_direct = actuator->gain_type == TN_GAIN_FIXED && actuator->bias_type <= TN_BIAS_AFFINE &&
                          actuator->act < 0 && actuator->transmission <= TN_DRIVE_JOINT_IN_PARENT &&
                          !tn_joint_has_quaternion(model->joints[actuator->joint].type);
    model->has_dc_motor |= actuator->gain_type == TN_GAIN_DC_MOTOR;
    model->has_adhesion |= actuator->transmission == TN_DRIVE_BODY;
    if (actuator->gain_type == TN_GAIN_ORIENTATION) model->further_axes += 2;
    return given->inherit_range > 0 ? inherit_range(model, actuator, given->inherit_range, err) : TN_OK;
}

/* Each axis is a transmission with a unit gear. */
static void split_into_axes(tn_actuator *actuators, int first, int next) {
    const tn_actuator *servo = &actuators[first];
    const int axes[3] = {first, next, next + 1};
    for (int k = 0; k < 3; k++) {
        tn_actuator *axis = &actuators[axes[k]];
        if (k > 0)
            *axis = (tn_actuator){.name = servo->name,
                                  .transmission = servo->transmission,
                                  .target = servo->target,
                                  .reference_site = servo->reference_site,
                                  .act = -1,
                                  .gain_type = servo->gain_type,
                                  .bias_type = servo->bias_type,
                                  .disabled = servo->disabled};
        memcpy(axis->axes, axes, sizeof axes);
        memset(axis->gear, 0, sizeof axis->gear);
        axis->gear[(servo->transmission == TN_DRIVE_SITE ? 3 : 0) + k] = 1;
    }
}

bool tn_add_further_axes(tn_model *model, tn_arena *arena) {
    const int count = model->actuator_count;
    if (model->further_axes == 0) return true;
    tn_actuator *all = tn_arena_array(arena, tn_actuator, count + model->further_axes);
    if (!all) return false;
    model->actuators = memcpy(all, model->actuators, (size_t)count * sizeof *all);
    for (int a = 0; a < count; a++) {
        if (all[a].gain_type != TN_GAIN_ORIENTATION) continue;
        split_into_axes(all, a, model->actuator_count);
        model->actuator_count += 2;
    }
    return true;
}
