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

static tn_status find_object(const tn_model *model, const char *name, tn_object *object, tn_error *err) {
    static const tn_kind KINDS[] = {
        [TN_OBJECT_BODY] = TN_BODY,        [TN_OBJECT_INERTIAL] = TN_BODY, [TN_OBJECT_GEOM] = TN_GEOM,
        [TN_OBJECT_SITE] = TN_SITE,        [TN_OBJECT_JOINT] = TN_JOINT,   [TN_OBJECT_TENDON] = TN_TENDON,
        [TN_OBJECT_ACTUATOR] = TN_ACTUATOR};
    if (object->type == TN_OBJECT_CAMERA) return TN_OK;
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

/* Of a geom, or of a body's geoms. */
static bool has_height_field(const tn_model *model, tn_object object) {
    for (int g = 0; model->height_field_count > 0 && g < model->geom_count; g++)
        if (model->geoms[g].type == TN_HEIGHT_FIELD &&
            (object.type == TN_OBJECT_GEOM
                 ? object.index == g
                 : object.type == TN_OBJECT_INERTIAL && object.index == model->geoms[g].body))
            return true;
    return false;
}

tn_status tn_resolve_sensor(tn_model *model, const tn_draft_sensor *given, tn_error *err) {
    tn_sensor *sensor = &model->sensors[given->item.index];
    if (sensor->cutoff < 0)
        return tn_fail(err, TN_BAD_INPUT, "cutoff is %g; give a number that is not negative", sensor->cutoff);
    TN_TRY(find_object(model, given->object, &sensor->object, err));
    TN_TRY(find_object(model, given->reference, &sensor->reference, err));
    if (sensor->object.type == TN_OBJECT_ACTUATOR &&
        model->actuators[sensor->object.index].gain_type == TN_GAIN_ORIENTATION)
        sensor->size = 3;
    if (sensor->period < 0 || sensor->phase > 0 || (sensor->period > 0 && sensor->phase <= -sensor->period))
        return tn_fail(
            err, TN_BAD_INPUT,
            "interval is \"%g %g\"; give a period above 0, and a phase above -period and at most 0",
            sensor->period, sensor->phase);
    const bool is_clearance = sensor->type >= TN_SENSOR_DISTANCE && sensor->type <= TN_SENSOR_FROM_TO;
    if (is_clearance && sensor->object.type == sensor->reference.type &&
        sensor->object.index == sensor->reference.index)
        return tn_fail(err, TN_BAD_INPUT, "it measures from '%s' to itself", given->object);
    if (is_clearance &&
        (has_height_field(model, sensor->object) || has_height_field(model, sensor->reference)))
        return tn_fail(err, TN_BAD_INPUT, "the distance to a height field is not supported");
    const char *need = sensor_need(model, sensor);
    return need ? tn_fail(err, TN_BAD_INPUT, "'%s' is not %s", given->object, need) : TN_OK;
}
