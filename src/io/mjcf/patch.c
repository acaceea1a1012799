/* Writing changed parameters into the attributes that MJCF has for them. */
#include "base/number.h"
#include "io/mjcf/edit.h"
#include "model/block.h"
#include "model/parameters.h"

/* One element, in the document and in both models. */
typedef struct {
    tn_mjcf_editor *editor;
    xmlNode *node;
    tn_mjcf_scope scope;
    const void *stated, *wanted;
} patch;

typedef struct patch_row patch_row;
struct patch_row {
    int kind; /* A tn_kind, or TN_OPTIONS. */
    size_t offset;
    const char *attribute;
    int least, most; /* How many numbers it takes. */
    /* Called if any of them differs. */
    void (*write)(const patch *p, const patch_row *row);
};

static const double *row_values(const patch_row *row, const void *element) {
    return (const double *)((const char *)element + row->offset);
}

/* How many leading numbers reach the last one that differs. */
static int changed_count(const patch *p, const patch_row *row) {
    int count = row->most;
    while (count > 0 && row_values(row, p->stated)[count - 1] == row_values(row, p->wanted)[count - 1])
        count--;
    return count;
}

/* As few numbers as will do, so that the rest still come from the class. */
static void write_numbers(const patch *p, const patch_row *row) {
    const char *given = tn_mjcf_get(p->node, row->attribute);
    int count = 0;
    for (double value; given && tn_number_parse(given, &value, &given);) count++;
    if (count < row->least) count = row->least;
    if (count < changed_count(p, row)) count = changed_count(p, row);
    tn_mjcf_set_numbers(p->editor, p->node, row->attribute, row_values(row, p->wanted), count);
}

static void set_vector(const patch *p, const char *attribute, tn_vec3 vector) {
    tn_mjcf_set_numbers(p->editor, p->node, attribute, (double[]){vector.x, vector.y, vector.z}, 3);
}

static void set_position(const patch *p, tn_vec3 pos) {
    set_vector(p, "pos", tn_placement_enter(p->scope.frame, (tn_placement){.pos = pos}).pos);
}

/* A quat would not override another form that comes from the class, but an axis and an angle do. */
static void set_orientation(const patch *p, tn_quat outer, tn_orientation_form inherited) {
    const tn_quat quat = tn_placement_enter(p->scope.frame, (tn_placement){.quat = outer}).quat;
    const tn_orientation_form form = inherited == TN_BY_QUAT ? TN_BY_QUAT : TN_BY_AXIS_ANGLE;
    double numbers[4];
    tn_quat_store(numbers, quat);
    if (form == TN_BY_AXIS_ANGLE) {
        const tn_vec3 rotation = tn_quat_log(tn_quat_unit(quat));
        tn_vec3_store(numbers, tn_norm(rotation) > 0 ? tn_unit(rotation) : (tn_vec3){0, 0, 1});
        numbers[3] = tn_norm(rotation) / tn_mjcf_angle_unit(&p->editor->reader.angles);
    }
    for (tn_orientation_form other = TN_BY_QUAT; other <= TN_BY_EULER; other++)
        if (other != form) tn_mjcf_unset(p->node, tn_orientation_attributes[other]);
    tn_mjcf_set_numbers(p->editor, p->node, tn_orientation_attributes[form], numbers, 4);
}

static void write_position(const patch *p, const patch_row *row) {
    set_position(p, tn_vec3_load(row_values(row, p->wanted)));
}

static void write_body_orientation(const patch *p, const patch_row *row) {
    set_orientation(p, tn_quat_load(row_values(row, p->wanted)), TN_BY_QUAT);
}

static void write_option(const patch *p, const patch_row *row) {
    xmlNode *option = tn_mjcf_child_or_new(p->editor, p->node, "option");
    tn_mjcf_set_numbers(p->editor, option, row->attribute, row_values(row, p->wanted), row->most);
}

static void write_axis(const patch *p, const patch_row *row) {
    const tn_vec3 axis = tn_vec3_load(row_values(row, p->wanted));
    set_vector(p, row->attribute, p->scope.frame ? tn_apply_transposed(&p->scope.frame->rot, axis) : axis);
}

static void write_joint_coordinate(const patch *p, const patch_row *row) {
    const bool is_angle = ((const tn_joint *)p->wanted)->type == TN_JOINT_HINGE;
    const double unit = is_angle ? tn_mjcf_angle_unit(&p->editor->reader.angles) : 1;
    tn_mjcf_set_numbers(p->editor, p->node, row->attribute, (double[]){*row_values(row, p->wanted) / unit},
                        1);
}

/* A <freejoint> has no damping or armature. The <joint> that replaces it must take nothing from its class. */
static void expand_free_joint(const patch *p) {
    const tn_mjcf_joint *inherited = &p->scope.defaults->joint;
    xmlNodeSetName(p->node, BAD_CAST "joint");
    tn_mjcf_unset(p->node, "align");
    tn_mjcf_set(p->editor, p->node, "type", "free");
    const tn_joint *joint = p->wanted;
    tn_mjcf_set_numbers(p->editor, p->node, "damping", &joint->damping, 1);
    tn_mjcf_set_numbers(p->editor, p->node, "armature", &joint->armature, 1);
    for (int r = 0; r < TN_MOST_ATTRIBUTES; r++) {
        if (!inherited->unsupported.by_row[r]) continue;
        const char *name = (const char *)inherited->unsupported.by_row[r]->name;
        const bool is_switch = strcmp(name, "actuatorgravcomp") == 0,
                   is_pair = strcmp(name, "springdamper") == 0;
        tn_mjcf_set(p->editor, p->node, name, is_switch ? "false" : is_pair ? "0 0" : "0");
    }
}

