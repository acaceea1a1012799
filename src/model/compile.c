#include "model/compile.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "model/block.h"
#include "model/inertia.h"
#include "model/layout.h"
#include "model/orientation.h"
#include "model/parameters.h"
#include "model/signals.h"

typedef struct {
    tn_draft *draft;
    tn_model model; /* Loose: its arrays lie in the arena and the namer. */
    tn_namer namer;
    tn_arena arena;
    tn_error *err;
} compiler;

/* Any of a draft's lists. */
typedef struct {
    tn_kind kind;
    void *items;
    int count;
    size_t stride;
} item_list;

#define ITEMS(kind, list) ((item_list){kind, (list).items, (list).count, sizeof *(list).items})

static tn_draft_item *item_at(item_list list, int position) {
    return (tn_draft_item *)((char *)list.items + (size_t)position * list.stride);
}

/* Given names come first, so that an unnamed element never takes one: it is "3", or else "3.1". */
static tn_status name_items(compiler *c, item_list list) {
    for (int i = 0; i < list.count; i++) {
        const tn_draft_item *item = item_at(list, i);
        if (item->name && *item->name && !tn_namer_give(&c->namer, list.kind, item->index, item->name, -1))
            return tn_fail_at(c->err, item->origin, "another %s already has the name '%s'",
                              tn_kind_word(list.kind), item->name);
    }
    for (int i = 0; i < list.count; i++) {
        const tn_draft_item *item = item_at(list, i);
        if (item->name && *item->name) continue;
        char stem[16];
        (void)snprintf(stem, sizeof stem, "%d", item->index);
        for (int tries = 0; !tn_namer_give(&c->namer, list.kind, item->index, stem, tries ? tries : -1);)
            tries++;
    }
    return c->namer.failed ? tn_out_of_memory(c->err) : TN_OK;
}

/* Name each element, let `finish` complete and check it, then check its parameters. */
static tn_status compile_items(compiler *c, item_list list, tn_status (*finish)(compiler *, const void *)) {
    TN_TRY(name_items(c, list));
    for (int i = 0; i < list.count; i++) {
        const tn_draft_item *item = item_at(list, i);
        tn_status status = finish(c, item);
        if (status == TN_OK) status = tn_parameters_check(&c->model, (int)list.kind, item->index, c->err);
        TN_TRY(tn_draft_blame(status, item, list.kind, c->err));
    }
    return TN_OK;
}

static tn_status finish_joint(compiler *c, const void *element) {
    const int index = ((const tn_draft_item *)element)->index;
    tn_joint *joint = &c->model.joints[index];
    const tn_body *body = &c->model.bodies[joint->body];
    if (joint->body == 0) return tn_fail(c->err, TN_BAD_INPUT, "the world cannot have joints");
    if (joint->type == TN_JOINT_FREE && (body->parent != 0 || body->joint_count > 1))
        return tn_fail(c->err, TN_BAD_INPUT, "a free joint must be the only joint of a child of the world");
    if (joint->first_dof + tn_joint_dof_count(joint->type) > c->model.joints[body->first_joint].first_dof + 6)
        return tn_fail(c->err, TN_BAD_INPUT, "its body has more than 6 degrees of freedom");
    for (int j = body->first_joint; j < index; j++)
        if (c->model.joints[j].type == TN_JOINT_BALL && joint->type != TN_JOINT_SLIDE)
            return tn_fail(c->err, TN_BAD_INPUT, "only slide joints may follow a ball joint in one body");
    if (joint->type == TN_JOINT_FREE) joint->pos = (tn_vec3){0};
    if (tn_joint_has_quaternion(joint->type)) joint->reference = 0;
    return TN_OK;
}

static tn_status finish_geom(compiler *c, const void *element) {
    const tn_draft_geom *given = element;
    tn_geom *geom = &c->model.geoms[given->item.index];
    const int condim = geom->surface.condim;
    if (condim != 1 && condim != 3 && condim != 4 && condim != 6)
        return tn_fail(c->err, TN_BAD_INPUT, "condim is %d; give 1, 3, 4 or 6", condim);
    if (given->mass < 0 || given->density < 0)
        return tn_fail(c->err, TN_BAD_INPUT, "%s is %g; give a number that is not negative",
                       given->mass < 0 ? "mass" : "density", given->mass < 0 ? given->mass : given->density);
    if (geom->type == TN_PLANE && c->model.bodies[geom->body].weld != 0)
        return tn_fail(c->err, TN_BAD_INPUT, "a plane must be fixed to the world");
    for (int k = tn_shape_size_count(geom->type); k < 3; k++) geom->size[k] = 0;
    return TN_OK;
}

