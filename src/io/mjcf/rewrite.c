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
    const void *draft, *stated, *wanted;
} rewrite;

typedef struct rewrite_row rewrite_row;
struct rewrite_row {
    int kind; /* A tn_kind, or TN_OPTIONS. */
    size_t offset;
    const char *attribute;
    int least, most; /* How many numbers it takes. */
    /* Called if any of them differs. */
    void (*write)(const rewrite *p, const rewrite_row *row);
};

static const double *row_values(const rewrite_row *row, const void *element) {
    return (const double *)((const char *)element + row->offset);
}

/* How many leading numbers reach the last one that differs. */
static int changed_count(const rewrite *p, const rewrite_row *row) {
    int count = row->most;
    while (count > 0 && row_values(row, p->stated)[count - 1] == row_values(row, p->wanted)[count - 1])
        count--;
    return count;
}

/* As few numbers as will do, so that the rest still come from the class. */
static void write_numbers(const rewrite *p, const rewrite_row *row) {
    const char *given = tn_mjcf_get(p->node, row->attribute);
    int count = 0;
    for (double value; given && tn_number_parse(given, &value, &given);) count++;
    if (count > row->most) count = row->most;
    if (count < row->least) count = row->least;
    if (count < changed_count(p, row)) count = changed_count(p, row);
    tn_mjcf_set_numbers(p->editor, p->node, row->attribute, row_values(row, p->wanted), count);
}

static void set_number(const rewrite *p, const char *attribute, double value) {
    tn_mjcf_set_numbers(p->editor, p->node, attribute, &value, 1);
}

/* A position or an axis, in the element's body. */
static void set_vector(const rewrite *p, const char *attribute, tn_vec3 vector) {
    tn_mjcf_split_frames(p->editor, p->node);
    tn_mjcf_set_numbers(p->editor, p->node, attribute, (double[]){vector.x, vector.y, vector.z}, 3);
}

static void set_orientation(const rewrite *p, tn_quat quat) {
    tn_mjcf_split_frames(p->editor, p->node);
    tn_mjcf_set_orientation(p->editor, p->node, quat);
}

static void write_vector(const rewrite *p, const rewrite_row *row) {
    set_vector(p, row->attribute, tn_vec3_load(row_values(row, p->wanted)));
}

static void write_body_orientation(const rewrite *p, const rewrite_row *row) {
    set_orientation(p, tn_quat_load(row_values(row, p->wanted)));
}

static void write_option(const rewrite *p, const rewrite_row *row) {
    xmlNode *option = tn_mjcf_child_or_new(p->editor, p->node, "option");
    tn_mjcf_set_numbers(p->editor, option, row->attribute, row_values(row, p->wanted), row->most);
}

static void write_joint_coordinates(const rewrite *p, const rewrite_row *row) {
    const double unit = tn_mjcf_joint_unit(&p->editor->reader.angles, p->wanted);
    tn_mjcf_set_scaled(p->editor, p->node, row->attribute, row_values(row, p->wanted), row->most, unit);
}

/* A springdamper, its own or its class's, would override these two. */
static void spell_out_spring(const rewrite *p) {
    const tn_joint *joint = p->wanted;
    const int terms = joint->has_polynomials ? 3 : 1;
    tn_mjcf_set_numbers(p->editor, p->node, "damping", joint->own.damping, terms);
    tn_mjcf_set_numbers(p->editor, p->node, "stiffness", &joint->stiffness, terms);
    tn_mjcf_unset(p->node, "springdamper");
    if (p->scope.defaults->joint.draft.spring_damper[0] != 0 ||
        p->scope.defaults->joint.draft.spring_damper[1] != 0)
        tn_mjcf_set(p->editor, p->node, "springdamper", "0 0");
}

/* A <freejoint> has no physical attributes. The <joint> that replaces it must take nothing from its class;
 * the second pass overrides the numbers that still differ. */
static void write_joint_number(const rewrite *p, const rewrite_row *row) {
    if (tn_mjcf_is(p->node, "freejoint")) {
        tn_mjcf_rename(p->editor, p->node, "joint");
        tn_mjcf_unset(p->node, "align");
        tn_mjcf_set(p->editor, p->node, "type", "free");
        spell_out_spring(p);
        if (p->scope.defaults->joint.draft.joint.actuator_gravcomp)
            tn_mjcf_set(p->editor, p->node, "actuatorgravcomp", "false");
    }
    write_numbers(p, row);
}

/* What geoms and sites have in common. */
typedef struct {
    tn_kind kind;
    const tn_mjcf_pose *inherited;
    tn_shape_type type;
    const double *size;
    const tn_placement *frame;
} shape;

