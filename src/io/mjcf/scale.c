/* Scaling everything but the tree's own geometry. Each parameter is multiplied as its dimension says, and is
 * written back as a fitted one would be. */
#include "io/mjcf/scale.h"

#include "model/block.h"
#include "model/compile.h"
#include "model/fields.h"

/* The factors of one element. Its coordinate is a length or an angle, and its force a force or a torque. */
typedef struct {
    double length, coordinate, force;
    double unit;            /* Of the coordinate, as far as forces follow it. */
    double control, signal; /* An actuator's control, and the same as far as forces follow it. */
} factors;

static const factors UNSCALED = {1, 1, 1, 1, 1, 1};

static factors linear(const tn_scaling *s) {
    return (factors){s->length, s->length, s->unit_mass * s->unit_length, s->unit_length, 1, 1};
}

static factors angular(const tn_scaling *s) {
    return (factors){s->length, 1, s->unit_mass * s->unit_length * s->unit_length, 1, 1, 1};
}

/* For what lies between two elements. */
static factors between(const tn_scaling *a, const tn_scaling *b) {
    if (tn_scales_alike(a, b)) return linear(a);
    return linear(&(tn_scaling){.length = sqrt(a->length * b->length),
                                .unit_length = sqrt(a->unit_length * b->unit_length),
                                .unit_mass = sqrt(a->unit_mass * b->unit_mass)});
}

/* A letter for each number of a field; the last stands for all further ones. */
static double factor_of(char letter, const factors *f) {
    switch (letter) {
    case 'L': return f->length;
    case 'Q': return f->coordinate;
    case 'F': return f->force;
    case 'K': return f->force / f->unit;
    case '2': return f->force / (f->unit * f->unit);
    case '3': return f->force / (f->unit * f->unit * f->unit);
    case 'C': return f->control;
    case 'G': return f->force / f->signal;
    case 'H': return f->force / (f->signal * f->unit);
    default: return 1;
    }
}

static const struct {
    const char *fields, *letters;
} DIMENSIONS[] = {
    {"torsional_friction rolling_friction torquescale cranklength", "L"},
    {"friction", "11L"},
    {"surfacevel", "LLL1"},
    {"ref springref range margin springlength lengthrange imax slewmax velrange", "Q"},
    {"solimp solimplimit solimpfriction", "11Q1"},
    {"frictionloss actuatorfrcrange forcerange ffrange force adhesion", "F"},
    {"stiffness damping armature kp kv ki", "K"},
    {"stiffnesspoly dampingpoly", "23"},
    {"ctrlrange actrange", "C"},
    {"gainprm", "GH"},
    {"biasprm", "FK"},
};

/* A field without a row has no dimension, or is scaled elsewhere. */
static const char *letters_of(const tn_field *field, const void *element) {
    if (field->kind == TN_GEOM && strcmp(field->name, "stiffness") == 0) return "1";
    if (field->kind == TN_ACTUATOR && strcmp(field->name, "range") == 0) return "1";
    if (field->kind == TN_ACTUATOR && strcmp(field->name, "biasprm") == 0 &&
        ((const tn_actuator *)element)->bias_type == TN_BIAS_MUSCLE)
        return "11F1";
    for (int d = 0; d < TN_COUNT_OF(DIMENSIONS); d++)
        if (tn_word_position(DIMENSIONS[d].fields, field->name) >= 0) return DIMENSIONS[d].letters;
    return "1";
}

/* Of an actuator or an equality, only the fields that its type has are taken. */
static void scale_fields(tn_model *model, tn_kind kind, int index, factors f) {
    if (f.length == 1 && f.coordinate == 1 && f.force == 1 && f.unit == 1) return;
    char *element = (char *)tn_model_element(model, kind, index);
    for (const tn_field *field = tn_fields; field < tn_fields + tn_field_count; field++) {
        const char *letter = field->kind == (int)kind ? letters_of(field, element) : NULL;
        for (int k = 0; letter && k < field->length; k++, letter += letter[1] != '\0')
            if ((kind != TN_ACTUATOR && kind != TN_EQUALITY) || !field->applies ||
                field->applies(model, index, k))
                ((double *)(element + field->offset))[k] *= factor_of(*letter, &f);
    }
}

static void scale_notes(const tn_scaler *s, const tn_draft_item *item, const char *vector, double factor) {
    const tn_mat3 map = {{{factor, 0, 0}}};
    if (factor != 1) tn_scale_key_notes(s->part, tn_mjcf_node_of(item), vector, 1, &map, (tn_vec3){0});
}

