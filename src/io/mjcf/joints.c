/* <joint> and <freejoint>. */
#include "io/mjcf/reader.h"

#define RECORD tn_mjcf_joint
static const tn_attribute JOINT_ROWS[] = {
    TN_KEYWORD("type", draft.joint.type, "free ball slide hinge"),
    TN_NUMBERS("pos", draft.joint.pos, 3, 3),
    TN_NUMBERS("axis", draft.joint.axis, 3, 3),
    TN_NUMBER("ref", draft.joint.reference),
    TN_NUMBER("damping", draft.joint.damping),
    TN_NUMBER("armature", draft.joint.armature),
    TN_KEYWORD("limited", position.limited, TN_CHOICES),
    TN_NUMBERS("range", position.range, 2, 2),
    TN_KEYWORD("actuatorfrclimited", actuator_force.limited, TN_CHOICES),
    TN_NUMBERS("actuatorfrcrange", actuator_force.range, 2, 2),
    TN_ONLY_ZERO("stiffness"),
    TN_ONLY_ZERO("springdamper"),
    TN_ONLY_ZERO("frictionloss"),
    TN_ONLY("actuatorgravcomp", "false | true"),
};
/* Passed over: what acts only with a limit, a spring or dry friction. */
TN_SCHEMA(JOINT, JOINT_ROWS,
          "name class group user margin springref solreflimit solimplimit solreffriction solimpfriction");

static const tn_attribute FREE_JOINT_ROWS[] = {
    TN_ONLY("align", "false auto | true"),
};
TN_SCHEMA(FREE_JOINT, FREE_JOINT_ROWS, "name group");
#undef RECORD

tn_status tn_mjcf_read_default_joint(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    tn_mjcf_joint *record = &scope.defaults->joint;
    return tn_mjcf_read_leaf(reader, node, &JOINT, record, &record->unsupported);
}

static tn_status refuse_limit(tn_mjcf_reader *reader, const xmlNode *node, const char *prefix,
                              const tn_mjcf_limit *limit) {
    bool acts;
    TN_TRY(tn_mjcf_limit_acts(reader, node, prefix, limit, &acts));
    if (!acts) return TN_OK;
    return tn_fail_at(reader->err, tn_mjcf_origin(node),
                      "<joint> limits (%srange=\"%g %g\") are not supported", prefix, limit->range[0],
                      limit->range[1]);
}

static tn_status add_joint(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope,
                           tn_draft_joint *draft) {
    tn_joint *joint = &draft->joint;
    TN_TRY(tn_mjcf_describe(reader, node, scope, &draft->item));
    joint->body = scope.body;
    if (joint->type == TN_JOINT_HINGE) joint->reference *= tn_mjcf_angle_unit(&reader->angles);
    if (scope.frame) {
        joint->pos = tn_placement_leave(scope.frame, (tn_placement){.pos = joint->pos}).pos;
        joint->axis = tn_apply(&scope.frame->rot, joint->axis);
    }
    return tn_list_push(&reader->draft.joints, *draft) ? TN_OK : tn_out_of_memory(reader->err);
}

tn_status tn_mjcf_read_joint(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    TN_TRY(tn_mjcf_select_class(reader, node, "class", &scope));
    tn_mjcf_joint record = scope.defaults->joint;
    TN_TRY(tn_mjcf_read_leaf(reader, node, &JOINT, &record, &record.unsupported));
    TN_TRY(tn_attributes_refuse(node, &record.unsupported, reader->err));
    /* MJCF ignores these limits on the joints to which they cannot apply. */
    const tn_joint_type type = record.draft.joint.type;
    if (type != TN_JOINT_FREE) TN_TRY(refuse_limit(reader, node, "", &record.position));
    if (!tn_joint_has_quaternion(type))
        TN_TRY(refuse_limit(reader, node, "actuatorfrc", &record.actuator_force));
    return add_joint(reader, node, scope, &record.draft);
}

/* Unlike <joint type="free">, this takes nothing from a default class. */
tn_status tn_mjcf_read_free_joint(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    tn_mjcf_joint record = {.draft = tn_draft_default_joint()};
    record.draft.joint.type = TN_JOINT_FREE;
    TN_TRY(tn_mjcf_read_leaf(reader, node, &FREE_JOINT, &record, NULL));
    return add_joint(reader, node, scope, &record.draft);
}
