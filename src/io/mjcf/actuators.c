/* <actuator>. */
#include "io/mjcf/reader.h"

#define RECORD tn_mjcf_actuator
static const tn_attribute MOTOR_ROWS[] = {
    TN_TEXT("joint", draft.target),
    TN_NUMBERS("gear", draft.actuator.gear, 1, 6),
    TN_KEYWORD("ctrllimited", ctrl.limited, TN_CHOICES),
    TN_NUMBERS("ctrlrange", ctrl.range, 2, 2),
    TN_KEYWORD("forcelimited", force.limited, TN_CHOICES),
    TN_NUMBERS("forcerange", force.range, 2, 2),
    TN_ONLY_ZERO("damping"),
    TN_ONLY_ZERO("armature"),
    TN_ONLY_ZERO("delay"),
    TN_ONLY_ZERO("nsample"),
    TN_REFUSED("jointinparent"),
    TN_REFUSED("tendon"),
    TN_REFUSED("site"),
    TN_REFUSED("refsite"),
    TN_REFUSED("cranksite"),
    TN_REFUSED("slidersite"),
};
TN_SCHEMA(MOTOR, MOTOR_ROWS, "name class group user lengthrange cranklength interp");
#undef RECORD

/* A class has one actuator, whichever tag describes it. A motor takes the gear and ranges of any kind. */
tn_status tn_mjcf_read_default_actuator(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    tn_mjcf_actuator *record = &scope.defaults->actuator;
    tn_schema schema = MOTOR;
    schema.open = !tn_mjcf_is(node, "motor");
    return tn_mjcf_read_leaf(reader, node, &schema, record, &record->unsupported);
}

static tn_status read_motor(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    tn_mjcf_actuator record = scope.defaults->actuator;
    tn_actuator *actuator = &record.draft.actuator;
    TN_TRY(tn_mjcf_read_leaf(reader, node, &MOTOR, &record, &record.unsupported));
    TN_TRY(tn_attributes_refuse(node, &record.unsupported, reader->err));
    TN_TRY(tn_mjcf_limit_acts(reader, node, "ctrl", &record.ctrl, &actuator->ctrl_limited));
    TN_TRY(tn_mjcf_limit_acts(reader, node, "force", &record.force, &actuator->force_limited));
    memcpy(actuator->ctrl_range, record.ctrl.range, sizeof actuator->ctrl_range);
    memcpy(actuator->force_range, record.force.range, sizeof actuator->force_range);
    TN_TRY(tn_mjcf_describe(reader, node, scope, &record.draft.item));
    return tn_list_push(&reader->draft.actuators, record.draft) ? TN_OK : tn_out_of_memory(reader->err);
}

tn_status tn_mjcf_read_actuators(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_mjcf_child CHILDREN[] = {
        {"motor", read_motor}, {TN_OTHER_ACTUATORS " plugin", tn_mjcf_refuse}, {0}};
    return tn_mjcf_read_children(reader, node, CHILDREN, scope);
}
