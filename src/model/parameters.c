#include "model/parameters.h"

#include "base/error.h"
#include "model/block.h"
#include "model/fields.h"
#include "model/integers.h"
#include "model/law.h"
#include "shapes/descriptor.h"

int tn_shape_size_count(tn_shape_type type) {
    return tn_shape_descriptors[type]->size_count;
}

static bool is_registered(const tn_field *field, const tn_model *model, int element, int component) {
    return !field->applies || field->applies(model, element, component);
}

static int field_length(const tn_field *field, const tn_model *model, int element) {
    if (field->length == TN_PER_SAMPLE) return model->height_fields[element].adjustable;
    return field->length == TN_PER_TERM ? model->tendons[element].term_count : field->length;
}

static const double *field_value(const tn_field *field, const tn_model *model, int element, int component) {
    if (field->length == TN_PER_SAMPLE)
        return &model->elevations[model->height_fields[element].first + component];
    if (field->length == TN_PER_TERM) {
        const tn_tendon_term *term = &model->tendon_terms[model->tendons[element].first_term + component];
        return (const double *)((const char *)term + field->offset);
    }
    const char *owner =
        field->kind == TN_OPTIONS ? (const void *)model : tn_model_element(model, field->kind, element);
    return (const double *)(owner + field->offset) + component;
}

/* What to give instead of a value outside the domain; NULL for one inside. */
static const char *domain_advice(tn_domain domain, double value) {
    if (!isfinite(value)) return "a finite number";
    if (domain == TN_POSITIVE && value <= 0) return "a number above 0";
    return domain == TN_NOT_NEGATIVE && value < 0 ? "a number that is not negative" : NULL;
}

tn_status tn_parameters_check(const tn_model *model, int kind, int element, tn_error *err) {
    for (const tn_field *field = tn_fields; field < tn_fields + tn_field_count; field++) {
        for (int k = 0; field->kind == kind && k < field_length(field, model, element); k++) {
            const double value = *field_value(field, model, element, k);
            const char *advice = domain_advice(field->domain, value);
            if (!advice || !is_registered(field, model, element, k)) continue;
            if (field->length == 1)
                return tn_fail(err, TN_BAD_INPUT, "%s is %g; give %s", field->name, value, advice);
            return tn_fail(err, TN_BAD_INPUT, "%s.%d is %g; give %s", field->name, k, value, advice);
        }
    }
    const char *flaw = tn_element_flaw(model, kind, element);
    return flaw ? tn_fail(err, TN_BAD_INPUT, "%s", flaw) : TN_OK;
}

/* Count the parameters, element by element, and also write them to `list` unless that is NULL. */
static int enumerate(const tn_model *model, tn_parameter *list) {
    int count = 0;
    for (int first = 0, end = 0; first < tn_field_count; first = end) {
        const int kind = tn_fields[first].kind;
        while (end < tn_field_count && tn_fields[end].kind == kind) end++;
        const int elements = kind == TN_OPTIONS ? 1 : tn_model_count(model, kind);
        for (int element = 0; element < elements; element++)
            for (int row = first; row < end; row++)
                for (int k = 0; k < field_length(&tn_fields[row], model, element); k++) {
                    if (!is_registered(&tn_fields[row], model, element, k)) continue;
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
        const tn_field *field = &tn_fields[parameter->field];
        const int number = field->length != 1 ? parameter->component : -1;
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
        const double *value =
            field_value(&tn_fields[parameter->field], model, parameter->element, parameter->component);
        parameter->slot = tn_slot_of(model, value);
    }
}

tn_domain tn_parameter_domain(const tn_model *model, int parameter) {
    return tn_fields[model->parameters[parameter].field].domain;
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
    const char *flaw = tn_element_flaw(model, tn_fields[entry->field].kind, entry->element);
    if (flaw) {
        *slot = previous;
        return tn_fail(err, TN_BAD_INPUT, "%s = %g: %s", name, value, flaw);
    }
    model->revision++;
    return TN_OK;
}

#define NO_RESTITUTION                                                                                       \
    "the mujoco law has no restitution; choose the coulomb law first (--law coulomb), or get a bounce from " \
    "a damping ratio solref.1 below 1"

bool tn_parameter_is_restitution(const tn_model *model, int parameter) {
    const tn_field *field = &tn_fields[model->parameters[parameter].field];
    return field->kind == TN_GEOM && field->offset == offsetof(tn_geom, surface.restitution);
}

tn_status tn_parameter_check_law(const tn_model *model, int parameter, double value, tn_error *err) {
    if (tn_law_of(model)->restitution || !tn_parameter_is_restitution(model, parameter) || value == 0 ||
        value == tn_parameter_value(model, parameter))
        return TN_OK;
    return tn_fail(err, TN_BAD_INPUT, "%s: " NO_RESTITUTION, tn_model_name(model, TN_PARAMETER, parameter));
}

const char *tn_law_notice(const tn_model *model) {
    for (int g = 0; !tn_law_of(model)->restitution && g < model->geom_count; g++)
        if (model->geoms[g].surface.restitution > 0)
            return "the model's restitution is not applied: " NO_RESTITUTION;
    return NULL;
}

tn_status tn_model_get(const tn_model *model, const char *parameter, double *value, tn_error *err) {
    if (!value) return tn_fail(err, TN_BAD_INPUT, "the place for the value is NULL");
    const int *integer = tn_integer_find(model, parameter);
    if (integer) {
        *value = *integer;
        return TN_OK;
    }
    int index;
    TN_TRY(tn_model_find(model, TN_PARAMETER, parameter, &index, err));
    *value = tn_parameter_value(model, index);
    return TN_OK;
}
