/* Scaling the tree of bodies. Positions follow the stretch exactly, and orientations stay. */
#include "base/number.h"
#include "io/assembly.h"
#include "io/mjcf/scale.h"
#include "model/inertia.h"
#include "model/parameters.h"

/* A direction within about 2 degrees of an axis of the stretch counts as aligned. */
static const double ALIGNED = 0.035, ROUNDING = 1e-12;

typedef struct {
    tn_scaler *scaler;
    tn_mjcf_part *part;
    tn_mjcf_reader *survey;
    int bodies, joints, geoms, sites; /* Met so far. The survey lists them in the same order. */
    xmlHashTable *instances;          /* The scaled copies of assets, by name. */
} walk;

typedef struct {
    tn_scaling scaling;
    tn_placement frame; /* Scaled, in the body or the world. */
} context;

typedef struct {
    tn_mjcf_pose pose;
    tn_numbers scale;
    double mass_scale, mass, diagonal[3], full[6];
    bool keeps_forces;
} placed;

#define RECORD placed
static const tn_attribute PLACED_ROWS[] = {
    TN_POSE_ROWS,
    TN_NUMBER_LIST("scale", scale),
    TN_NUMBER("massscale", mass_scale),
    TN_FLAG("scaling", keeps_forces, "similar geometry"),
    TN_NUMBER("mass", mass),
    TN_NUMBERS("diaginertia", diagonal, 3, 3),
    TN_NUMBERS("fullinertia", full, 6, 6),
};
#undef RECORD