static tn_status gather_inertia(compiler *c) {
    const tn_draft *draft = c->draft;
    const tn_draft_geom **geoms = tn_arena_array(&c->arena, const tn_draft_geom *, draft->geoms.count);
    if (c->arena.failed) return tn_out_of_memory(c->err);
    for (int g = 0; g < draft->geoms.count; g++)
        geoms[draft->geoms.items[g].item.index] = &draft->geoms.items[g];
    for (int first = 0, end = 0; first < draft->geoms.count; first = end) {
        const int body = c->model.geoms[first].body;
        while (end < draft->geoms.count && c->model.geoms[end].body == body) end++;
        const tn_draft_body *given = &draft->bodies.items[geoms[first]->geom.body];
        if (body > 0 && tn_inertia_is_from_geoms(&draft->inertia_rules, given))
            tn_inertia_from_geoms(&c->model.bodies[body], geoms + first, end - first);
    }
    return TN_OK;
}

static tn_status finish_body(compiler *c, const void *element) {
    const int index = ((const tn_draft_item *)element)->index;
    return index > 0 ? tn_inertia_apply_rules(&c->model.bodies[index], &c->draft->inertia_rules, c->err)
                     : TN_OK;
}

static tn_status finish_actuator(compiler *c, const void *element) {
    const tn_draft_actuator *given = element;
    tn_actuator *actuator = &c->model.actuators[given->item.index];
    actuator->act = actuator->reference_site = -1;
    if (!given->target) return tn_fail(c->err, TN_BAD_INPUT, "it names no joint to drive");
    if (actuator->ctrl_limited && !(actuator->ctrl_range[0] < actuator->ctrl_range[1]))
        return tn_fail(c->err, TN_BAD_INPUT, "ctrlrange must run from a lower to a higher value");
    if (actuator->force_limited && !(actuator->force_range[0] < actuator->force_range[1]))
        return tn_fail(c->err, TN_BAD_INPUT, "forcerange must run from a lower to a higher value");
    return tn_model_find(&c->model, TN_JOINT, given->target, &actuator->joint, c->err);
}

static tn_status compile_actuators(compiler *c) {
    c->model.nu = c->draft->actuators.count;
    c->model.actuators = tn_arena_array(&c->arena, tn_actuator, c->model.nu);
    if (c->arena.failed) return tn_out_of_memory(c->err);
    for (int a = 0; a < c->model.nu; a++) {
        c->draft->actuators.items[a].item.index = a;
        c->model.actuators[a] = c->draft->actuators.items[a].actuator;
    }
    return compile_items(c, ITEMS(TN_ACTUATOR, c->draft->actuators), finish_actuator);
}

static tn_status normalise_key(const tn_model *model, double *qpos, int given, tn_error *err) {
    for (int j = 0; j < model->joint_count; j++) {
        const tn_joint *joint = &model->joints[j];
        const int first = joint->first_qpos + tn_joint_scalar_count(joint->type);
        if (!tn_joint_has_quaternion(joint->type) || first >= given) continue;
        const tn_quat quat = tn_quat_load(qpos + first);
        if (first + 4 > given)
            return tn_fail(err, TN_BAD_INPUT, "qpos stops inside the quaternion that starts at qpos.%d",
                           first);
        /* MuJoCo reads four zeros as no rotation. */
        tn_quat_store(qpos + first,
                      tn_can_normalise(tn_quat_norm(quat)) ? tn_quat_unit(quat) : tn_quat_identity());
    }
    return TN_OK;
}

