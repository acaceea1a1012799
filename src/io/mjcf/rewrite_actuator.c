/* Writing an actuator's changed dynamics, gain and bias. */
#include "io/mjcf/devices.h"
#include "io/mjcf/edit.h"
#include "io/mjcf/shortcuts.h"
#include "model/fields.h"
#include "model/parameters.h"

/* These keep their tag, and with it the names of their parameters. Any other becomes a <general>. */
#define KEPT_TAGS "position intvelocity velocity muscle pid orientation"
/* The parameters that are an attribute of that name under every tag, and have a row in rewrite.c. */
#define COMMON_FIELDS "gear cranklength damping dampingpoly armature delay ctrlrange forcerange actrange"
/* And those that <general> has an attribute for. */
#define RANGE_FIELDS "lengthrange velrange ffrange"

static void write_gain_and_bias(tn_mjcf_editor *editor, xmlNode *node, const tn_actuator *actuator) {
    double bias[TN_MUSCLE_NUMBERS] = {0};
    if (actuator->gain_type == TN_GAIN_MUSCLE)
        tn_mjcf_set_numbers(editor, node, "gainprm", actuator->muscle, TN_MUSCLE_NUMBERS);
    else
        tn_mjcf_set_numbers(editor, node, "gainprm", actuator->gain,
                            tn_gain_types[actuator->gain_type].parameter_count);
    if (actuator->bias_type == TN_BIAS_MUSCLE) {
        for (int k = 0; k < TN_MUSCLE_NUMBERS; k++) bias[k] = *tn_passive_number(actuator, k);
        tn_mjcf_set_numbers(editor, node, "biasprm", bias, TN_MUSCLE_NUMBERS);
    } else if (actuator->bias_type == TN_BIAS_AFFINE) {
        memcpy(bias, actuator->given_bias, sizeof actuator->given_bias);
        if (actuator->has_damping_ratio) bias[1] = -actuator->gain[0];
        /* A third bias above 0 is read as a damping ratio here, so a true one is left for <custom>. */
        if (bias[1] == -actuator->gain[0])
            bias[2] = actuator->has_damping_ratio ? actuator->damping_ratio : tn_min(bias[2], 0);
        tn_mjcf_set_numbers(editor, node, "biasprm", bias, TN_BIAS_PARAMETERS);
    }
}

/* What its saturation and its class gave it. */
static void spell_out_motor(tn_mjcf_editor *editor, xmlNode *node, const tn_actuator *actuator) {
    char input[32];
    tn_mjcf_set(editor, node, "input", tn_mjcf_input_of(input, actuator));
    tn_mjcf_set(editor, node, "forcelimited", actuator->force_limited ? "true" : "false");
    if (actuator->force_limited) tn_mjcf_set_numbers(editor, node, "forcerange", actuator->force_range, 2);
}

static void write_device(tn_mjcf_editor *editor, xmlNode *node, const tn_actuator *actuator) {
    const tn_mjcf_force_law law = tn_mjcf_law_of_device(actuator);
    const int count = actuator->gain_type == TN_GAIN_DC_MOTOR ? TN_ACTUATOR_NUMBERS : TN_BIAS_PARAMETERS;
    tn_mjcf_set_numbers(editor, node, "dynprm", law.dynamics, count);
    tn_mjcf_set_numbers(editor, node, "gainprm", law.gain, count);
    tn_mjcf_set_numbers(editor, node, "biasprm", law.bias, count);
}

