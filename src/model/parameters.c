#include "model/parameters.h"

#include "base/error.h"
#include "model/block.h"
#include "model/orientation.h"

/* Consecutive doubles of an element. Several are named "name.0", "name.1" and so on; one is just "name". */
typedef struct {
    const char *name;
    int kind; /* A tn_kind, or TN_OPTIONS. */
    size_t offset;
    int length;
    tn_domain domain;
    /* Whether a component means something for an element; NULL if all always do. */
    bool (*applies)(const tn_model *model, int element, int component);
} parameter_field;

int tn_shape_size_count(tn_shape_type type) {
    static const int COUNTS[TN_SHAPE_COUNT] = {
        [TN_SPHERE] = 1, [TN_CAPSULE] = 2, [TN_ELLIPSOID] = 3, [TN_CYLINDER] = 2, [TN_BOX] = 3};
    return COUNTS[type];
}

static bool is_not_world(const tn_model *model, int body, int component) {
    (void)model, (void)component;
    return body > 0;
}

/* A body with joints and without children has nothing else to give its joints inertia. */
static bool needs_mass(const tn_model *model, int body, int component) {
    (void)component;
    return model->bodies[body].joint_count > 0 &&
           (body + 1 == model->body_count || model->bodies[body + 1].parent != body);
}

static bool may_be_massless(const tn_model *model, int body, int component) {
    return body > 0 && !needs_mass(model, body, component);
}

static bool has_pivot(const tn_model *model, int joint, int component) {
    (void)component;
    return model->joints[joint].type == TN_JOINT_HINGE || model->joints[joint].type == TN_JOINT_BALL;
}

static bool has_axis(const tn_model *model, int joint, int component) {
    (void)component;
    return !tn_joint_has_quaternion(model->joints[joint].type);
}

static bool shape_uses(const tn_model *model, int geom, int component) {
    return component < tn_shape_size_count(model->geoms[geom].type);
}

static bool drives_further_dof(const tn_model *model, int actuator, int component) {
    return component > 0 &&
           component < tn_joint_dof_count(model->joints[model->actuators[actuator].joint].type);
}

#define OPTION(member) TN_OPTIONS, offsetof(tn_model, member)
#define BODY(member) TN_BODY, offsetof(tn_body, member)
#define JOINT(member) TN_JOINT, offsetof(tn_joint, member)
#define GEOM(member) TN_GEOM, offsetof(tn_geom, member)
#define ACTUATOR(member) TN_ACTUATOR, offsetof(tn_actuator, member)

/* Rows of one kind stay together. */
static const parameter_field FIELDS[] = {
    {"option.timestep", OPTION(timestep), 1, TN_POSITIVE, NULL},
    {"option.gravity", OPTION(gravity), 3, TN_ANY_REAL, NULL},
    {"option.impratio", OPTION(impratio), 1, TN_POSITIVE, NULL},

    {"mass", BODY(mass), 1, TN_POSITIVE, needs_mass},
    {"mass", BODY(mass), 1, TN_NOT_NEGATIVE, may_be_massless},
    {"com", BODY(inertial.pos), 3, TN_ANY_REAL, is_not_world},
    {"inertia", BODY(inertia), 3, TN_NOT_NEGATIVE, is_not_world},
    {"pos", BODY(frame.pos), 3, TN_ANY_REAL, is_not_world},
    {"quat", BODY(frame.quat), 4, TN_ANY_REAL, is_not_world},

    {"damping", JOINT(damping), 1, TN_NOT_NEGATIVE, NULL},
    {"armature", JOINT(armature), 1, TN_NOT_NEGATIVE, NULL},
    {"pos", JOINT(pos), 3, TN_ANY_REAL, has_pivot},
    {"axis", JOINT(axis), 3, TN_ANY_REAL, has_axis},
    {"ref", JOINT(reference), 1, TN_ANY_REAL, has_axis},

    {"friction", GEOM(surface.friction[0]), 1, TN_NOT_NEGATIVE, NULL},
    {"torsional_friction", GEOM(surface.friction[1]), 1, TN_NOT_NEGATIVE, NULL},
    {"rolling_friction", GEOM(surface.friction[2]), 1, TN_NOT_NEGATIVE, NULL},
    {"stiffness", GEOM(surface.stiffness), 1, TN_POSITIVE, NULL},
    {"dissipation", GEOM(surface.dissipation), 1, TN_NOT_NEGATIVE, NULL},
    {"size", GEOM(size), 3, TN_POSITIVE, shape_uses},
    {"pos", GEOM(frame.pos), 3, TN_ANY_REAL, NULL},
    {"quat", GEOM(frame.quat), 4, TN_ANY_REAL, NULL},
    {"solref", GEOM(surface.softness.solref), 2, TN_ANY_REAL, NULL},
    {"solimp", GEOM(surface.softness.solimp), 5, TN_NOT_NEGATIVE, NULL},
    {"solmix", GEOM(surface.solmix), 1, TN_NOT_NEGATIVE, NULL},
    {"margin", GEOM(surface.margin), 1, TN_NOT_NEGATIVE, NULL},

    {"gear", ACTUATOR(gear), 1, TN_ANY_REAL, NULL},
    {"gear", ACTUATOR(gear), 6, TN_ANY_REAL, drives_further_dof},
};

static bool is_registered(const parameter_field *field, const tn_model *model, int element, int component) {
    return !field->applies || field->applies(model, element, component);
}

static const double *field_values(const parameter_field *field, const tn_model *model, int element) {
    const char *owner =
        field->kind == TN_OPTIONS ? (const void *)model : tn_model_element(model, field->kind, element);
    return (const double *)(owner + field->offset);
}