/* Write a shape's size and pose without its fromto. */
static void spell_out_shape(const rewrite *p, const shape *s) {
    if (tn_mjcf_inline_default_pose(p->editor, s->kind, s->inherited)) return;
    const int size_count = tn_shape_size_count(s->type);
    if (size_count > 0) tn_mjcf_set_numbers(p->editor, p->node, "size", s->size, size_count);
    tn_mjcf_unset(p->node, "fromto");
    set_vector(p, "pos", s->frame->pos);
    set_orientation(p, s->frame->quat);
}

static void write_shape(const rewrite *p, const rewrite_row *row, const shape *s) {
    const double *values = row_values(row, p->wanted);
    const int size_count = tn_shape_size_count(s->type);
    const bool has_fromto = tn_mjcf_get(p->node, "fromto") || s->inherited->fromto_source;
    const bool is_radius = values == s->size && size_count == 2 && changed_count(p, row) == 1;
    if (has_fromto && !is_radius)
        spell_out_shape(p, s);
    else if (values == s->size)
        tn_mjcf_set_numbers(p->editor, p->node, "size", s->size, has_fromto ? 1 : size_count);
    else if (values == &s->frame->pos.x)
        set_vector(p, "pos", s->frame->pos);
    else
        set_orientation(p, s->frame->quat);
}

/* A mesh is placed by its file's frame. A primitive that was fitted to one lets go of it. */
static void write_geom_with_mesh(const rewrite *p, shape s) {
    if (tn_mjcf_inline_default_pose(p->editor, s.kind, s.inherited)) return;
    tn_placement frame = *s.frame;
    if (s.type == TN_MESH) {
        const tn_placement *own = &((const tn_draft_geom *)p->draft)->mesh_frame;
        frame =
            tn_placement_leave(s.frame, tn_placement_enter(own, (tn_placement){.quat = tn_quat_identity()}));
    } else if (p->scope.defaults->geom.mesh) {
        tn_mjcf_set(p->editor, p->node, "mesh", "");
    } else {
        tn_mjcf_unset(p->node, "mesh");
    }
    s.frame = &frame;
    spell_out_shape(p, &s);
}

static void write_geom_shape(const rewrite *p, const rewrite_row *row) {
    const tn_geom *geom = p->wanted;
    const shape s = {TN_GEOM, &p->scope.defaults->geom.pose, geom->type, geom->size, &geom->frame};
    if (tn_geom_is_inert(geom)) return;
    if (((const tn_draft_geom *)p->draft)->has_mesh)
        write_geom_with_mesh(p, s);
    else
        write_shape(p, row, &s);
}

static void write_site_shape(const rewrite *p, const rewrite_row *row) {
    const tn_site *site = p->wanted;
    write_shape(p, row,
                &(shape){TN_SITE, &p->scope.defaults->site.pose, site->type, site->size, &site->frame});
}

static void rewrite_integers(const rewrite *p) {
    const tn_surface *stated = &((const tn_geom *)p->stated)->surface,
                     *wanted = &((const tn_geom *)p->wanted)->surface;
    if (wanted->priority != stated->priority) set_number(p, "priority", wanted->priority);
    if (wanted->condim != stated->condim) set_number(p, "condim", wanted->condim);
}

static void write_spring_length(const rewrite *p, const rewrite_row *row) {
    const double *length = row_values(row, p->wanted);
    if (length[0] <= length[1] && (length[0] != -1 || length[1] != -1)) write_numbers(p, row);
}

static void rewrite_coefficients(const rewrite *p) {
    const tn_tendon *tendon = p->wanted;
    if (tendon->spatial) return;
    int term = tendon->first_term;
    TN_EACH_CHILD(child, p->node) {
        const double *factor = &p->editor->wanted->tendon_terms[term].factor;
        if (*factor != p->editor->stated->tendon_terms[term++].factor)
            tn_mjcf_set_numbers(p->editor, child, "coef", factor, 1);
    }
}

static void write_actuator_range(const rewrite *p, const rewrite_row *row) {
    const tn_actuator *actuator = p->wanted;
    const double *inheritable =
        actuator->activation == TN_ACTIVATION_INTEGRATOR ? actuator->act_range : actuator->ctrl_range;
    const bool is_unsigned = tn_mjcf_is(p->node, "damper") || tn_mjcf_is(p->node, "adhesion");
    if ((is_unsigned && actuator->ctrl_range[0] < 0) || tn_mjcf_is(p->node, "dcmotor"))
        tn_mjcf_spell_out_actuator(p->editor, p->draft);
    if (row_values(row, p->wanted) == actuator->ctrl_range) tn_mjcf_unset(p->node, "posrange");
    if (((const tn_draft_actuator *)p->draft)->inherit_range > 0 && row_values(row, p->wanted) == inheritable)
        tn_mjcf_set(p->editor, p->node, "inheritrange", "0");
    write_numbers(p, row);
}