/* Unlike a shortcut, <general> would take the whole law of its class. */
static void make_general(tn_mjcf_editor *editor, const tn_mjcf_source *source, const tn_actuator *actuator) {
    const tn_mjcf_force_law *inherited = &source->scope.defaults->actuator.law;
    xmlNode *node = source->node;
    if (tn_mjcf_is(node, "damper") || tn_mjcf_is(node, "adhesion"))
        tn_mjcf_set(editor, node, "ctrllimited", "true");
    if (tn_mjcf_is(node, "dcmotor")) spell_out_motor(editor, node, actuator);
    for (xmlAttr *attribute = node->properties, *next; attribute; attribute = next) {
        next = attribute->next;
        if (!tn_mjcf_actuator_takes("general", (const char *)attribute->name)) xmlRemoveProp(attribute);
    }
    tn_mjcf_rename(editor, node, "general");
    tn_mjcf_set(editor, node, "dyntype", tn_dynamics_types[actuator->activation].name);
    tn_mjcf_set(editor, node, "gaintype", tn_gain_types[actuator->gain_type].name);
    tn_mjcf_set(editor, node, "biastype", tn_bias_types[actuator->bias_type].name);
    if (inherited->act_early != actuator->act_early)
        tn_mjcf_set(editor, node, "actearly", actuator->act_early ? "true" : "false");
    if (inherited->act_count >= 0 || inherited->gain_type >= TN_GAIN_DC_MOTOR)
        tn_mjcf_set_numbers(editor, node, "actdim", &(double){actuator->act_count}, 1);
    if (inherited->inherit_range > 0) tn_mjcf_set(editor, node, "inheritrange", "0");
}

void tn_mjcf_spell_out_actuator(tn_mjcf_editor *editor, const tn_draft_item *item) {
    const tn_mjcf_source *source = item->source;
    const tn_actuator *actuator = &editor->wanted->actuators[item->index];
    if (!tn_mjcf_is(source->node, "general")) make_general(editor, source, actuator);
    if (tn_is_device(actuator)) {
        write_device(editor, source->node, actuator);
        return;
    }
    write_gain_and_bias(editor, source->node, actuator);
    const int count = tn_dynamics_types[actuator->activation].parameter_count;
    if (count > 0) tn_mjcf_set_numbers(editor, source->node, "dynprm", actuator->dynamics, count);
}

/* The compiler must not replace a range that is written out. */
static void keep_length_ranges(tn_mjcf_editor *editor) {
    if (editor->reader.length_search.keeps_given) return;
    editor->reader.length_search.keeps_given = true;
    TN_EACH_CHILD(section, tn_mjcf_root(editor)) {
        if (!tn_mjcf_is(section, "compiler")) continue;
        TN_EACH_CHILD(search, section) tn_mjcf_unset(search, "useexisting");
    }
}

static const double *values_of(const tn_field *field, const tn_actuator *actuator) {
    return (const double *)((const char *)actuator + field->offset);
}

static bool field_differs(const tn_mjcf_editor *editor, const tn_field *field, int index) {
    const double *stated = values_of(field, &editor->stated->actuators[index]),
                 *wanted = values_of(field, &editor->wanted->actuators[index]);
    for (int k = 0; k < field->length; k++)
        if (stated[k] != wanted[k] && (!field->applies || field->applies(editor->wanted, index, k)))
            return true;
    return false;
}

/* Where a shortcut is kept, each parameter has the name of its attribute. */
void tn_mjcf_rewrite_force_law(tn_mjcf_editor *editor, const tn_draft_item *item) {
    xmlNode *node = ((const tn_mjcf_source *)item->source)->node;
    const tn_actuator *wanted = &editor->wanted->actuators[item->index];
    if (tn_is_muscle(wanted)) keep_length_ranges(editor);
    for (const tn_field *field = tn_fields; field < tn_fields + tn_field_count; field++) {
        if (field->kind != TN_ACTUATOR || tn_word_position(COMMON_FIELDS, field->name) >= 0 ||
            !field_differs(editor, field, item->index))
            continue;
        const bool is_kept = tn_word_position(KEPT_TAGS, tn_mjcf_tag(node)) >= 0;
        if (!is_kept && tn_word_position(RANGE_FIELDS, field->name) < 0)
            tn_mjcf_spell_out_actuator(editor, item);
        else if (tn_mjcf_actuator_takes(tn_mjcf_tag(node), field->name))
            tn_mjcf_set_numbers(editor, node, field->name, values_of(field, wanted), field->length);
    }
}