static factors joint_factors(const tn_scaler *s, int joint) {
    const tn_joint_type type = s->editor.stated->joints[joint].type;
    return type == TN_JOINT_FREE ? UNSCALED : (type == TN_JOINT_SLIDE ? linear : angular)(&s->joints[joint]);
}

/* A tendon is scaled only if its whole path is, and alike. A fixed one is a length if it has a slide. */
static factors tendon_factors(const tn_scaler *s, int index) {
    const tn_model *model = s->editor.stated;
    const tn_tendon *tendon = &model->tendons[index];
    const tn_scaling *first = NULL, *slide = NULL;
    for (int t = 0; t < 2 * tendon->term_count; t++) {
        const tn_tendon_term *term = &model->tendon_terms[tendon->first_term + t / 2];
        const tn_scaling *here = tendon->spatial ? &s->sites[term->sites[t % 2]] : &s->joints[term->joint];
        if (first &&
            (here->mass != first->mass || here->unit_length != first->unit_length ||
             here->unit_mass != first->unit_mass || (tendon->spatial && here->length != first->length)))
            return UNSCALED;
        if (!first) first = here;
        if (!slide && (tendon->spatial || model->joints[term->joint].type == TN_JOINT_SLIDE)) slide = here;
    }
    return slide ? linear(slide) : first ? angular(first) : UNSCALED;
}

static void scale_tendon(const tn_scaler *s, tn_model *model, int index) {
    const tn_tendon *tendon = &model->tendons[index];
    const factors f = tendon_factors(s, index);
    scale_fields(model, TN_TENDON, index, f);
    for (int t = 0; !tendon->spatial && t < tendon->term_count; t++) {
        tn_tendon_term *term = &model->tendon_terms[tendon->first_term + t];
        term->factor *= f.coordinate / joint_factors(s, term->joint).coordinate;
    }
}

static void scale_equality(const tn_scaler *s, tn_model *model, int index) {
    tn_equality *equality = &model->equalities[index];
    const int *objects = equality->objects;
    if (!tn_equality_joins_frames(equality)) {
        factors (*const of)(const tn_scaler *, int) =
            equality->type == TN_EQUALITY_JOINT ? joint_factors : tendon_factors;
        const factors first = of(s, objects[0]), second = objects[1] < 0 ? UNSCALED : of(s, objects[1]);
        for (int k = 0; k < 5; k++) equality->polynomial[k] *= first.coordinate / pow(second.coordinate, k);
        scale_fields(model, TN_EQUALITY, index, first);
    } else if (equality->sites[0] >= 0) {
        scale_fields(model, TN_EQUALITY, index,
                     between(&s->sites[equality->sites[0]], &s->sites[equality->sites[1]]));
    } else {
        const tn_scaling *first = &s->bodies[objects[0]],
                         *anchored = &s->bodies[objects[equality->type == TN_EQUALITY_WELD]];
        equality->anchor = tn_apply(&anchored->stretch, equality->anchor);
        equality->relative_pos = tn_apply(&first->stretch, equality->relative_pos);
        scale_fields(model, TN_EQUALITY, index, between(first, anchored));
    }
}

/* A gear with any translation makes a length, and its rotation then has a lever. */
static factors transmission_factors(const tn_scaler *s, const tn_actuator *actuator, bool *has_lever) {
    const tn_transmission drive = actuator->transmission;
    *has_lever = false;
    if (drive == TN_DRIVE_TENDON) return tendon_factors(s, actuator->tendon);
    if (drive == TN_DRIVE_BODY) return linear(&s->bodies[actuator->body]);
    if (drive == TN_DRIVE_CRANK) return linear(&s->sites[actuator->site]);
    if (drive != TN_DRIVE_SITE && s->editor.stated->joints[actuator->joint].type != TN_JOINT_FREE)
        return joint_factors(s, actuator->joint);
    *has_lever = tn_norm(tn_vec3_load(actuator->gear)) > 0;
    return (*has_lever ? linear : angular)(drive == TN_DRIVE_SITE ? &s->sites[actuator->site]
                                                                  : &s->joints[actuator->joint]);
}

/* A control is a setpoint of the coordinate, a pressure, or else a number. */
static factors actuator_factors(const tn_scaler *s, const tn_draft_item *item, bool *has_lever) {
    const tn_mjcf_source *source = item->source;
    const xmlNode *node = source->node;
    const tn_actuator *actuator = &s->editor.stated->actuators[item->index];
    factors f = transmission_factors(s, actuator, has_lever);
    const char *input = !tn_mjcf_is(node, "general")         ? NULL
                        : xmlHasProp(node, BAD_CAST "input") ? tn_mjcf_get(node, "input")
                                                             : source->scope.defaults->actuator.law.input;
    if (tn_mjcf_is_among(node, "position velocity intvelocity") || tn_is_device(actuator) ||
        (input && tn_word_position("pos vel", input) >= 0))
        f.control = f.coordinate, f.signal = f.unit;
    if (tn_mjcf_is(node, "cylinder") || (input && strcmp(input, "pressure") == 0))
        f.control = f.signal = f.force / (f.unit * f.unit);
    return f;
}

