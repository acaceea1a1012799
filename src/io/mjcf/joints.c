/* <joint> and <freejoint>. */
#include "base/number.h"
#include "io/mjcf/reader.h"

#define RECORD tn_mjcf_joint
static const tn_attribute JOINT_ROWS[] = {
    TN_KEYWORD("type", draft.joint.type, "free ball slide hinge"),
    TN_NUMBERS("pos", draft.joint.pos, 3, 3),
    TN_NUMBERS("axis", draft.joint.axis, 3, 3),
    TN_NUMBER("ref", draft.joint.reference),
    TN_NUMBERS("damping", draft.joint.own.damping, 1, 3),
    TN_NUMBER("armature", draft.joint.own.armature),
    TN_NUMBERS("stiffness", draft.joint.stiffness, 1, 3),
    TN_NUMBER("springref", draft.joint.spring_reference),
    TN_NUMBERS("springdamper", draft.spring_damper, 2, 2),
    TN_LIMIT_AND_FRICTION_ROWS(draft.joint),
    TN_FLAG("actuatorgravcomp", draft.joint.actuator_gravcomp, "false true"),
};
TN_SCHEMA(JOINT, JOINT_ROWS, "name class group user");

static const tn_attribute FREE_JOINT_ROWS[] = {
    TN_ONLY("align", TN_CHOICES),
};
TN_SCHEMA(FREE_JOINT, FREE_JOINT_ROWS, "name group");
#undef RECORD

bool tn_mjcf_gives_polynomial(const xmlNode *node) {
    const char *stiffness = tn_mjcf_get(node, "stiffness"), *damping = tn_mjcf_get(node, "damping");
    return (stiffness && tn_word_count(stiffness) > 1) || (damping && tn_word_count(damping) > 1);
}

tn_status tn_mjcf_read_default_joint(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    tn_mjcf_joint *record = &scope.defaults->joint;
    record->draft.joint.has_polynomials |= tn_mjcf_gives_polynomial(node);
    return tn_mjcf_read_leaf(reader, node, &JOINT, record, &record->unsupported);
}

/* The joint's own attribute is read again, since it may have more digits than a double. */
static void convert_angles(const xmlNode *node, const char *attribute, double unit, double *angles,
                           int count) {
    const char *text = tn_mjcf_get(node, attribute);
    for (int k = 0; k < count; k++)
        if (!text || !tn_number_parse_scaled(text, unit, &angles[k], &text)) angles[k] *= unit;
}

static tn_status add_joint(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope,
                           tn_draft_joint *draft) {
    tn_joint *joint = &draft->joint;
    TN_TRY(tn_mjcf_describe(reader, node, scope, &draft->item));
    joint->body = scope.body;
    const double unit = tn_mjcf_joint_unit(&reader->angles, joint);
    convert_angles(node, "ref", unit, &joint->reference, 1);
    convert_angles(node, "springref", unit, &joint->spring_reference, 1);
    convert_angles(node, "range", unit, joint->limit.range, 2);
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
    record.draft.joint.has_polynomials |= tn_mjcf_gives_polynomial(node);
    /* MJCF ignores these limits on the joints to which they cannot apply. */
    tn_joint *joint = &record.draft.joint;
    if (joint->type != TN_JOINT_FREE)
        TN_TRY(
            tn_mjcf_limit_acts(reader, node, "", record.limited, joint->limit.range, &joint->limit.limited));
    if (!tn_joint_has_quaternion(joint->type))
        TN_TRY(tn_mjcf_limit_acts(reader, node, "actuatorfrc", record.actuator_force_limited,
                                  joint->actuator_force_range, &joint->actuator_force_limited));
    const double *tuning = record.draft.spring_damper;
    if ((tuning[0] != 0 || tuning[1] != 0) && !(tuning[0] > 0 && tuning[1] > 0))
        return tn_fail_at(reader->err, tn_mjcf_origin(node),
                          "<joint> springdamper needs two numbers above 0");
    return add_joint(reader, node, scope, &record.draft);
}

/* Unlike <joint type="free">, this takes nothing from a default class. */
tn_status tn_mjcf_read_free_joint(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    tn_mjcf_joint record = {.draft = tn_draft_default_joint()};
    record.draft.joint.type = TN_JOINT_FREE;
    TN_TRY(tn_mjcf_read_leaf(reader, node, &FREE_JOINT, &record, NULL));
    return add_joint(reader, node, scope, &record.draft);
}

/* The joint's mean inertia at the reference pose then moves with that time constant and damping ratio. */
void tn_mjcf_tune_springs(const tn_draft *draft, tn_model *model) {
    for (int j = 0; j < draft->joints.count; j++) {
        const tn_draft_joint *given = &draft->joints.items[j];
        const double time = given->spring_damper[0], ratio = given->spring_damper[1];
        if (time == 0) continue;
        tn_joint *joint = &model->joints[given->item.index];
        const int count = tn_joint_dof_count(joint->type);
        double weight = 0;
        for (int k = 0; k < count; k++) weight += model->dofs[joint->first_dof + k].inverse_weight;
        joint->stiffness = count / (weight * time * time * ratio * ratio);
        joint->own.damping[0] = 2 * count / (weight * time);
    }
}
