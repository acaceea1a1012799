#include "model/compile.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "model/block.h"
#include "model/fluid_shape.h"
#include "model/history_layout.h"
#include "model/inertia.h"
#include "model/layout.h"
#include "model/orientation.h"
#include "model/pairs.h"
#include "model/parameters.h"
#include "model/resolve.h"
#include "model/sensor_scene.h"
#include "model/signals.h"
#include "model/tendon_path.h"
#include "shapes/descriptor.h"

typedef struct {
    tn_draft *draft;
    tn_model model; /* Loose: its arrays lie in the arena and the namer. */
    tn_namer namer;
    tn_arena arena;
    tn_error *err;
} compiler;

/* Given names come first, so that an unnamed element never takes one: it is "3", or else "3.1". */
static tn_status name_items(compiler *c, tn_item_list list) {
    for (int i = 0; i < list.count; i++) {
        const tn_draft_item *item = tn_item_at(list, i);
        if (item->name && *item->name && !tn_namer_give(&c->namer, list.kind, item->index, item->name, -1))
            return tn_fail_at(c->err, item->origin, "another %s already has the name '%s'",
                              tn_kind_word(list.kind), item->name);
    }
    for (int i = 0; i < list.count; i++) {
        const tn_draft_item *item = tn_item_at(list, i);
        if (item->name && *item->name) continue;
        char stem[16];
        (void)snprintf(stem, sizeof stem, "%d", item->index);
        for (int tries = 0; !tn_namer_give(&c->namer, list.kind, item->index, stem, tries ? tries : -1);)
            tries++;
    }
    return c->namer.failed ? tn_out_of_memory(c->err) : TN_OK;
}