/* In a keyframe, a pid's setpoints and activations are of its coordinate, but for the feedforward force. */
static void scale_pid_notes(const tn_scaler *s, const tn_draft_item *item, const tn_actuator *pid,
                            factors f) {
    double each[3] = {f.coordinate, f.coordinate, f.coordinate};
    tn_mat3 map = {{{each[0], 0, 0}, {0, each[1], 0}, {0, 0, each[2]}}};
    tn_scale_key_notes(s->part, tn_mjcf_node_of(item), "act", pid->act_count, &map, (tn_vec3){0});
    if (tn_has_member(pid->setpoints, TN_SET_FORCE)) each[pid->ctrl_count - 1] = f.force;
    map = (tn_mat3){{{each[0], 0, 0}, {0, each[1], 0}, {0, 0, each[2]}}};
    tn_scale_key_notes(s->part, tn_mjcf_node_of(item), "ctrl", pid->ctrl_count, &map, (tn_vec3){0});
}

/* Its gains give a torque. MuJoCo scales its bound on a site as a force all the same. */
static void scale_orientation_servo(const tn_scaler *s, tn_model *model, int index) {
    tn_actuator *servo = &model->actuators[index];
    const bool on_site = servo->transmission == TN_DRIVE_SITE;
    const tn_scaling *scaling = on_site ? &s->sites[servo->site] : &s->joints[servo->joint];
    scale_fields(model, TN_ACTUATOR, index, angular(scaling));
    if (on_site) servo->force_range[1] /= scaling->unit_length;
}

static tn_status scale_actuator(const tn_scaler *s, tn_model *model, const tn_draft_item *item) {
    tn_actuator *actuator = &model->actuators[item->index];
    if (actuator->gain_type == TN_GAIN_ORIENTATION) {
        scale_orientation_servo(s, model, item->index);
        return TN_OK;
    }
    bool has_lever;
    const factors f = actuator_factors(s, item, &has_lever);
    if (actuator->gain_type == TN_GAIN_DC_MOTOR && f.force == 1 && f.coordinate == 1) return TN_OK;
    if (actuator->gain_type == TN_GAIN_DC_MOTOR)
        return tn_fail_at(s->part->err, item->origin,
                          "scaling the forces or the lengths of a dcmotor is not supported");
    for (int k = 3; has_lever && k < 6; k++) actuator->gear[k] *= f.length;
    const double third_bias = actuator->given_bias[2];
    scale_fields(model, TN_ACTUATOR, item->index, f);
    if (third_bias > 0) actuator->given_bias[2] = third_bias; /* MuJoCo takes it for a damping ratio. */
    if (tn_is_device(actuator)) {
        scale_pid_notes(s, item, actuator, f);
    } else {
        scale_notes(s, item, "ctrl", f.control);
        scale_notes(s, item, "act", f.control);
    }
    return TN_OK;
}

static factors object_factors(const tn_scaler *s, tn_object object) {
    bool has_lever;
    switch (object.type) {
    case TN_OBJECT_BODY:
    case TN_OBJECT_INERTIAL: return linear(&s->bodies[object.index]);
    case TN_OBJECT_GEOM: return linear(&s->geoms[object.index]);
    case TN_OBJECT_SITE: return linear(&s->sites[object.index]);
    case TN_OBJECT_JOINT: return joint_factors(s, object.index);
    case TN_OBJECT_TENDON: return tendon_factors(s, object.index);
    case TN_OBJECT_ACTUATOR:
        return transmission_factors(s, &s->editor.stated->actuators[object.index], &has_lever);
    default: return UNSCALED;
    }
}

