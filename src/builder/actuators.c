/* Actuators beyond those of a driven axis. The reader checks them once the model is finished. */
#include "builder/builder.h"

static bool is_word(const char *text) {
    return *text && strspn(text, "abcdefghijklmnopqrstuvwxyz") == strlen(text);
}

static tn_status add_actuator(tn_builder *builder, const char *name, const char *type,
                              const char *const *attributes) {
    tn_mjcf_editor *editor = &builder->editor;
    TN_TRY(tn_builder_check_name(builder, name));
    if (!type || !attributes)
        return tn_fail(&builder->failure, TN_BAD_INPUT, "its type or its attributes are NULL");
    if (tn_word_position(TN_ACTUATOR_TAGS, type) < 0)
        return tn_fail(&builder->failure, TN_BAD_INPUT, "its type is '%s'; give one of: " TN_ACTUATOR_TAGS,
                       type);
    xmlNode *node =
        tn_assembly_add(editor, tn_assembly_section(editor, "actuator"), type, name, builder->calls);
    for (; attributes[0]; attributes += 2) {
        if (!is_word(attributes[0]) || tn_builder_check_name(builder, attributes[1]) != TN_OK)
            return tn_fail(&builder->failure, TN_BAD_INPUT,
                           "'%s' must be an attribute's name, followed by its value", attributes[0]);
        tn_mjcf_set(editor, node, attributes[0], attributes[1]);
    }
    return TN_OK;
}

void tn_builder_actuator(tn_builder *builder, const char *name, const char *type,
                         const char *const *attributes) {
    if (tn_builder_begin(builder))
        tn_builder_end(builder, add_actuator(builder, name, type, attributes), "actuator", name);
}
