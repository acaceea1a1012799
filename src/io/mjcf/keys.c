/* Keyframes across changes of the layout. */
#include <stdlib.h>

#include "base/number.h"
#include "io/mjcf/part.h"
#include "model/compile.h"

enum { QPOS, QVEL, ACT, CTRL, MPOS, MQUAT, VECTOR_COUNT };
static const char *const VECTORS[VECTOR_COUNT] = {"qpos", "qvel", "act", "ctrl", "mpos", "mquat"};

/* The numbers that one element has in one vector. */
typedef struct {
    xmlNode *node;
    int count;
    double fallback[7]; /* What they are if a key does not give them; any further ones are 0. */
} slot;

/* For each vector, its slots in order. A body that is not mocap has an empty one. */
typedef struct {
    tn_mjcf_reader survey;
    slot *slots[VECTOR_COUNT];
    int slot_count[VECTOR_COUNT];
    xmlNode **keys;
    int key_count;
} layout;

static void place_joint(layout *l, const tn_model *model, const tn_draft_item *item) {
    const tn_joint *joint = &model->joints[item->index];
    const tn_placement *frame = &model->bodies[joint->body].frame;
    slot *qpos = &l->slots[QPOS][item->index];
    *qpos = (slot){tn_mjcf_node_of(item), tn_joint_qpos_count(joint->type), {joint->reference}};
    l->slots[QVEL][item->index] = (slot){qpos->node, tn_joint_dof_count(joint->type), {0}};
    if (joint->type == TN_JOINT_BALL) qpos->fallback[0] = 1;
    if (joint->type != TN_JOINT_FREE) return;
    tn_vec3_store(qpos->fallback, frame->pos);
    tn_quat_store(qpos->fallback + 3, tn_quat_unit(frame->quat));
}

static void place_mocap(layout *l, const tn_draft_body *body) {
    slot *pos = &l->slots[MPOS][body->item.index], *quat = &l->slots[MQUAT][body->item.index];
    *pos = (slot){tn_mjcf_node_of(&body->item), 3, {0}};
    *quat = (slot){pos->node, 4, {0}};
    tn_vec3_store(pos->fallback, body->body.frame.pos);
    tn_quat_store(quat->fallback, tn_quat_unit(body->body.frame.quat));
}

static void place_actuator(layout *l, const tn_model *model, const tn_draft_item *item) {
    const tn_actuator *actuator = &model->actuators[item->index];
    l->slots[CTRL][item->index] = (slot){tn_mjcf_node_of(item), actuator->ctrl_count, {0}};
    l->slots[ACT][item->index] = (slot){tn_mjcf_node_of(item), actuator->act_count, {0}};
}

static tn_status lay_out(tn_mjcf_part *part, layout *l) {
    tn_draft *draft = &l->survey.draft;
    TN_TRY(tn_part_survey(part, TN_READ_LAYOUT, &l->survey));
    const int counts[VECTOR_COUNT] = {draft->joints.count,    draft->joints.count, draft->actuators.count,
                                      draft->actuators.count, draft->bodies.count, draft->bodies.count};
    for (int v = 0; v < VECTOR_COUNT; v++) {
        l->slot_count[v] = counts[v];
        l->slots[v] = tn_arena_zeros(&draft->arena, slot, counts[v]);
    }
    l->key_count = draft->keys.count;
    l->keys = tn_arena_array(&draft->arena, xmlNode *, l->key_count);
    if (draft->arena.failed) return tn_out_of_memory(part->err);
    for (int k = 0; k < l->key_count; k++) l->keys[k] = tn_mjcf_node_of(&draft->keys.items[k].item);
    draft->keys.count = draft->sensors.count = draft->pairs.count = draft->exclusions.count = 0;
    tn_model *model;
    TN_TRY(tn_draft_compile(draft, &model, part->err));
    for (int j = 0; j < draft->joints.count; j++) place_joint(l, model, &draft->joints.items[j].item);
    for (int b = 0; b < draft->bodies.count; b++)
        if (draft->bodies.items[b].body.mocap) place_mocap(l, &draft->bodies.items[b]);
    for (int a = 0; a < draft->actuators.count; a++)
        place_actuator(l, model, &draft->actuators.items[a].item);
    tn_model_free(model);
    return TN_OK;
}