static tn_status finish_key(compiler *c, const void *element) {
    const tn_draft_key *given = element;
    tn_key *key = &c->model.keys[given->item.index];
    key->first_value = given->item.index * (tn_state_size(&c->model) + c->model.nu);
    key->qpos_given = given->given[TN_QPOS].count;
    double *values = c->model.key_values + key->first_value;
    for (tn_kind kind = TN_QPOS; kind <= TN_CTRL; kind++) {
        const tn_numbers numbers = given->given[kind];
        const int room = tn_model_count(&c->model, kind);
        if (numbers.count > room)
            return tn_fail(c->err, TN_BAD_INPUT, "%s has %d numbers, and the model has %d",
                           tn_kind_word(kind), numbers.count, room);
        if (numbers.count > 0) memcpy(values, numbers.values, (size_t)numbers.count * sizeof *values);
        values += room;
    }
    return normalise_key(&c->model, c->model.key_values + key->first_value, key->qpos_given, c->err);
}

static tn_status compile_keys(compiler *c) {
    tn_model *model = &c->model;
    model->key_count = c->draft->keys.count;
    if (__builtin_mul_overflow(model->key_count, tn_state_size(model) + model->nu, &model->key_value_count))
        return tn_out_of_memory(c->err);
    model->keys = tn_arena_array(&c->arena, tn_key, model->key_count);
    model->key_values = tn_arena_zeros(&c->arena, double, model->key_value_count);
    if (c->arena.failed) return tn_out_of_memory(c->err);
    for (int k = 0; k < model->key_count; k++) c->draft->keys.items[k].item.index = k;
    return compile_items(c, ITEMS(TN_KEY, c->draft->keys), finish_key);
}

static bool keep_texts(compiler *c) {
    c->model.notice_count = c->draft->notices.count;
    c->model.notices = tn_arena_array(&c->arena, tn_notice, c->model.notice_count);
    if (c->arena.failed) return false;
    for (int n = 0; n < c->model.notice_count; n++)
        c->model.notices[n].name = tn_namer_keep(&c->namer, c->draft->notices.items[n]);
    if (c->draft->document) c->model.document = tn_namer_keep(&c->namer, c->draft->document);
    return !c->namer.failed;
}

static tn_status compile_loose(compiler *c) {
    tn_draft *draft = c->draft;
    if (tn_parameters_check(&c->model, TN_OPTIONS, 0, c->err) != TN_OK) {
        tn_origin_prefix(c->err, draft->options_origin);
        return TN_BAD_INPUT;
    }
    if (!tn_lay_out(&c->model, draft, &c->arena)) return tn_out_of_memory(c->err);
    TN_TRY(compile_items(c, ITEMS(TN_JOINT, draft->joints), finish_joint));
    TN_TRY(compile_items(c, ITEMS(TN_GEOM, draft->geoms), finish_geom));
    TN_TRY(gather_inertia(c));
    TN_TRY(compile_items(c, ITEMS(TN_BODY, draft->bodies), finish_body));
    if (draft->inertia_rules.total_mass > 0)
        tn_inertia_scale_to_total(&c->model, draft->inertia_rules.total_mass);
    TN_TRY(compile_actuators(c));
    TN_TRY(compile_keys(c));
    if (!tn_signals_list(&c->namer, &c->arena) || !tn_parameters_list(&c->namer, &c->arena) || !keep_texts(c))
        return tn_out_of_memory(c->err);
    return TN_OK;
}

static tn_status store_settings(tn_model *model, const tn_draft *draft, tn_error *err) {
    for (int s = 0; s < draft->settings.count; s++) {
        const tn_draft_setting *setting = &draft->settings.items[s];
        int parameter;
        if (tn_model_find(model, TN_PARAMETER, setting->item.name, &parameter, err) == TN_OK &&
            tn_parameter_store(model, parameter, setting->value, err) == TN_OK)
            continue;
        tn_origin_prefix(err, setting->item.origin);
        return TN_BAD_INPUT;
    }
    return TN_OK;
}

tn_status tn_draft_compile(tn_draft *draft, tn_model **model, tn_error *err) {
    compiler c = {.draft = draft, .model = draft->options, .namer.model = &c.model, .err = err};
    *model = NULL;
    tn_status status = compile_loose(&c);
    if (status == TN_OK) status = tn_model_pack(&c.model, model, err);
    tn_namer_free(&c.namer);
    tn_arena_free(&c.arena);
    if (status != TN_OK) return status;
    tn_parameters_locate(*model);
    status = store_settings(*model, draft, err);
    if (status == TN_OK) return TN_OK;
    tn_model_free(*model);
    *model = NULL;
    return status;
}