static void write_joint_number(const patch *p, const patch_row *row) {
    if (tn_mjcf_is(p->node, "freejoint")) expand_free_joint(p);
    write_numbers(p, row);
}

/* Write a geom's size and pose without its fromto. One from a class can only be overridden by another. */
static void replace_span(const patch *p) {
    const tn_geom *geom = p->wanted;
    const tn_mjcf_geom *inherited = &p->scope.defaults->geom;
    const int size_count = tn_shape_size_count(geom->type);
    tn_mjcf_set_numbers(p->editor, p->node, "size", geom->size, size_count);
    if (!inherited->pose.has_fromto) {
        tn_mjcf_unset(p->node, "fromto");
        set_position(p, geom->frame.pos);
        set_orientation(p, geom->frame.quat, inherited->pose.form);
        return;
    }
    const tn_placement inner = tn_placement_enter(p->scope.frame, geom->frame);
    const tn_vec3 half =
        tn_scale(geom->size[size_count - 1], tn_quat_matrix(tn_quat_unit(inner.quat)).axis[2]);
    double ends[6];
    tn_vec3_store(ends, tn_add(inner.pos, half));
    tn_vec3_store(ends + 3, tn_sub(inner.pos, half));
    tn_mjcf_set_numbers(p->editor, p->node, "fromto", ends, 6);
}

static void write_geometry(const patch *p, const patch_row *row) {
    const tn_mjcf_geom *inherited = &p->scope.defaults->geom;
    const tn_geom *geom = p->wanted;
    if (tn_mjcf_get(p->node, "fromto") || inherited->pose.has_fromto)
        replace_span(p);
    else if (row->offset == offsetof(tn_geom, size))
        tn_mjcf_set_numbers(p->editor, p->node, "size", geom->size, tn_shape_size_count(geom->type));
    else if (row->offset == offsetof(tn_geom, frame.pos))
        set_position(p, geom->frame.pos);
    else
        set_orientation(p, geom->frame.quat, inherited->pose.form);
}

#define OPTION(member) TN_OPTIONS, offsetof(tn_model, member)
#define BODY(member) TN_BODY, offsetof(tn_body, member)
#define JOINT(member) TN_JOINT, offsetof(tn_joint, member)
#define GEOM(member) TN_GEOM, offsetof(tn_geom, member)
#define ACTUATOR(member) TN_ACTUATOR, offsetof(tn_actuator, member)

/* A parameter without a row is saved under <custom>. */
static const patch_row ROWS[] = {
    {OPTION(timestep), "timestep", 1, 1, write_option},
    {OPTION(gravity), "gravity", 3, 3, write_option},
    {OPTION(impratio), "impratio", 1, 1, write_option},

    {BODY(frame.pos), "pos", 3, 3, write_position},
    {BODY(frame.quat), "quat", 4, 4, write_body_orientation},

    {JOINT(damping), "damping", 1, 1, write_joint_number},
    {JOINT(armature), "armature", 1, 1, write_joint_number},
    {JOINT(pos), "pos", 3, 3, write_position},
    {JOINT(axis), "axis", 3, 3, write_axis},
    {JOINT(reference), "ref", 1, 1, write_joint_coordinate},

    {GEOM(size), "size", 1, 3, write_geometry},
    {GEOM(frame.pos), "pos", 3, 3, write_geometry},
    {GEOM(frame.quat), "quat", 4, 4, write_geometry},
    {GEOM(surface.friction), "friction", 1, 3, write_numbers},
    {GEOM(surface.softness.solref), "solref", 2, 2, write_numbers},
    {GEOM(surface.softness.solimp), "solimp", 3, 5, write_numbers},
    {GEOM(surface.solmix), "solmix", 1, 1, write_numbers},
    {GEOM(surface.margin), "margin", 1, 1, write_numbers},

    {ACTUATOR(gear), "gear", 1, 6, write_numbers},
};

static void patch_element(const patch *p, int kind) {
    for (const patch_row *row = ROWS; row < ROWS + TN_COUNT_OF(ROWS); row++)
        if (row->kind == kind && changed_count(p, row) > 0) row->write(p, row);
}

static void patch_item(tn_mjcf_editor *editor, tn_kind kind, const tn_draft_item *item) {
    const tn_mjcf_source *source = item->source;
    if (!source) return; /* The world. */
    patch_element(&(patch){editor, source->node, source->scope,
                           tn_model_element(editor->stated, kind, item->index),
                           tn_model_element(editor->wanted, kind, item->index)},
                  (int)kind);
}

void tn_mjcf_patch_attributes(tn_mjcf_editor *editor) {
    const tn_draft *draft = &editor->reader.draft;
    patch_element(&(patch){editor, tn_mjcf_root(editor), {0}, editor->stated, editor->wanted}, TN_OPTIONS);
    for (int i = 0; i < draft->bodies.count; i++) patch_item(editor, TN_BODY, &draft->bodies.items[i].item);
    for (int i = 0; i < draft->joints.count; i++) patch_item(editor, TN_JOINT, &draft->joints.items[i].item);
    for (int i = 0; i < draft->geoms.count; i++) patch_item(editor, TN_GEOM, &draft->geoms.items[i].item);
    for (int i = 0; i < draft->actuators.count; i++)
        patch_item(editor, TN_ACTUATOR, &draft->actuators.items[i].item);
}