static tn_status split_vector(tn_mjcf_part *part, layout *l, int key, int vector) {
    const tn_attribute row = {.name = VECTORS[vector], .type = TN_READ_LIST};
    tn_numbers given = {0};
    TN_TRY(tn_mjcf_read_branch(&l->survey, l->keys[key], &(tn_schema){&row, 1, "", true}, &given));
    int first = 0;
    for (int s = 0; s < l->slot_count[vector] && first < given.count; s++) {
        const slot *at = &l->slots[vector][s];
        const int count = at->count < given.count - first ? at->count : given.count - first;
        if (count == 0) continue;
        TN_TRY(tn_part_spend(part, 1, 0));
        tn_part_add_note(part, at->node, VECTORS[vector], key + 1,
                         tn_part_numbers(part, given.values + first, count));
        first += at->count;
    }
    if (first < given.count)
        return tn_fail_at(part->err, tn_mjcf_origin(l->keys[key]),
                          "<key> %s has %d numbers, and the model has %d", VECTORS[vector], given.count,
                          first);
    tn_mjcf_unset(l->keys[key], VECTORS[vector]);
    return tn_part_status(part);
}

/* A key's vector while it is put together. */
typedef struct {
    TN_LIST(double) values;
    int slots_done;
} assembly;

/* Bring the vector up to and through a slot, and put the note's numbers there. */
static tn_status take_note(tn_mjcf_part *part, assembly *a, const slot *slots, int s, const xmlNode *note) {
    for (; a->slots_done <= s; a->slots_done++) {
        const slot *at = &slots[a->slots_done];
        TN_TRY(tn_part_spend(part, 0, 8.0 * at->count + 1));
        for (int k = 0; k < at->count; k++)
            if (!tn_list_push(&a->values, k < TN_COUNT_OF(at->fallback) ? at->fallback[k] : 0))
                return tn_out_of_memory(part->err);
    }
    const char *text = (const char *)note->content;
    for (int k = a->values.count - slots[s].count; k < a->values.count; k++) {
        double value;
        if (tn_number_parse(text, &value, &text)) a->values.items[k] = value;
    }
    return TN_OK;
}

static tn_status gather(tn_mjcf_part *part, const layout *l, int vector, assembly *by_key) {
    const slot *slots = l->slots[vector];
    for (int s = 0; s < l->slot_count[vector]; s++)
        for (const xmlNode *note = slots[s].node ? slots[s].node->children : NULL; note; note = note->next)
            if (tn_mjcf_is_note(note) && tn_mjcf_is(note, VECTORS[vector]))
                TN_TRY(take_note(part, &by_key[tn_xml_line(note) - 1], slots, s, note));
    for (int k = 0; k < l->key_count; k++)
        if (by_key[k].values.count > 0)
            tn_mjcf_set(&part->editor, l->keys[k], VECTORS[vector],
                        tn_part_numbers(part, by_key[k].values.items, by_key[k].values.count));
    return tn_part_status(part);
}

static tn_status join_vector(tn_mjcf_part *part, layout *l, int vector) {
    assembly *by_key = tn_arena_zeros(&l->survey.draft.arena, assembly, l->key_count);
    if (l->survey.draft.arena.failed) return tn_out_of_memory(part->err);
    const tn_status status = gather(part, l, vector, by_key);
    for (int k = 0; k < l->key_count; k++) free(by_key[k].values.items);
    return status;
}

tn_status tn_part_split_keys(tn_mjcf_part *part) {
    if (part->key_count == 0) return TN_OK;
    layout l;
    tn_status status = lay_out(part, &l);
    for (int i = 0; status == TN_OK && i < l.key_count * VECTOR_COUNT; i++)
        status = split_vector(part, &l, i / VECTOR_COUNT, i % VECTOR_COUNT);
    tn_part_survey_free(&l.survey);
    return status;
}

static bool has_key_notes(const tn_mjcf_part *part) {
    TN_EACH_WITHIN(element, tn_part_root(part)) {
        for (const xmlNode *node = element->children; node; node = node->next)
            if (tn_mjcf_is_note(node) && tn_mjcf_is_among(node, TN_KEY_NOTES)) return true;
    }
    return false;
}

tn_status tn_part_join_keys(tn_mjcf_part *part) {
    if (!has_key_notes(part)) return TN_OK;
    layout l;
    tn_status status = lay_out(part, &l);
    for (int v = 0; status == TN_OK && v < VECTOR_COUNT; v++) status = join_vector(part, &l, v);
    tn_part_survey_free(&l.survey);
    return status;
}