static tn_mat3 diagonal_matrix(tn_vec3 d) {
    return (tn_mat3){{{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}};
}

static tn_vec3 diagonal_of(const tn_mat3 *m) {
    return (tn_vec3){m->axis[0].x, m->axis[1].y, m->axis[2].z};
}

/* R' m R */
static tn_mat3 along_axes(const tn_mat3 *m, const tn_mat3 *rot) {
    tn_mat3 result;
    for (int k = 0; k < 3; k++) result.axis[k] = tn_apply_transposed(rot, tn_apply(m, rot->axis[k]));
    return result;
}

static bool is_uniform(const tn_scaling *s) {
    const tn_mat3 *m = &s->stretch;
    return m->axis[0].x == m->axis[1].y && m->axis[0].x == m->axis[2].z && m->axis[0].y == 0 &&
           m->axis[0].z == 0 && m->axis[1].z == 0;
}

static bool is_scaled(const tn_scaling *s) {
    return !is_uniform(s) || s->stretch.axis[0].x != 1 || s->mass != 1 || s->unit_mass != 1 ||
           s->unit_length != 1;
}

static tn_scaling turned(tn_scaling s, tn_quat quat) {
    const tn_mat3 rot = tn_quat_matrix(tn_quat_unit(quat));
    if (!is_uniform(&s)) s.stretch = along_axes(&s.stretch, &rot);
    return s;
}

/* Whether the stretch keeps a unit vector's direction. `slack` is an angle. */
static bool keeps_direction(const tn_mat3 *stretch, tn_vec3 direction, double slack) {
    const tn_vec3 d = diagonal_of(stretch), image = tn_apply(stretch, direction);
    const double spread = tn_max(d.x, tn_max(d.y, d.z)) - tn_min(d.x, tn_min(d.y, d.z));
    return tn_norm(tn_cross(image, direction)) <= slack * spread + ROUNDING * d.x;
}

static bool keeps_axes(const tn_mat3 *stretch, double slack) {
    return keeps_direction(stretch, (tn_vec3){1, 0, 0}, slack) &&
           keeps_direction(stretch, (tn_vec3){0, 1, 0}, slack);
}

static tn_status fail_stretch(const walk *w, const xmlNode *node, const char *reason) {
    return tn_fail_at(w->part->err, tn_mjcf_origin(node), "<%s> in a frame whose three scales differ: %s",
                      tn_mjcf_tag(node), reason);
}

static void set_number(const walk *w, xmlNode *node, const char *attribute, double value) {
    tn_mjcf_set_numbers(&w->part->editor, node, attribute, &value, 1);
}

static void move(const walk *w, xmlNode *node, const tn_scaling *s, tn_vec3 pos) {
    if (tn_norm(pos) > 0) tn_assembly_set_vector(&w->part->editor, node, "pos", tn_apply(&s->stretch, pos));
}

/* Scale the position of an element that has no class, and give its new placement. */
static tn_status place(const walk *w, xmlNode *node, const tn_scaling *s, placed *record,
                       tn_placement *placement) {
    *record = (placed){.pose.quat = tn_quat_identity()};
    TN_TRY(tn_mjcf_read_branch(w->survey, node, &(tn_schema){PLACED_ROWS, TN_COUNT_OF(PLACED_ROWS), "", true},
                               record));
    TN_TRY(tn_mjcf_pose_complete(&record->pose, node, w->part->err));
    TN_TRY(tn_mjcf_pose_resolve(&record->pose, &w->survey->angles, node, placement, w->part->err));
    if (is_scaled(s)) move(w, node, s, placement->pos);
    placement->pos = tn_apply(&s->stretch, placement->pos);
    return TN_OK;
}

void tn_scale_key_notes(tn_mjcf_part *part, xmlNode *node, const char *vector, int count, const tn_mat3 *map,
                        tn_vec3 offset) {
    for (xmlNode *note = node->children; note; note = note->next) {
        if (part->editor.failed) return;
        if (!tn_mjcf_is_note(note) || !tn_mjcf_is(note, vector)) continue;
        const char *rest = (const char *)note->content;
        double x[3] = {0};
        int given = 0;
        while (given < count && tn_number_parse(rest, &x[given], &rest)) given++;
        tn_vec3_store(x, tn_add(tn_apply(map, tn_vec3_load(x)), offset));
        tn_part_rewrite_note(part, note,
                             tn_assembly_text(&part->editor, "%s%s", tn_part_numbers(part, x, given), rest));
    }
}

/* A keyframe's position of a free or a mocap body is in the world, and moves as the body's own did. */
static void scale_world_position(const walk *w, xmlNode *node, const tn_placement *old, const context *c) {
    tn_mat3 map = c->scaling.stretch;
    const tn_mat3 back = tn_quat_matrix(tn_quat_conjugate(c->frame.unit_quat));
    if (!is_uniform(&c->scaling)) map = along_axes(&map, &back);
    const tn_vec3 offset = tn_sub(c->frame.pos, tn_apply(&map, old->pos));
    tn_scale_key_notes(w->part, node, "mpos", 3, &map, offset);
    TN_EACH_CHILD(joint, node) {
        if (!tn_mjcf_is_among(joint, "joint freejoint") ||
            w->survey->draft.joints.items[w->joints].joint.type != TN_JOINT_FREE)
            continue;
        tn_scale_key_notes(w->part, joint, "qpos", 3, &map, offset);
        tn_scale_key_notes(w->part, joint, "qvel", 3, &map, (tn_vec3){0});
    }
}

/* The second moment C = trace(I) / 2 - I becomes m S C S. */
static tn_status scale_inertial(const walk *w, xmlNode *node, const tn_scaling *s) {
    placed record;
    tn_placement placement;
    TN_TRY(place(w, node, s, &record, &placement));
    set_number(w, node, "mass", s->mass * record.mass);
    const bool is_full = tn_mjcf_get(node, "fullinertia");
    double *moments = is_full ? record.full : record.diagonal;
    if (is_uniform(s)) {
        for (int k = 0; k < (is_full ? 6 : 3); k++) moments[k] *= s->mass * s->length * s->length;
        tn_mjcf_set_numbers(&w->part->editor, node, is_full ? "fullinertia" : "diaginertia", moments,
                            is_full ? 6 : 3);
        return TN_OK;
    }
    const double half = (moments[0] + moments[1] + moments[2]) / 2, *f = record.full;
    const tn_mat3 back = tn_quat_matrix(tn_quat_conjugate(tn_quat_unit(placement.quat))),
                  own = {{{half - moments[0], -f[3], -f[4]},
                          {-f[3], half - moments[1], -f[5]},
                          {-f[4], -f[5], half - moments[2]}}},
                  before = along_axes(&own, &back), after = along_axes(&before, &s->stretch);
    const tn_vec3 d = diagonal_of(&after);
    double tensor[6] = {d.y + d.z,        d.x + d.z,        d.x + d.y,
                        -after.axis[0].y, -after.axis[0].z, -after.axis[1].z};
    for (int k = 0; k < 6; k++) tensor[k] *= s->mass;
    for (tn_orientation_form form = TN_BY_QUAT; form <= TN_BY_EULER; form++)
        tn_mjcf_unset(node, tn_orientation_attributes[form]);
    tn_mjcf_unset(node, "diaginertia");
    if (half > 0) tn_mjcf_set_numbers(&w->part->editor, node, "fullinertia", tensor, 6);
    return TN_OK;
}

/* A copy of the element's class, into which the element's own attributes are then read. */
static tn_mjcf_class class_of(const tn_draft_item *item) {
    return *((const tn_mjcf_source *)item->source)->scope.defaults;
}

static tn_status scale_joint(walk *w, xmlNode *node, tn_scaling s) {
    const tn_draft_joint *draft = &w->survey->draft.joints.items[w->joints++];
    tn_scaling *noted = &w->scaler->joints[draft->item.index];
    *noted = s;
    if (!is_scaled(&s) || draft->joint.type == TN_JOINT_FREE) return TN_OK;
    tn_mjcf_class record = class_of(&draft->item);
    TN_TRY(tn_mjcf_read_default_joint(w->survey, node, (tn_mjcf_scope){.defaults = &record}));
    move(w, node, &s, record.joint.draft.joint.pos);
    if (is_uniform(&s) || draft->joint.type == TN_JOINT_BALL) return TN_OK;
    const tn_vec3 axis = tn_unit(record.joint.draft.joint.axis);
    if (draft->joint.type == TN_JOINT_SLIDE) noted->length = tn_dot(axis, tn_apply(&s.stretch, axis));
    return keeps_direction(&s.stretch, axis, ALIGNED)
               ? TN_OK
               : fail_stretch(w, node, "its axis must be one of the frame's");
}

/* Scale the pose of a geom or a site, and turn the stretch to its axes. */
static tn_status place_shape(const walk *w, xmlNode *node, const tn_mjcf_pose *pose, tn_shape_type type,
                             tn_scaling *s) {
    tn_placement placement;
    TN_TRY(tn_mjcf_shape_resolve(pose, &w->survey->angles, node, type, (double[3]){0}, &placement,
                                 w->part->err));
    double ends[6];
    for (int k = 0; k < 6; k += 3)
        tn_vec3_store(ends + k, tn_apply(&s->stretch, tn_vec3_load(pose->fromto + k)));
    if (pose->fromto_source)
        tn_mjcf_set_numbers(&w->part->editor, node, "fromto", ends, 6);
    else
        move(w, node, s, pose->pos);
    *s = turned(*s, placement.quat);
    return TN_OK;
}

/* The factors of a primitive's sizes. A radius takes the mean of the factors across it. */
static tn_vec3 size_factors(tn_shape_type type, const tn_scaling *s) {
    const tn_vec3 *axes = s->stretch.axis, d = {tn_norm(axes[0]), tn_norm(axes[1]), tn_norm(axes[2])};
    if (type == TN_SPHERE) return (tn_vec3){s->length, 1, 1};
    if (type == TN_PLANE) return (tn_vec3){d.x, d.y, s->length};
    return tn_shape_size_count(type) == 2 ? (tn_vec3){d.x == d.y ? d.x : sqrt(d.x * d.y), d.z, 1} : d;
}

static void resize(const walk *w, xmlNode *node, tn_shape_type type, const double size[3],
                   const tn_scaling *s) {
    const tn_vec3 f = size_factors(type, s);
    tn_assembly_set_vector(&w->part->editor, node, "size",
                           (tn_vec3){f.x * size[0], f.y * size[1], f.z * size[2]});
}

/* Point a geom or a site at a copy of an asset, in which `attribute` has these numbers. */
static tn_status use_instance(const walk *w, xmlNode *geom, const char *name, xmlNode *asset,
                              const char *attribute, const double *numbers, int count) {
    tn_mjcf_part *part = w->part;
    const char *text = tn_part_numbers(part, numbers, count),
               *instance = tn_assembly_text(&part->editor, "%s@%s", name, text),
               *key = tn_assembly_text(&part->editor, "%s %s", tn_mjcf_tag(asset), instance);
    tn_mjcf_set(&part->editor, geom, tn_mjcf_tag(asset), instance);
    if (xmlHashLookup(w->instances, BAD_CAST key)) return TN_OK;
    TN_TRY(tn_part_reserve(part, asset, 1, 0));
    xmlNode *copy = tn_part_insert(part, asset, tn_part_copy(part, asset));
    tn_mjcf_set(&part->editor, copy, "name", instance);
    tn_mjcf_set(&part->editor, copy, attribute, text);
    return tn_xml_hash_add(w->instances, key, asset) ? TN_OK : tn_out_of_memory(part->err);
}

static tn_status scale_mesh(const walk *w, xmlNode *node, const char *name, const tn_scaling *s) {
    const tn_mjcf_mesh *mesh = tn_mjcf_mesh_record(w->survey, name);
    if (!mesh) return TN_OK; /* The reader will tell, if it matters. */
    if (!keeps_axes(&s->stretch, 0))
        return fail_stretch(w, node, "a mesh that is turned against the frame is not supported");
    const tn_vec3 d = diagonal_of(&s->stretch), own = mesh->source.scale;
    if (d.x == 1 && d.y == 1 && d.z == 1) return TN_OK;
    return use_instance(w, node, name, tn_mjcf_mesh_node(w->survey, name), "scale",
                        (double[]){d.x * own.x, d.y * own.y, d.z * own.z}, 3);
}

static tn_status scale_height_field(const walk *w, xmlNode *node, const char *name, const tn_scaling *s) {
    static const tn_attribute SIZE = {"size", TN_READ_NUMBERS, 0, 4, 4, NULL};
    xmlNode *asset = tn_mjcf_height_field_node(w->survey, name);
    const tn_vec3 d = diagonal_of(&s->stretch);
    if (!asset || (d.x == 1 && d.y == 1 && d.z == 1)) return TN_OK;
    if (!keeps_axes(&s->stretch, ALIGNED)) return fail_stretch(w, node, "its axes must be the frame's");
    double size[4] = {0};
    TN_TRY(tn_mjcf_read_branch(w->survey, asset, &(tn_schema){&SIZE, 1, "", true}, size));
    return use_instance(w, node, name, asset, "size",
                        (double[]){d.x * size[0], d.y * size[1], d.z * size[2], d.z * size[3]}, 4);
}

static tn_status scale_site(walk *w, xmlNode *node, tn_scaling s) {
    const tn_draft_item *item = &w->survey->draft.sites.items[w->sites++].item;
    w->scaler->sites[item->index] = s;
    if (!is_scaled(&s)) return TN_OK;
    tn_mjcf_class record = class_of(item);
    const tn_site *site = &record.site.draft.site;
    TN_TRY(tn_mjcf_read_default_site(w->survey, node, (tn_mjcf_scope){.defaults = &record}));
    TN_TRY(place_shape(w, node, &record.site.pose, site->type, &s));
    if (record.site.mesh && *record.site.mesh) return scale_mesh(w, node, record.site.mesh, &s);
    resize(w, node, site->type, site->size, &s);
    return TN_OK;
}

static tn_status scale_primitive(const walk *w, xmlNode *node, const tn_mjcf_geom *record,
                                 const tn_scaling *s) {
    const tn_geom *geom = &record->draft.geom;
    const tn_vec3 d = diagonal_of(&s->stretch);
    const bool is_round = tn_shape_size_count(geom->type) == 2 || record->pose.fromto_source;
    if (geom->type == TN_SPHERE && !is_uniform(s))
        return fail_stretch(w, node, "a sphere must be an ellipsoid");
    if (!keeps_axes(&s->stretch, ALIGNED)) return fail_stretch(w, node, "its axes must be the frame's");
    if (is_round && fabs(d.x - d.y) > ALIGNED * ALIGNED * (d.x + d.z))
        return fail_stretch(w, node, "the two scales across its axis must be equal");
    resize(w, node, geom->type, geom->size, s);
    return TN_OK;
}

static bool is_shell(const walk *w, const tn_mjcf_geom *record) {
    const tn_mjcf_mesh *mesh =
        record->draft.geom.type == TN_MESH ? tn_mjcf_mesh_record(w->survey, record->mesh) : NULL;
    return mesh ? mesh->source.inertia == TN_MESH_SHELL : record->draft.is_shell;
}

static tn_status scale_geom(walk *w, xmlNode *node, tn_scaling s) {
    const tn_draft_item *item = &w->survey->draft.geoms.items[w->geoms++].item;
    w->scaler->geoms[item->index] = s;
    if (!is_scaled(&s)) return TN_OK;
    tn_mjcf_class record = class_of(item);
    const tn_draft_geom *draft = &record.geom.draft;
    TN_TRY(tn_mjcf_read_default_geom(w->survey, node, (tn_mjcf_scope){.defaults = &record}));
    TN_TRY(place_shape(w, node, &record.geom.pose, draft->geom.type, &s));
    if (record.geom.mesh && *record.geom.mesh)
        TN_TRY(scale_mesh(w, node, record.geom.mesh, &s));
    else if (draft->geom.type == TN_HEIGHT_FIELD)
        TN_TRY(scale_height_field(w, node, record.geom.height_field, &s));
    else
        TN_TRY(scale_primitive(w, node, &record.geom, &s));
    const double volume = s.length * s.length * (is_shell(w, &record.geom) ? 1 : s.length);
    if (!isnan(draft->mass))
        set_number(w, node, "mass", s.mass * draft->mass);
    else if (s.mass != volume)
        set_number(w, node, "density", s.mass / volume * draft->density);
    if (draft->geom.surface.gap != 0) set_number(w, node, "gap", s.length * draft->geom.surface.gap);
    return TN_OK;
}

/* Compose a frame's own factors with those around it, and take them off the frame. */
static tn_status add_scale(const walk *w, xmlNode *node, const placed *record, tn_scaling *s) {
    const tn_numbers given = record->scale;
    const tn_vec3 d = given.count == 3 ? tn_vec3_load(given.values)
                                       : tn_scale(given.count == 1 ? given.values[0] : 1, (tn_vec3){1, 1, 1});
    const bool is_even = d.x == d.y && d.x == d.z;
    if (given.count == 2 || given.count > 3 || !(d.x > 0 && d.y > 0 && d.z > 0) || record->mass_scale < 0)
        return tn_fail_at(w->part->err, tn_mjcf_origin(node),
                          "<frame> scale needs 1 or 3 numbers above 0, and massscale cannot be negative");
    if (!is_even && !record->keeps_forces)
        return tn_fail_at(w->part->err, tn_mjcf_origin(node),
                          "<frame> with three different scales needs scaling=\"geometry\"");
    if (!is_even && !keeps_axes(&s->stretch, 0))
        return fail_stretch(w, node, "a second such frame at an angle is not supported");
    const double length = is_even ? d.x : cbrt(d.x * d.y * d.z),
                 mass = record->mass_scale > 0 ? record->mass_scale : d.x * d.y * d.z;
    const tn_mat3 own = diagonal_matrix(d), outer = s->stretch;
    for (int k = 0; k < 3; k++) s->stretch.axis[k] = tn_apply(&outer, own.axis[k]);
    s->length *= length, s->mass *= mass;
    if (!record->keeps_forces) s->unit_length *= length, s->unit_mass *= mass;
    tn_mjcf_unset(node, "scale"), tn_mjcf_unset(node, "massscale"), tn_mjcf_unset(node, "scaling");
    return TN_OK;
}

static tn_status scale_contents(walk *w, xmlNode *parent, const context *c);

static tn_status scale_branch(walk *w, xmlNode *node, context c) {
    placed record;
    tn_placement placement;
    TN_TRY(place(w, node, &c.scaling, &record, &placement));
    placement = tn_placement_leave(&c.frame, placement);
    c.frame = tn_placement_derived(placement.pos, placement.quat);
    TN_TRY(tn_mjcf_pose_resolve(&record.pose, &w->survey->angles, node, &placement, w->part->err));
    c.scaling = turned(c.scaling, placement.quat);
    if (tn_mjcf_is(node, "frame")) {
        TN_TRY(add_scale(w, node, &record, &c.scaling));
    } else {
        const tn_draft_body *body = &w->survey->draft.bodies.items[++w->bodies];
        w->scaler->bodies[body->item.index] = c.scaling;
        if (is_scaled(&c.scaling) && body->body.parent == 0)
            scale_world_position(w, node, &body->body.frame, &c);
    }
    return scale_contents(w, node, &c);
}

static tn_status scale_contents(walk *w, xmlNode *parent, const context *c) {
    const tn_scaling *s = &c->scaling;
    TN_EACH_CHILD(node, parent) {
        placed record;
        tn_placement placement;
        if (tn_mjcf_is_among(node, "body frame")) TN_TRY(scale_branch(w, node, *c));
        if (tn_mjcf_is_among(node, "joint freejoint")) TN_TRY(scale_joint(w, node, *s));
        if (tn_mjcf_is(node, "geom")) TN_TRY(scale_geom(w, node, *s));
        if (tn_mjcf_is(node, "site")) TN_TRY(scale_site(w, node, *s));
        if (tn_mjcf_is(node, "inertial") && is_scaled(s)) TN_TRY(scale_inertial(w, node, s));
        if (tn_mjcf_is_among(node, "camera light")) TN_TRY(place(w, node, s, &record, &placement));
    }
    return TN_OK;
}

tn_status tn_scale_tree(tn_scaler *scaler) {
    walk w = {.scaler = scaler,
              .part = scaler->part,
              .survey = &scaler->editor.reader,
              .instances = xmlHashCreate(0)};
    const context world = {tn_no_scaling(), tn_placement_derived((tn_vec3){0}, tn_quat_identity())};
    scaler->bodies[0] = world.scaling;
    tn_status status = TN_OK;
    TN_EACH_SECTION(section, scaler->part, "worldbody") {
        if (status == TN_OK) status = scale_contents(&w, section, &world);
    }
    xmlHashFree(w.instances, NULL);
    return status;
}
