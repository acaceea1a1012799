/* fusestatic: a body without joints becomes a <frame> of its parent, which takes on its mass. */
#include "io/mjcf/references.h"
#include "model/inertia.h"

/* What a body that stays has taken on. */
typedef struct {
    tn_body total;      /* Its mass and inertia with those of the bodies fused so far. */
    bool has_grown;     /* One of those had mass. */
    bool needs_numbers; /* The geoms alone would not give the total. */
} sum;

typedef struct {
    tn_mjcf_part *part;
    tn_mjcf_reader survey;
    bool *adjusted;
    xmlHashTable *named; /* The bodies that something names, and the sites of force and torque sensors. */
    /* For each body of the survey: */
    bool *stays;
    int *host;            /* The body that it ends up in: itself, if it stays. */
    tn_placement *within; /* Its frame in that body. */
    sum *sums;
} fusion;

static bool note_named(fusion *f) {
    bool noted = true;
    TN_EACH_WITHIN(node, tn_part_root(f->part)) {
        for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
            const char *kind = tn_mjcf_kind_named(attribute);
            if (kind && (strcmp(kind, "body") == 0 || tn_mjcf_is_among(node, "force torque")))
                noted &= tn_mjcf_names_add(f->named, kind, tn_mjcf_value(attribute));
        }
    }
    return noted;
}

static bool is_in_fluid(const tn_draft *draft) {
    return draft->options.density > 0 || draft->options.viscosity > 0;
}

static void mark_needed_bodies(fusion *f) {
    const tn_draft *draft = &f->survey.draft;
    f->stays[0] = true;
    for (int j = 0; j < draft->joints.count; j++) f->stays[draft->joints.items[j].joint.body] = true;
    for (int s = 0; s < draft->sites.count; s++)
        f->stays[draft->sites.items[s].site.body] |=
            tn_mjcf_names_have(f->named, "site", draft->sites.items[s].item.name);
    for (int g = 0; is_in_fluid(draft) && g < draft->geoms.count; g++)
        f->stays[draft->geoms.items[g].geom.body] |= draft->geoms.items[g].geom.has_fluid_shape;
    for (int b = 1; b < draft->bodies.count; b++) {
        const tn_draft_body *body = &draft->bodies.items[b];
        f->stays[b] |= body->body.mocap || tn_mjcf_names_have(f->named, "body", body->item.name) ||
                       tn_mjcf_has_value(tn_mjcf_node_of(&body->item), "fuse", "false");
    }
}

/* Whether the forces on the two would differ as one body. */
static bool fusing_changes_forces(const fusion *f, int b, int host) {
    const tn_draft *draft = &f->survey.draft;
    const tn_body *body = &draft->bodies.items[b].body;
    if (host == 0) return false;
    if (draft->inertia_rules.source == TN_FROM_GEOMS_ALWAYS && (f->adjusted[b] || f->adjusted[host]))
        return true;
    return body->mass > 0 &&
           (body->gravcomp != draft->bodies.items[host].body.gravcomp || is_in_fluid(draft));
}

static void choose_hosts(fusion *f) {
    const tn_draft *draft = &f->survey.draft;
    for (int b = 1; b < draft->bodies.count; b++) {
        const tn_draft_body *body = &draft->bodies.items[b];
        const int parent = body->body.parent, host = f->host[parent];
        const bool is_numbered = body->has_inertial || f->adjusted[b];
        f->stays[b] |= fusing_changes_forces(f, b, host);
        f->host[b] = f->stays[b] ? b : host;
        f->sums[b] = (sum){.total = body->body, .needs_numbers = is_numbered};
        if (f->stays[b]) continue;
        const tn_placement frame =
            tn_placement_leave(f->stays[parent] ? NULL : &f->within[parent], body->body.frame);
        f->within[b] = tn_placement_derived(frame.pos, frame.quat);
        if (host == 0) continue;
        tn_body moved = body->body;
        moved.inertial = tn_placement_leave(&f->within[b], moved.inertial);
        if (moved.mass > 0) tn_inertia_combine(&f->sums[host].total, &moved);
        f->sums[host].has_grown |= moved.mass > 0;
        f->sums[host].needs_numbers |= is_numbered;
    }
}

static bool holds_body(xmlNode *node) {
    if (!tn_mjcf_is(node, "frame")) return tn_mjcf_is(node, "body");
    TN_EACH_CHILD(child, node) {
        if (holds_body(child)) return true;
    }
    return false;
}