/* A parameter without a row is saved under <custom>. */
static const rewrite_row ROWS[] = {
    {TN_IN_OPTIONS(timestep), "timestep", 1, 1, write_option},
    {TN_IN_OPTIONS(gravity), "gravity", 3, 3, write_option},
    {TN_IN_OPTIONS(impratio), "impratio", 1, 1, write_option},
    {TN_IN_OPTIONS(density), "density", 1, 1, write_option},
    {TN_IN_OPTIONS(viscosity), "viscosity", 1, 1, write_option},
    {TN_IN_OPTIONS(wind), "wind", 3, 3, write_option},
    {TN_IN_OPTIONS(magnetic), "magnetic", 3, 3, write_option},
    {TN_IN_OPTIONS(override.friction), "o_friction", 5, 5, write_option},
    {TN_IN_OPTIONS(override.softness.solref), "o_solref", 2, 2, write_option},
    {TN_IN_OPTIONS(override.softness.solimp), "o_solimp", 5, 5, write_option},
    {TN_IN_OPTIONS(override.margin), "o_margin", 1, 1, write_option},

    {TN_IN_BODY(frame.pos), "pos", 3, 3, write_vector},
    {TN_IN_BODY(frame.quat), "quat", 4, 4, write_body_orientation},
    {TN_IN_BODY(gravcomp), "gravcomp", 1, 1, write_numbers},

    {TN_IN_JOINT(own.damping), "damping", 1, 3, write_joint_number},
    {TN_IN_JOINT(own.armature), "armature", 1, 1, write_joint_number},
    {TN_IN_JOINT(pos), "pos", 3, 3, write_vector},
    {TN_IN_JOINT(axis), "axis", 3, 3, write_vector},
    {TN_IN_JOINT(reference), "ref", 1, 1, write_joint_coordinates},
    {TN_IN_JOINT(stiffness), "stiffness", 1, 3, write_joint_number},
    {TN_IN_JOINT(spring_reference), "springref", 1, 1, write_joint_coordinates},
    {TN_IN_JOINT(friction.loss), "frictionloss", 1, 1, write_joint_number},
    {TN_IN_JOINT(friction.softness.solref), "solreffriction", 2, 2, write_joint_number},
    {TN_IN_JOINT(friction.softness.solimp), "solimpfriction", 3, 5, write_joint_number},
    {TN_IN_JOINT(limit.range), "range", 2, 2, write_joint_coordinates},
    {TN_IN_JOINT(limit.margin), "margin", 1, 1, write_numbers},
    {TN_IN_JOINT(limit.softness.solref), "solreflimit", 2, 2, write_numbers},
    {TN_IN_JOINT(limit.softness.solimp), "solimplimit", 3, 5, write_numbers},
    {TN_IN_JOINT(actuator_force_range), "actuatorfrcrange", 2, 2, write_numbers},

    {TN_IN_GEOM(size), "size", 1, 3, write_geom_shape},
    {TN_IN_GEOM(frame.pos), "pos", 3, 3, write_geom_shape},
    {TN_IN_GEOM(frame.quat), "quat", 4, 4, write_geom_shape},
    {TN_IN_GEOM(surface.friction), "friction", 1, 3, write_numbers},
    {TN_IN_GEOM(surface.softness.solref), "solref", 2, 2, write_numbers},
    {TN_IN_GEOM(surface.softness.solimp), "solimp", 3, 5, write_numbers},
    {TN_IN_GEOM(surface.solmix), "solmix", 1, 1, write_numbers},
    {TN_IN_GEOM(fluid), "fluidcoef", 5, 5, write_numbers},
    {TN_IN_GEOM(surface_velocity), "surfacevel", 6, 6, write_numbers},
    {TN_IN_GEOM(surface.margin), "margin", 1, 1, write_numbers},

    {TN_IN_SITE(frame.pos), "pos", 3, 3, write_site_shape},
    {TN_IN_SITE(frame.quat), "quat", 4, 4, write_site_shape},

    {TN_IN_TENDON(stiffness), "stiffness", 1, 3, write_numbers},
    {TN_IN_TENDON(given_spring_length), "springlength", 2, 2, write_spring_length},
    {TN_IN_TENDON(own.damping), "damping", 1, 3, write_numbers},
    {TN_IN_TENDON(own.armature), "armature", 1, 1, write_numbers},
    {TN_IN_TENDON(friction.loss), "frictionloss", 1, 1, write_numbers},
    {TN_IN_TENDON(friction.softness.solref), "solreffriction", 2, 2, write_numbers},
    {TN_IN_TENDON(friction.softness.solimp), "solimpfriction", 3, 5, write_numbers},
    {TN_IN_TENDON(limit.range), "range", 2, 2, write_numbers},
    {TN_IN_TENDON(limit.margin), "margin", 1, 1, write_numbers},
    {TN_IN_TENDON(limit.softness.solref), "solreflimit", 2, 2, write_numbers},
    {TN_IN_TENDON(limit.softness.solimp), "solimplimit", 3, 5, write_numbers},
    {TN_IN_TENDON(actuator_force_range), "actuatorfrcrange", 2, 2, write_numbers},

    {TN_IN_EQUALITY(anchor), "anchor", 3, 3, write_numbers},
    {TN_IN_EQUALITY(relative_pos), "relpose", 7, 7, write_numbers},
    {TN_IN_EQUALITY(torque_scale), "torquescale", 1, 1, write_numbers},
    {TN_IN_EQUALITY(polynomial), "polycoef", 5, 5, write_numbers},
    {TN_IN_EQUALITY(softness.solref), "solref", 2, 2, write_numbers},
    {TN_IN_EQUALITY(softness.solimp), "solimp", 3, 5, write_numbers},

    {TN_IN_PAIR(friction), "friction", 1, 5, write_numbers},
    {TN_IN_PAIR(softness.solref), "solref", 2, 2, write_numbers},
    {TN_IN_PAIR(softness.solimp), "solimp", 3, 5, write_numbers},
    {TN_IN_PAIR(friction_solref), "solreffriction", 2, 2, write_numbers},
    {TN_IN_PAIR(margin), "margin", 1, 1, write_numbers},

    {TN_IN_HFIELD(size), "size", 4, 4, write_numbers},

    {TN_IN_ACTUATOR(gear), "gear", 1, 6, write_numbers},
    {TN_IN_ACTUATOR(rod_length), "cranklength", 1, 1, write_numbers},
    {TN_IN_ACTUATOR(own.damping), "damping", 1, 3, write_numbers},
    {TN_IN_ACTUATOR(own.armature), "armature", 1, 1, write_numbers},
    {TN_IN_ACTUATOR(delay), "delay", 1, 1, write_numbers},
    {TN_IN_ACTUATOR(ctrl_range), "ctrlrange", 2, 2, write_actuator_range},
    {TN_IN_ACTUATOR(force_range), "forcerange", 2, 2, write_actuator_range},
    {TN_IN_ACTUATOR(act_range), "actrange", 2, 2, write_actuator_range},

    {TN_IN_SENSOR(delay), "delay", 1, 1, write_numbers},
};

