/* The masses of bodies, for the steps that must know them before the model is compiled. */
#include "io/mjcf/part.h"
#include "model/inertia.h"

static tn_status weigh_geoms(tn_draft *draft, tn_error *err) {
    int *ends = tn_arena_zeros(&draft->arena, int, draft->bodies.count + 1);
    const tn_draft_geom **sorted = tn_arena_array(&draft->arena, const tn_draft_geom *, draft->geoms.count);
    if (draft->arena.failed) return tn_out_of_memory(err);
    for (int g = 0; g < draft->geoms.count; g++) ends[draft->geoms.items[g].geom.body + 1]++;
    for (int b = 0; b < draft->bodies.count; b++) ends[b + 1] += ends[b];
    for (int g = 0; g < draft->geoms.count; g++)
        sorted[ends[draft->geoms.items[g].geom.body]++] = &draft->geoms.items[g];
    for (int b = 1; b < draft->bodies.count; b++)
        if (tn_inertia_is_from_geoms(&draft->inertia_rules, &draft->bodies.items[b]))
            tn_inertia_from_geoms(&draft->bodies.items[b].body, sorted + ends[b - 1], ends[b] - ends[b - 1]);
    return TN_OK;
}

tn_status tn_part_weigh(tn_mjcf_part *part, tn_mjcf_reader *survey, bool **adjusted) {
    tn_draft *draft = &survey->draft;
    TN_TRY(tn_part_survey(part, TN_READ_MASSES, survey));
    *adjusted = tn_arena_zeros(&draft->arena, bool, draft->bodies.count);
    TN_TRY(weigh_geoms(draft, part->err));
    for (int b = 1; b < draft->bodies.count; b++) {
        tn_body *body = &draft->bodies.items[b].body;
        const tn_body before = *body;
        TN_TRY(tn_draft_blame(tn_inertia_apply_rules(body, &draft->inertia_rules, part->err),
                              &draft->bodies.items[b].item, TN_BODY, part->err));
        (*adjusted)[b] = body->mass != before.mass;
        for (int k = 0; k < 3; k++) (*adjusted)[b] |= body->inertia[k] != before.inertia[k];
    }
    return TN_OK;
}

void tn_part_unset_compiler(tn_mjcf_part *part, const char *attribute) {
    TN_EACH_SECTION(section, part, "compiler") tn_mjcf_unset(section, attribute);
}

tn_status tn_part_settle_masses(tn_mjcf_part *part) {
    static const char *const RULES[] = {"boundmass", "boundinertia", "inertiafromgeom"};
    tn_mjcf_reader survey;
    bool *adjusted;
    const tn_status status = tn_part_weigh(part, &survey, &adjusted);
    const tn_draft *draft = &survey.draft;
    for (int b = 1; status == TN_OK && b < draft->bodies.count; b++) {
        const tn_draft_body *body = &draft->bodies.items[b];
        xmlNode *node = tn_mjcf_node_of(&body->item);
        if (tn_mjcf_has_note(node, TN_WEIGHED_NOTE)) continue;
        if (!body->has_inertial || adjusted[b] || tn_inertia_is_from_geoms(&draft->inertia_rules, body))
            tn_mjcf_set_inertial(&part->editor, node, &body->body);
        tn_part_add_note(part, node, TN_WEIGHED_NOTE, 1, "");
    }
    tn_part_survey_free(&survey);
    for (int r = 0; r < TN_COUNT_OF(RULES); r++) tn_part_unset_compiler(part, RULES[r]);
    return status == TN_OK ? tn_part_status(part) : status;
}