/* Move the bodies in `from` to the end of `to`, in their order and in copies of their frames. */
static void move_bodies(tn_mjcf_part *part, xmlNode *from, xmlNode *to) {
    const xmlNode *last = xmlLastElementChild(from);
    for (xmlNode *child = xmlFirstElementChild(from), *next; child && to; child = next) {
        next = child == last ? NULL : xmlNextElementSibling(child);
        if (!holds_body(child)) continue;
        if (tn_mjcf_is(child, "frame")) {
            xmlNode *twin = tn_part_append(part, to, tn_part_new(part, child, NULL));
            if (twin) tn_mjcf_unset(twin, "name");
            move_bodies(part, child, twin);
            continue;
        }
        child->_private = (void *)tn_mjcf_origin(child).file;
        tn_mjcf_unlink(child);
        tn_part_append(part, to, child);
    }
}

static bool holds_geom_or_site(xmlNode *node) {
    if (!tn_mjcf_is(node, "frame")) return tn_mjcf_is_among(node, "geom site camera light");
    TN_EACH_CHILD(child, node) {
        if (holds_geom_or_site(child)) return true;
    }
    return false;
}

/* A body's own geoms and sites are numbered before those that it takes on, so its bodies must come last. */
static void put_bodies_last(tn_mjcf_part *part, xmlNode *node) {
    bool after_body = false, in_order = true;
    TN_EACH_CHILD(child, node) {
        after_body |= holds_body(child);
        in_order &= !(after_body && holds_geom_or_site(child));
    }
    if (!in_order) move_bodies(part, node, node);
}

static void turn_into_frame(tn_mjcf_part *part, xmlNode *node) {
    tn_mjcf_remove_inertial(node);
    tn_mjcf_rename(&part->editor, node, "frame");
    for (xmlAttr *attribute = node->properties, *next; attribute; attribute = next) {
        next = attribute->next;
        if (tn_word_position(TN_POSE_ATTRIBUTES " childclass", (const char *)attribute->name) < 0)
            xmlRemoveProp(attribute);
    }
}

static void rewrite(fusion *f) {
    tn_mjcf_part *part = f->part;
    const tn_draft *draft = &f->survey.draft;
    bool *has_fused_child = f->adjusted;
    memset(has_fused_child, 0, (size_t)draft->bodies.count * sizeof *has_fused_child);
    for (int b = 1; b < draft->bodies.count; b++)
        has_fused_child[draft->bodies.items[b].body.parent] |= !f->stays[b];
    if (has_fused_child[0]) {
        tn_part_join_worlds(part);
        put_bodies_last(part, tn_part_section(part, "worldbody"));
    }
    for (int b = 1; b < draft->bodies.count; b++) {
        xmlNode *node = tn_mjcf_node_of(&draft->bodies.items[b].item);
        if (has_fused_child[b]) put_bodies_last(part, node);
        if (!f->stays[b])
            turn_into_frame(part, node);
        else if (f->sums[b].has_grown && f->sums[b].needs_numbers)
            tn_mjcf_set_inertial(&part->editor, node, &f->sums[b].total);
    }
}

static tn_status fuse(fusion *f) {
    TN_TRY(tn_part_weigh(f->part, &f->survey, &f->adjusted));
    tn_draft *draft = &f->survey.draft;
    f->stays = tn_arena_zeros(&draft->arena, bool, draft->bodies.count);
    f->host = tn_arena_zeros(&draft->arena, int, draft->bodies.count);
    f->within = tn_arena_array(&draft->arena, tn_placement, draft->bodies.count);
    f->sums = tn_arena_array(&draft->arena, sum, draft->bodies.count);
    if (draft->arena.failed || !note_named(f)) return tn_out_of_memory(f->part->err);
    mark_needed_bodies(f);
    choose_hosts(f);
    rewrite(f);
    return tn_part_status(f->part);
}

tn_status tn_part_fuse_static(tn_mjcf_part *part) {
    if (!part->editor.reader.fuses_static) return TN_OK;
    fusion f = {.part = part, .named = xmlHashCreate(0)};
    const tn_status status = fuse(&f);
    xmlHashFree(f.named, NULL);
    tn_part_survey_free(&f.survey);
    tn_part_unset_compiler(part, "fusestatic");
    return status;
}