static void rewrite_element(const rewrite *p, int kind) {
    if (kind == TN_JOINT && ((const tn_draft_joint *)p->draft)->spring_damper[0] > 0) spell_out_spring(p);
    if (kind == TN_TENDON) rewrite_coefficients(p);
    if (kind == TN_GEOM) rewrite_integers(p);
    if (kind == TN_ACTUATOR) tn_mjcf_rewrite_force_law(p->editor, p->draft);
    for (const rewrite_row *row = ROWS; row < ROWS + TN_COUNT_OF(ROWS); row++)
        if (row->kind == kind && changed_count(p, row) > 0) row->write(p, row);
}

static void rewrite_items(tn_mjcf_editor *editor, tn_item_list list) {
    for (int i = 0; i < list.count; i++) {
        const tn_draft_item *item = tn_item_at(list, i);
        const tn_mjcf_source *source = item->source;
        if (!source) continue; /* The world. */
        rewrite_element(&(rewrite){editor, source->node, source->scope, item,
                                   tn_model_element(editor->stated, list.kind, item->index),
                                   tn_model_element(editor->wanted, list.kind, item->index)},
                        (int)list.kind);
    }
}

void tn_mjcf_rewrite_attributes(tn_mjcf_editor *editor) {
    const tn_draft *draft = &editor->reader.draft;
    rewrite_element(&(rewrite){editor, tn_mjcf_root(editor), {0}, draft, editor->stated, editor->wanted},
                    TN_OPTIONS);
    rewrite_items(editor, TN_ITEMS(TN_BODY, draft->bodies));
    rewrite_items(editor, TN_ITEMS(TN_JOINT, draft->joints));
    rewrite_items(editor, TN_ITEMS(TN_GEOM, draft->geoms));
    rewrite_items(editor, TN_ITEMS(TN_SITE, draft->sites));
    rewrite_items(editor, TN_ITEMS(TN_TENDON, draft->tendons));
    rewrite_items(editor, TN_ITEMS(TN_EQUALITY, draft->equalities));
    rewrite_items(editor, TN_ITEMS(TN_PAIR, draft->pairs));
    rewrite_items(editor, TN_ITEMS(TN_HFIELD, draft->height_fields));
    rewrite_items(editor, TN_ITEMS(TN_ACTUATOR, draft->actuators));
    rewrite_items(editor, TN_ITEMS(TN_SENSOR, draft->sensors));
}
