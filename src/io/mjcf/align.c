/* alignfree and <freejoint align>: a free body without children moves its frame to its inertial frame. */
#include "io/assembly.h"
#include "io/mjcf/part.h"

static bool asks_to_align(const tn_mjcf_part *part, const xmlNode *joint) {
    if (!tn_mjcf_is_among(joint, "joint freejoint") || tn_mjcf_has_value(joint, "align", "false"))
        return false;
    return part->editor.reader.aligns_free || tn_mjcf_has_value(joint, "align", "true");
}

/* The contents stay where they were, in a <frame> that undoes the move. */
static void align(tn_mjcf_part *part, const tn_draft_body *draft) {
    const tn_mjcf_source *source = draft->item.source;
    const tn_placement origin = {.quat = tn_quat_identity()},
                       frame = tn_placement_of(draft->body.frame.pos, draft->body.frame.quat),
                       inertial = tn_placement_of(draft->body.inertial.pos, draft->body.inertial.quat),
                       pose = tn_placement_enter(source->scope.frame, tn_placement_leave(&frame, inertial)),
                       back = tn_placement_enter(&inertial, origin);
    xmlNode *node = source->node, *contents = tn_part_new(part, node, "frame");
    if (!contents) return;
    tn_mjcf_remove_inertial(node);
    for (xmlNode *child = xmlFirstElementChild(node), *next; child; child = next) {
        next = xmlNextElementSibling(child);
        if (tn_mjcf_is_among(child, "joint freejoint")) continue;
        if (xmlIsBlankNode(child->prev)) tn_part_move(part, child->prev, contents);
        tn_part_move(part, child, contents);
    }
    tn_assembly_place(&part->editor, tn_part_append(part, node, contents), &back);
    tn_assembly_set_vector(&part->editor, node, "pos", pose.pos);
    tn_mjcf_set_orientation(&part->editor, node, pose.quat);
    tn_body centred = draft->body;
    centred.inertial = origin;
    tn_mjcf_set_inertial(&part->editor, node, &centred);
}

static tn_status align_all(tn_mjcf_part *part, tn_mjcf_reader *survey) {
    tn_draft *draft = &survey->draft;
    bool *adjusted;
    TN_TRY(tn_part_weigh(part, survey, &adjusted));
    bool *has_children = tn_arena_zeros(&draft->arena, bool, draft->bodies.count);
    if (draft->arena.failed) return tn_out_of_memory(part->err);
    for (int b = 0; b < draft->bodies.count; b++) has_children[draft->bodies.items[b].body.parent] = true;
    for (int j = 0; j < draft->joints.count; j++) {
        const tn_joint *joint = &draft->joints.items[j].joint;
        xmlNode *node = tn_mjcf_node_of(&draft->joints.items[j].item);
        if (joint->type == TN_JOINT_FREE && !has_children[joint->body] && asks_to_align(part, node))
            align(part, &draft->bodies.items[joint->body]);
        tn_mjcf_unset(node, "align");
    }
    return tn_part_status(part);
}

tn_status tn_part_align_free(tn_mjcf_part *part) {
    bool is_asked = false;
    TN_EACH_WITHIN(node, tn_part_root(part)) is_asked |= asks_to_align(part, node);
    tn_part_unset_compiler(part, "alignfree");
    if (!is_asked) return TN_OK;
    TN_TRY(tn_part_scale(part));
    tn_mjcf_reader survey;
    const tn_status status = align_all(part, &survey);
    tn_part_survey_free(&survey);
    return status;
}