/* What to give instead of a value outside the domain; NULL for one inside. */
static const char *domain_advice(tn_domain domain, double value) {
    if (!isfinite(value)) return "a finite number";
    if (domain == TN_POSITIVE && value <= 0) return "a number above 0";
    return domain == TN_NOT_NEGATIVE && value < 0 ? "a number that is not negative" : NULL;
}

/* What is wrong with an element whose parameters each lie in their domain; NULL if nothing is. */
static const char *element_flaw(const tn_model *model, int kind, int element) {
    const char *const no_rotation = "quat cannot be scaled to unit length";
    if (kind == TN_BODY && !tn_can_normalise(tn_quat_norm(model->bodies[element].frame.quat)))
        return no_rotation;
    if (kind == TN_JOINT && has_axis(model, element, 0) &&
        !tn_can_normalise(tn_norm(model->joints[element].axis)))
        return "axis cannot be scaled to unit length";
    if (kind != TN_GEOM) return NULL;
    const tn_geom *geom = &model->geoms[element];
    const double *solref = geom->surface.softness.solref;
    if ((solref[0] > 0) != (solref[1] > 0))
        return "solref mixes its two forms; give a time constant and a damping ratio above 0, or neither";
    return tn_can_normalise(tn_quat_norm(geom->frame.quat)) ? NULL : no_rotation;
}

tn_status tn_parameters_check(const tn_model *model, int kind, int element, tn_error *err) {
    for (const parameter_field *field = FIELDS; field < FIELDS + TN_COUNT_OF(FIELDS); field++) {
        for (int k = 0; field->kind == kind && k < field->length; k++) {
            const double value = field_values(field, model, element)[k];
            const char *advice = domain_advice(field->domain, value);
            if (!advice || !is_registered(field, model, element, k)) continue;
            if (field->length == 1)
                return tn_fail(err, TN_BAD_INPUT, "%s is %g; give %s", field->name, value, advice);
            return tn_fail(err, TN_BAD_INPUT, "%s.%d is %g; give %s", field->name, k, value, advice);
        }
    }
    const char *flaw = element_flaw(model, kind, element);
    return flaw ? tn_fail(err, TN_BAD_INPUT, "%s", flaw) : TN_OK;
}

/* Count the parameters, element by element, and also write them to `list` unless that is NULL. */
static int enumerate(const tn_model *model, tn_parameter *list) {
    int count = 0;
    for (int first = 0, end = 0; first < TN_COUNT_OF(FIELDS); first = end) {
        const int kind = FIELDS[first].kind;
        while (end < TN_COUNT_OF(FIELDS) && FIELDS[end].kind == kind) end++;
        const int elements = kind == TN_OPTIONS ? 1 : tn_model_count(model, kind);
        for (int element = 0; element < elements; element++)
            for (int row = first; row < end; row++)
                for (int k = 0; k < FIELDS[row].length; k++) {
                    if (!is_registered(&FIELDS[row], model, element, k)) continue;
                    if (list) list[count] = (tn_parameter){.field = row, .element = element, .component = k};
                    count++;
                }
    }
    return count;
}

bool tn_parameters_list(tn_namer *namer, tn_arena *arena) {
    tn_model *model = namer->model;
    model->parameters = tn_arena_array(arena, tn_parameter, enumerate(model, NULL));
    if (arena->failed) return false;
    model->parameter_count = enumerate(model, model->parameters);
    for (int p = 0; p < model->parameter_count; p++) {
        const tn_parameter *parameter = &model->parameters[p];
        const parameter_field *field = &FIELDS[parameter->field];
        const int number = field->length > 1 ? parameter->component : -1;
        if (field->kind == TN_OPTIONS)
            (void)tn_namer_give(namer, TN_PARAMETER, p, field->name, number);
        else
            tn_namer_give_dotted(namer, TN_PARAMETER, p, field->kind, parameter->element, field->name,
                                 number);
    }
    return !namer->failed;
}

void tn_parameters_locate(tn_model *model) {
    for (int p = 0; p < model->parameter_count; p++) {
        tn_parameter *parameter = &model->parameters[p];
        const double *values = field_values(&FIELDS[parameter->field], model, parameter->element);
        parameter->slot = tn_slot_of(model, values + parameter->component);
    }
}

tn_domain tn_parameter_domain(const tn_model *model, int parameter) {
    return FIELDS[model->parameters[parameter].field].domain;
}

double tn_parameter_value(const tn_model *model, int parameter) {
    return ((const double *)model)[model->parameters[parameter].slot];
}

tn_status tn_parameter_store(tn_model *model, int parameter, double value, tn_error *err) {
    const tn_parameter *entry = &model->parameters[parameter];
    const char *name = model->text + entry->name;
    const char *advice = domain_advice(tn_parameter_domain(model, parameter), value);
    if (advice) return tn_fail(err, TN_BAD_INPUT, "%s is %g; give %s", name, value, advice);
    double *slot = (double *)model + entry->slot;
    const double previous = *slot;
    *slot = value;
    const char *flaw = element_flaw(model, FIELDS[entry->field].kind, entry->element);
    if (flaw) {
        *slot = previous;
        return tn_fail(err, TN_BAD_INPUT, "%s = %g: %s", name, value, flaw);
    }
    model->revision++;
    return TN_OK;
}

tn_status tn_model_get(const tn_model *model, const char *parameter, double *value, tn_error *err) {
    if (!value) return tn_fail(err, TN_BAD_INPUT, "the place for the value is NULL");
    int index;
    TN_TRY(tn_model_find(model, TN_PARAMETER, parameter, &index, err));
    *value = tn_parameter_value(model, index);
    return TN_OK;
}
