#include "model/draft.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "model/names.h"

static const tn_softness SOFTNESS = {.solref = {0.02, 1}, .solimp = {0.9, 0.95, 0.001, 0.5, 2}};

tn_status tn_draft_start(tn_draft *draft, tn_error *err) {
    *draft =
        (tn_draft){.options = {.timestep = 0.002,
                               .gravity = {0, 0, -9.81},
                               .magnetic = {0, -0.5, 0},
                               .impratio = 1,
                               .override = {.friction = {1, 1, 0.005, 0.0001, 0.0001}, .softness = SOFTNESS},
                               .noslip.tolerance = 1e-6},
                   .inertia_rules = {.source = TN_FROM_GEOMS_UNLESS_GIVEN}};
    tn_draft_body world = tn_draft_default_body();
    world.item.name = "world";
    return tn_list_push(&draft->bodies, world) ? TN_OK : tn_out_of_memory(err);
}

void tn_draft_free(tn_draft *draft) {
    free(draft->bodies.items);
    free(draft->joints.items);
    free(draft->geoms.items);
    free(draft->sites.items);
    free(draft->tendons.items);
    free(draft->equalities.items);
    free(draft->pairs.items);
    free(draft->exclusions.items);
    free(draft->actuators.items);
    free(draft->sensors.items);
    free(draft->cameras.items);
    free(draft->height_fields.items);
    free(draft->elevations.items);
    free(draft->hull_words.items);
    free(draft->keys.items);
    free(draft->notices.items);
    free(draft->files.items);
    tn_arena_free(&draft->arena);
}

tn_draft_body tn_draft_default_body(void) {
    return (tn_draft_body){.body = {.frame.quat = tn_quat_identity(), .inertial.quat = tn_quat_identity()}};
}

tn_draft_joint tn_draft_default_joint(void) {
    return (tn_draft_joint){.joint = {.type = TN_JOINT_HINGE,
                                      .axis = {0, 0, 1},
                                      .limit.softness = SOFTNESS,
                                      .friction.softness = SOFTNESS}};
}

tn_draft_geom tn_draft_default_geom(void) {
    const tn_surface surface = {
        .friction = {1, 0.005, 0.0001},
        .softness = SOFTNESS,
        .solmix = 1,
        .stiffness = 1e6,
        .dissipation = 1,
        .condim = 3,
    };
    const tn_geom geom = {.type = TN_SPHERE,
                          .mesh = -1,
                          .contype = 1,
                          .conaffinity = 1,
                          .frame.quat = tn_quat_identity(),
                          .surface = surface,
                          .fluid = {0.5, 0.25, 1.5, 1, 1}};
    return (tn_draft_geom){.geom = geom, .density = 1000, .mass = NAN};
}

tn_draft_site tn_draft_default_site(void) {
    return (tn_draft_site){
        .site = {
            .type = TN_SPHERE, .mesh = -1, .frame.quat = tn_quat_identity(), .size = {0.005, 0.005, 0.005}}};
}

tn_draft_tendon tn_draft_default_tendon(void) {
    return (tn_draft_tendon){.tendon = {.limit.softness = SOFTNESS, .friction.softness = SOFTNESS}};
}

tn_draft_equality tn_draft_default_equality(void) {
    return (tn_draft_equality){.equality = {.active = true,
                                            .relative_quat = tn_quat_identity(),
                                            .torque_scale = 1,
                                            .polynomial = {0, 1},
                                            .softness = SOFTNESS}};
}

tn_draft_pair tn_draft_default_pair(void) {
    return (tn_draft_pair){
        .pair = {.condim = 3, .friction = {1, 1, 0.005, 0.0001, 0.0001}, .softness = SOFTNESS}};
}

tn_draft_actuator tn_draft_default_actuator(void) {
    return (tn_draft_actuator){.actuator = {.gear = {1}}};
}

bool tn_draft_keep_block(tn_draft *draft, const void *block, size_t words, int *start) {
    if (!tn_list_reserve(&draft->hull_words, (size_t)draft->hull_words.count + words)) return false;
    *start = draft->hull_words.count;
    memcpy(draft->hull_words.items + *start, block, words * sizeof(double));
    draft->hull_words.count += (int)words;
    return true;
}

const char *tn_draft_keep(tn_draft *draft, const char *text) {
    const size_t size = strlen(text) + 1;
    char *copy = tn_arena_take(&draft->arena, size);
    return draft->arena.failed ? NULL : memcpy(copy, text, size);
}

bool tn_draft_note_file(tn_draft *draft, const char *path) {
    char real[PATH_MAX];
    if (!realpath(path, real)) return true;
    const char *kept = tn_draft_keep(draft, real);
    return kept && tn_list_push(&draft->files, kept);
}

tn_status tn_draft_notice(tn_draft *draft, tn_origin origin, tn_error *err, const char *format, ...) {
    tn_error notice;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(notice.message, sizeof notice.message, format, arguments);
    va_end(arguments);
    tn_origin_prefix(&notice, origin);
    const char *text = tn_draft_keep(draft, notice.message);
    return text && tn_list_push(&draft->notices, text) ? TN_OK : tn_out_of_memory(err);
}

void tn_origin_prefix(tn_error *err, tn_origin origin) {
    if (origin.file) tn_error_prefix(err, "%s:%d: ", origin.file, origin.line);
}

tn_status tn_draft_check_counts(const tn_draft *draft, tn_error *err) {
    const struct {
        tn_item_list list;
        const char *what;
    } kinds[] = {{TN_ITEMS(TN_BODY, draft->bodies), "bodies"},
                 {TN_ITEMS(TN_JOINT, draft->joints), "joints"},
                 {TN_ITEMS(TN_GEOM, draft->geoms), "geoms"},
                 {TN_ITEMS(TN_SITE, draft->sites), "sites"},
                 {TN_ITEMS(TN_TENDON, draft->tendons), "tendons"},
                 {TN_ITEMS(TN_EQUALITY, draft->equalities), "equalities"},
                 {TN_ITEMS(TN_PAIR, draft->pairs), "pairs"},
                 {TN_ITEMS(TN_ACTUATOR, draft->actuators), "actuators"},
                 {TN_ITEMS(TN_SENSOR, draft->sensors), "sensors"},
                 {TN_ITEMS(TN_KEY, draft->keys), "keyframes"}};
    for (int k = 0; k < TN_COUNT_OF(kinds); k++) {
        const int limit = kinds[k].list.kind == TN_BODY ? TN_MAX_BODIES : TN_MAX_ELEMENTS;
        if (kinds[k].list.count > limit)
            return tn_past_limit_at(err, tn_item_at(kinds[k].list, limit)->origin, limit, kinds[k].what);
    }
    return TN_OK;
}

tn_status tn_draft_blame(tn_status status, const tn_draft_item *item, tn_kind kind, tn_error *err) {
    if (status != TN_BAD_INPUT) return status;
    if (item->name && *item->name)
        tn_error_prefix(err, "%s '%s': ", tn_kind_word(kind), item->name);
    else
        tn_error_prefix(err, "%s: ", tn_kind_word(kind));
    tn_origin_prefix(err, item->origin);
    return status;
}
