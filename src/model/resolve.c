#include "model/resolve.h"

#include "base/error.h"

tn_status tn_find_scalar_joint(const tn_model *model, const char *name, int *joint, tn_error *err) {
    TN_TRY(tn_model_find(model, TN_JOINT, name, joint, err));
    if (!tn_joint_has_quaternion(model->joints[*joint].type)) return TN_OK;
    return tn_fail(err, TN_BAD_INPUT, "joint '%s' is not a hinge or a slide", name);
}

static tn_status find_equality_object(tn_model *model, const tn_draft_equality *given, int side,
                                      tn_error *err) {
    tn_equality *equality = &model->equalities[given->item.index];
    const char *name = given->objects[side];
    int *object = &equality->objects[side];
    *object = tn_equality_joins_frames(equality) ? 0 : -1;
    equality->sites[side] = -1;
    if (!name || !*name) return TN_OK;
    if (equality->type == TN_EQUALITY_JOINT) return tn_find_scalar_joint(model, name, object, err);
    if (equality->type == TN_EQUALITY_TENDON) return tn_model_find(model, TN_TENDON, name, object, err);
    if (!given->between_sites) return tn_model_find(model, TN_BODY, name, object, err);
    TN_TRY(tn_model_find(model, TN_SITE, name, &equality->sites[side], err));
    *object = model->sites[equality->sites[side]].body;
    return TN_OK;
}

tn_status tn_resolve_equality(tn_model *model, const tn_draft_equality *given, tn_error *err) {
    const tn_equality *equality = &model->equalities[given->item.index];
    for (int side = 0; side < 2; side++) TN_TRY(find_equality_object(model, given, side, err));
    const int *ends = given->between_sites ? equality->sites : equality->objects;
    return ends[0] != ends[1] ? TN_OK
                              : tn_fail(err, TN_BAD_INPUT, "it ties '%s' to itself", given->objects[0]);
}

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

tn_status tn_resolve_actuator(tn_model *model, const tn_draft_actuator *given, tn_error *err) {
    static const tn_kind TARGETS[] = {[TN_DRIVE_JOINT] = TN_JOINT,
                                      [TN_DRIVE_JOINT_IN_PARENT] = TN_JOINT,
                                      [TN_DRIVE_TENDON] = TN_TENDON,
                                      [TN_DRIVE_SITE] = TN_SITE};
    tn_actuator *actuator = &model->actuators[given->item.index];
    if (!given->target) return tn_fail(err, TN_BAD_INPUT, "it names no joint, tendon or site to drive");
    TN_TRY(tn_model_find(model, TARGETS[actuator->transmission], given->target, &actuator->target, err));
    actuator->reference_site = -1;
    if (given->reference_site && actuator->transmission != TN_DRIVE_SITE)
        return tn_fail(err, TN_BAD_INPUT, "refsite needs a site to drive");
    if (given->reference_site)
        TN_TRY(tn_model_find(model, TN_SITE, given->reference_site, &actuator->reference_site, err));
    actuator->first_ctrl = model->nu;
    model->nu += actuator->ctrl_count;
    actuator->act = actuator->act_count > 0 ? model->na : -1;
    model->na += actuator->act_count;
    if (actuator->act_limited && actuator->act < 0)
        return tn_fail(err, TN_BAD_INPUT, "actrange needs an activation; give a dyntype");
    return given->inherit_range > 0 ? inherit_range(model, actuator, given->inherit_range, err) : TN_OK;
}

static tn_status find_object(const tn_model *model, const char *name, tn_object *object, tn_error *err) {
    static const tn_kind KINDS[] = {
        [TN_OBJECT_BODY] = TN_BODY,        [TN_OBJECT_INERTIAL] = TN_BODY, [TN_OBJECT_GEOM] = TN_GEOM,
        [TN_OBJECT_SITE] = TN_SITE,        [TN_OBJECT_JOINT] = TN_JOINT,   [TN_OBJECT_TENDON] = TN_TENDON,
        [TN_OBJECT_ACTUATOR] = TN_ACTUATOR};
    object->index = -1;
    return object->type == TN_OBJECT_NONE
               ? TN_OK
               : tn_model_find(model, KINDS[object->type], name, &object->index, err);
}

/* What the sensor's object should be and is not; NULL if it suits. */
static const char *sensor_need(const tn_model *model, const tn_sensor *sensor) {
    const int index = sensor->object.index;
    switch (sensor->type) {
    case TN_SENSOR_JOINT_POS:
    case TN_SENSOR_JOINT_VEL:
    case TN_SENSOR_JOINT_ACTUATOR_FORCE:
        return tn_joint_has_quaternion(model->joints[index].type) ? "a hinge or a slide" : NULL;
    case TN_SENSOR_BALL_QUAT:
    case TN_SENSOR_BALL_ANGVEL: return model->joints[index].type == TN_JOINT_BALL ? NULL : "a ball joint";
    case TN_SENSOR_JOINT_LIMIT_POS:
    case TN_SENSOR_JOINT_LIMIT_VEL:
    case TN_SENSOR_JOINT_LIMIT_FORCE: return model->joints[index].limit.limited ? NULL : "limited";
    case TN_SENSOR_TENDON_LIMIT_POS:
    case TN_SENSOR_TENDON_LIMIT_VEL:
    case TN_SENSOR_TENDON_LIMIT_FORCE: return model->tendons[index].limit.limited ? NULL : "limited";
    default: return NULL;
    }
}

tn_status tn_resolve_sensor(tn_model *model, const tn_draft_sensor *given, tn_error *err) {
    tn_sensor *sensor = &model->sensors[given->item.index];
    if (sensor->cutoff < 0)
        return tn_fail(err, TN_BAD_INPUT, "cutoff is %g; give a number that is not negative", sensor->cutoff);
    TN_TRY(find_object(model, given->object, &sensor->object, err));
    TN_TRY(find_object(model, given->reference, &sensor->reference, err));
    const char *need = sensor_need(model, sensor);
    return need ? tn_fail(err, TN_BAD_INPUT, "'%s' is not %s", given->object, need) : TN_OK;
}