/* Name each element, let `finish` complete and check it, then check its parameters. */
static tn_status compile_items(compiler *c, tn_item_list list,
                               tn_status (*finish)(compiler *, const void *)) {
    TN_TRY(name_items(c, list));
    for (int i = 0; i < list.count; i++) {
        const tn_draft_item *item = tn_item_at(list, i);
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
    const int dof_end = joint->first_dof + tn_joint_dof_count(joint->type);
    if (dof_end > TN_MAX_DOFS) return tn_past_limit(c->err, TN_MAX_DOFS, "degrees of freedom");
    if (dof_end - c->model.trees[body->tree].first_dof > TN_MAX_TREE_DOFS)
        return tn_past_limit(c->err, TN_MAX_TREE_DOFS, "degrees of freedom in one tree");
    if (joint->type == TN_JOINT_FREE && (body->parent != 0 || body->joint_count > 1))
        return tn_fail(c->err, TN_BAD_INPUT, "a free joint must be the only joint of a child of the world");
    if (dof_end > c->model.joints[body->first_joint].first_dof + 6)
        return tn_fail(c->err, TN_BAD_INPUT, "its body has more than 6 degrees of freedom");
    for (int j = body->first_joint; j < index; j++)
        if (c->model.joints[j].type == TN_JOINT_BALL && joint->type != TN_JOINT_SLIDE)
            return tn_fail(c->err, TN_BAD_INPUT, "only slide joints may follow a ball joint in one body");
    if (joint->type == TN_JOINT_FREE) joint->pos = (tn_vec3){0};
    if (tn_joint_has_quaternion(joint->type)) joint->reference = joint->spring_reference = 0;
    return TN_OK;
}

static tn_status check_condim(int condim, tn_error *err) {
    if (condim == 1 || condim == 3 || condim == 4 || condim == 6) return TN_OK;
    return tn_fail(err, TN_BAD_INPUT, "condim is %d; give 1, 3, 4 or 6", condim);
}

static tn_status finish_geom(compiler *c, const void *element) {
    const tn_draft_geom *given = element;
    tn_geom *geom = &c->model.geoms[given->item.index];
    TN_TRY(check_condim(geom->surface.condim, c->err));
    if (given->mass < 0 || given->density < 0)
        return tn_fail(c->err, TN_BAD_INPUT, "%s is %g; give a number that is not negative",
                       given->mass < 0 ? "mass" : "density", given->mass < 0 ? given->mass : given->density);
    if (geom->type == TN_PLANE && c->model.bodies[geom->body].tree >= 0)
        return tn_fail(c->err, TN_BAD_INPUT, "a plane must be fixed to the world");
    if (given->inert) geom->type = TN_MESH;
    for (int k = tn_shape_size_count(geom->type); geom->mesh < 0 && k < 3; k++) geom->size[k] = 0;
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
    const tn_body *body = &c->model.bodies[index];
    if (body->mocap && (body->parent != 0 || body->joint_count > 0))
        return tn_fail(c->err, TN_BAD_INPUT, "a mocap body must be a child of the world, without joints");
    return index > 0 ? tn_inertia_apply_rules(&c->model.bodies[index], &c->draft->inertia_rules, c->err)
                     : TN_OK;
}

static tn_status finish_site(compiler *c, const void *element) {
    const tn_site *site = &((const tn_draft_site *)element)->site;
    return tn_shape_descriptors[site->type]->clip_ray || site->mesh >= 0
               ? TN_OK
               : tn_fail(c->err, TN_BAD_INPUT, "its type must be a primitive solid, or a mesh that it names");
}

static tn_status finish_pair(compiler *c, const void *element) {
    return check_condim(((const tn_draft_pair *)element)->pair.condim, c->err);
}

static tn_status finish_tendon(compiler *c, const void *element) {
    return tn_resolve_tendon(&c->model, element, c->err);
}

static tn_status finish_equality(compiler *c, const void *element) {
    return tn_resolve_equality(&c->model, element, c->err);
}

static tn_status finish_actuator(compiler *c, const void *element) {
    return tn_resolve_actuator(&c->model, element, c->err);
}

static tn_status finish_sensor(compiler *c, const void *element) {
    return tn_resolve_sensor(&c->model, element, c->err);
}

/* Number a list in its own order, and copy out the struct that follows each item. */
static void *copy_in_order(compiler *c, tn_item_list list, size_t size, int *count) {
    char *array = tn_arena_take(&c->arena, (size_t)list.count * size);
    *count = list.count;
    for (int i = 0; !c->arena.failed && i < list.count; i++) {
        tn_item_at(list, i)->index = i;
        memcpy(array + (size_t)i * size, tn_item_at(list, i) + 1, size);
    }
    return array;
}

static tn_status finish_height_field(compiler *c, const void *element) {
    (void)c, (void)element;
    return TN_OK;
}

static tn_status compile_height_fields(compiler *c) {
    const tn_item_list fields = TN_ITEMS(TN_HFIELD, c->draft->height_fields);
    c->model.height_fields = copy_in_order(c, fields, sizeof(tn_height_field), &c->model.height_field_count);
    c->model.elevations = c->draft->elevations.items;
    c->model.elevation_count = c->draft->elevations.count;
    return c->arena.failed ? tn_out_of_memory(c->err) : compile_items(c, fields, finish_height_field);
}

/* The elements that refer to others by name, each kind after those that it may name. */
static tn_status compile_referrers(compiler *c) {
    tn_model *model = &c->model;
    tn_draft *draft = c->draft;
    TN_TRY(tn_pairs_sort(model, draft, c->err));
    TN_TRY(tn_exclusions_list(model, draft, &c->arena, c->err));
    const tn_item_list pairs = TN_ITEMS(TN_PAIR, draft->pairs), tendons = TN_ITEMS(TN_TENDON, draft->tendons),
                       equalities = TN_ITEMS(TN_EQUALITY, draft->equalities),
                       actuators = TN_ITEMS(TN_ACTUATOR, draft->actuators),
                       sensors = TN_ITEMS(TN_SENSOR, draft->sensors);
    model->pairs = copy_in_order(c, pairs, sizeof(tn_geom_pair), &model->pair_count);
    model->tendons = copy_in_order(c, tendons, sizeof(tn_tendon), &model->tendon_count);
    model->equalities = copy_in_order(c, equalities, sizeof(tn_equality), &model->equality_count);
    model->actuators = copy_in_order(c, actuators, sizeof(tn_actuator), &model->actuator_count);
    model->sensors = copy_in_order(c, sensors, sizeof(tn_sensor), &model->sensor_count);
    tn_fluid_shapes_list(model, &c->arena);
    tn_tendon_terms_reserve(model, draft, &c->arena);
    if (c->arena.failed) return tn_out_of_memory(c->err);
    TN_TRY(compile_items(c, pairs, finish_pair));
    TN_TRY(compile_items(c, tendons, finish_tendon));
    TN_TRY(tn_tendon_dofs_list(model, &c->arena, c->err));
    TN_TRY(compile_items(c, equalities, finish_equality));
    TN_TRY(compile_items(c, actuators, finish_actuator));
    if (!tn_add_further_axes(model, &c->arena)) return tn_out_of_memory(c->err);
    return compile_items(c, sensors, finish_sensor);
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

/* Copy `size` numbers for each of the leading mocap bodies, to `part` of its pose. As in MuJoCo, a body that
 * the list does not cover whole keeps its own. */
static tn_status copy_key_poses(const tn_model *model, const char *attribute, tn_numbers given, int size,
                                double *part, tn_error *err) {
    if (given.count > size * model->mocap_count)
        return tn_fail(err, TN_BAD_INPUT,
                       "%s has %d numbers; give %d for each of the model's %d mocap bodies", attribute,
                       given.count, size, model->mocap_count);
    for (int first = 0; first + size <= given.count; first += size, part += TN_POSE_SIZE) {
        memcpy(part, given.values + first, (size_t)size * sizeof *part);
        if (size == 4 && !tn_can_normalise(tn_quat_norm(tn_quat_load(part))))
            tn_quat_store(part, tn_quat_identity());
    }
    return TN_OK;
}

static tn_status finish_key_poses(const tn_model *model, const tn_draft_key *given, tn_error *err) {
    const int count = model->mocap_count * TN_POSE_SIZE;
    double *poses = model->key_poses + given->item.index * count;
    for (int i = 0; i < count; i++) poses[i] = NAN;
    TN_TRY(copy_key_poses(model, "mpos", given->mocap_pos, 3, poses, err));
    return copy_key_poses(model, "mquat", given->mocap_quat, 4, poses + TN_POSE_QUAT, err);
}

static tn_status finish_key(compiler *c, const void *element) {
    const tn_draft_key *given = element;
    tn_key *key = &c->model.keys[given->item.index];
    key->first_value = given->item.index * (tn_state_size(&c->model) + c->model.nu);
    key->qpos_given = given->given[TN_QPOS].count;
    double *values = c->model.key_values + key->first_value;
    for (tn_kind kind = TN_QPOS; kind <= TN_CTRL; kind++) {
        const tn_numbers numbers = given->given[kind];
        const int room = tn_model_count(&c->model, kind),
                  most = kind == TN_ACT ? room - c->model.history_size : room;
        if (numbers.count > most)
            return tn_fail(c->err, TN_BAD_INPUT, "%s has %d numbers, and the model has %d",
                           tn_kind_word(kind), numbers.count, most);
        if (numbers.count > 0) memcpy(values, numbers.values, (size_t)numbers.count * sizeof *values);
        values += room;
    }
    TN_TRY(finish_key_poses(&c->model, given, c->err));
    return normalise_key(&c->model, c->model.key_values + key->first_value, key->qpos_given, c->err);
}

static tn_status compile_keys(compiler *c) {
    tn_model *model = &c->model;
    model->key_count = c->draft->keys.count;
    const int pose_size = model->mocap_count * TN_POSE_SIZE,
              key_size = tn_state_size(model) + model->nu + pose_size;
    if (key_size > 0 && model->key_count > TN_MAX_KEY_VALUES / key_size)
        return tn_past_limit_at(c->err, c->draft->keys.items[TN_MAX_KEY_VALUES / key_size].item.origin,
                                TN_MAX_KEY_VALUES, "numbers in all keyframes, written out in full");
    model->key_value_count = model->key_count * (key_size - pose_size);
    model->key_pose_count = model->key_count * pose_size;
    model->key_poses = tn_arena_array(&c->arena, double, model->key_pose_count);
    model->keys = tn_arena_array(&c->arena, tn_key, model->key_count);
    model->key_values = tn_arena_zeros(&c->arena, double, model->key_value_count);
    if (c->arena.failed) return tn_out_of_memory(c->err);
    for (int k = 0; k < model->key_count; k++) c->draft->keys.items[k].item.index = k;
    return compile_items(c, TN_ITEMS(TN_KEY, c->draft->keys), finish_key);
}

/* Each file once. */
static bool list_files(compiler *c) {
    tn_model *model = &c->model;
    model->files = tn_arena_array(&c->arena, tn_input_file, c->draft->files.count);
    for (int f = 0; !c->arena.failed && f < c->draft->files.count; f++)
        model->file_count +=
            tn_namer_give(&c->namer, TN_FILE, model->file_count, c->draft->files.items[f], -1);
    return !c->arena.failed && !c->namer.failed;
}

static bool keep_texts(compiler *c) {
    c->model.notice_count = c->draft->notices.count;
    c->model.notices = tn_arena_array(&c->arena, tn_notice, c->model.notice_count);
    if (c->arena.failed) return false;
    for (int n = 0; n < c->model.notice_count; n++)
        c->model.notices[n].name = tn_namer_keep(&c->namer, c->draft->notices.items[n]);
    if (c->draft->document) c->model.document = tn_namer_keep(&c->namer, c->draft->document);
    if (c->draft->folder) c->model.folder = tn_namer_keep(&c->namer, c->draft->folder);
    return !c->namer.failed;
}

static tn_status compile_loose(compiler *c) {
    tn_draft *draft = c->draft;
    if (tn_parameters_check(&c->model, TN_OPTIONS, 0, c->err) != TN_OK) {
        tn_origin_prefix(c->err, draft->options_origin);
        return TN_BAD_INPUT;
    }
    TN_TRY(tn_draft_check_counts(draft, c->err));
    if (!tn_lay_out(&c->model, draft, &c->arena)) return tn_out_of_memory(c->err);
    TN_TRY(compile_items(c, TN_ITEMS(TN_JOINT, draft->joints), finish_joint));
    TN_TRY(compile_height_fields(c));
    TN_TRY(compile_items(c, TN_ITEMS(TN_GEOM, draft->geoms), finish_geom));
    c->model.hull_words = draft->hull_words.items;
    c->model.hull_word_count = draft->hull_words.count;
    TN_TRY(gather_inertia(c));
    TN_TRY(compile_items(c, TN_ITEMS(TN_BODY, draft->bodies), finish_body));
    for (tn_geom *geom = c->model.geoms; geom < c->model.geoms + c->model.geom_count; geom++)
        if (geom->mesh >= 0) tn_snap_mesh_frame(&geom->frame, &c->model.bodies[geom->body].inertial);
    if (draft->inertia_rules.total_mass > 0)
        tn_inertia_scale_to_total(&c->model, draft->inertia_rules.total_mass);
    TN_TRY(compile_items(c, TN_ITEMS(TN_SITE, draft->sites), finish_site));
    TN_TRY(compile_referrers(c));
    if (!tn_sensor_scene_list(&c->model, draft, &c->arena)) return tn_out_of_memory(c->err);
    TN_TRY(tn_histories_lay_out(&c->model, draft, c->err));
    TN_TRY(compile_keys(c));
    if (!tn_signals_list(&c->namer, &c->arena) || !tn_parameters_list(&c->namer, &c->arena) ||
        !list_files(c) || !keep_texts(c))
        return tn_out_of_memory(c->err);
    return TN_OK;
}

tn_status tn_draft_compile(tn_draft *draft, tn_model **model, tn_error *err) {
    compiler c = {.draft = draft, .model = draft->options, .namer.model = &c.model, .err = err};
    *model = NULL;
    tn_status status = compile_loose(&c);
    if (status == TN_OK) status = tn_model_pack(&c.model, model, err);
    tn_namer_free(&c.namer);
    tn_arena_free(&c.arena);
    if (status == TN_OK) tn_parameters_locate(*model);
    return status;
}