static void scale_cutoff(const tn_scaler *s, const tn_draft_item *item) {
    const tn_sensor *sensor = &s->editor.stated->sensors[item->index];
    xmlNode *node = tn_mjcf_node_of(item);
    if (sensor->cutoff == 0) return;
    const factors f = object_factors(s, sensor->object);
    double factor = 1;
    if (tn_mjcf_is_among(node, "accelerometer velocimeter rangefinder jointpos jointvel jointlimitpos "
                               "jointlimitvel tendonpos tendonvel "
                               "tendonlimitpos tendonlimitvel actuatorpos actuatorvel framepos framelinvel "
                               "framelinacc subtreecom subtreelinvel"))
        factor = f.coordinate;
    if (tn_mjcf_is_among(node, "distance fromto"))
        factor = sqrt(f.length * object_factors(s, sensor->reference).length);
    if (tn_mjcf_is_among(
            node, "touch force jointactuatorfrc jointlimitfrc tendonactuatorfrc tendonlimitfrc actuatorfrc"))
        factor = f.force;
    if (tn_mjcf_is_among(node, "torque subtreeangmom")) factor = f.force * f.unit;
    if (factor != 1)
        tn_mjcf_set_numbers(&s->part->editor, node, "cutoff", (double[]){factor * sensor->cutoff}, 1);
}

static tn_status scale_parameters(const tn_scaler *s, tn_model *model) {
    const tn_draft *draft = &s->editor.reader.draft;
    for (int j = 0; j < draft->joints.count; j++) {
        const tn_draft_item *item = &draft->joints.items[j].item;
        const factors f = joint_factors(s, item->index);
        scale_fields(model, TN_JOINT, item->index, f);
        scale_notes(s, item, "qpos", f.coordinate);
        scale_notes(s, item, "qvel", f.coordinate);
        draft->joints.items[j].spring_damper[0] = 0; /* It is to stay as it is written. */
    }
    for (int g = 0; g < model->geom_count; g++) scale_fields(model, TN_GEOM, g, linear(&s->geoms[g]));
    for (int p = 0; p < draft->pairs.count; p++) {
        const tn_draft_item *item = &draft->pairs.items[p].item;
        const tn_geom_pair *pair = &model->pairs[item->index];
        const factors f = between(&s->geoms[pair->geoms[0]], &s->geoms[pair->geoms[1]]);
        scale_fields(model, TN_PAIR, item->index, f);
        if (pair->gap != 0)
            tn_mjcf_set_numbers(&s->part->editor, tn_mjcf_node_of(item), "gap",
                                (double[]){f.length * pair->gap}, 1);
    }
    for (int t = 0; t < model->tendon_count; t++) scale_tendon(s, model, t);
    for (int e = 0; e < model->equality_count; e++) scale_equality(s, model, e);
    for (int a = 0; a < draft->actuators.count; a++)
        TN_TRY(scale_actuator(s, model, &draft->actuators.items[a].item));
    for (int n = 0; n < draft->sensors.count; n++) scale_cutoff(s, &draft->sensors.items[n].item);
    return TN_OK;
}

static tn_status scale(tn_scaler *s, tn_model **stated, tn_model **wanted) {
    tn_draft *draft = &s->editor.reader.draft;
    tn_error *err = s->part->err;
    TN_TRY(tn_part_survey(s->part, TN_READ_LAYOUT, &s->editor.reader));
    TN_TRY(tn_draft_compile(draft, stated, err));
    TN_TRY(tn_model_copy(*stated, wanted, err));
    s->editor.stated = *stated;
    s->editor.wanted = *wanted;
    s->bodies = tn_arena_array(&draft->arena, tn_scaling, draft->bodies.count);
    s->joints = tn_arena_array(&draft->arena, tn_scaling, draft->joints.count);
    s->geoms = tn_arena_array(&draft->arena, tn_scaling, draft->geoms.count);
    s->sites = tn_arena_array(&draft->arena, tn_scaling, draft->sites.count);
    if (draft->arena.failed) return tn_out_of_memory(err);
    TN_TRY(tn_scale_tree(s));
    TN_TRY(scale_parameters(s, *wanted));
    tn_mjcf_rewrite_attributes(&s->editor);
    s->part->editor.failed |= s->editor.failed;
    return tn_part_status(s->part);
}

bool tn_mjcf_is_scaling(const xmlNode *node) {
    return tn_mjcf_is(node, "frame") && (tn_mjcf_get(node, "scale") || tn_mjcf_get(node, "massscale"));
}

tn_status tn_part_scale(tn_mjcf_part *part) {
    xmlNode *root = tn_part_root(part), *frame = root;
    while (frame && !tn_mjcf_is_scaling(frame)) frame = tn_mjcf_next_within(frame, root);
    if (!frame) return TN_OK;
    part->cause = tn_mjcf_origin(frame);
    TN_TRY(tn_part_split_keys(part));
    tn_scaler scaler = {.part = part};
    tn_model *stated = NULL, *wanted = NULL;
    const tn_status status = scale(&scaler, &stated, &wanted);
    tn_model_free(stated);
    tn_model_free(wanted);
    tn_part_survey_free(&scaler.editor.reader);
    return status;
}
