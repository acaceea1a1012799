/* The compiled model: flat arrays in one block of memory, parents before their children.
 *
 * Fields that hold a registered parameter keep exactly what was given, so quaternions and axes need not
 * have unit length. Fields under "derived" are filled by tn_model_derive. A `name` is an offset into
 * tn_model.text.
 *
 * In a wide model each lane has its own tn_real fields, and all else is shared topology. model/layouts.c
 * lists where those fields lie. */
#ifndef TN_MODEL_MODEL_H
#define TN_MODEL_MODEL_H

#include <stdbool.h>
#include <stdint.h>
#include <tenon/model.h>

#include "model/actuator.h"
#include "model/camera.h"
#include "model/common.h"
#include "model/equality.h"
#include "model/height_field.h"
#include "model/input.h"
#include "model/sensor.h"
#include "model/tendon.h"
#include "shapes/types.h"

typedef enum { TN_JOINT_FREE, TN_JOINT_BALL, TN_JOINT_SLIDE, TN_JOINT_HINGE } tn_joint_type;
typedef enum { TN_CONE_PYRAMIDAL, TN_CONE_ELLIPTIC } tn_cone;
typedef enum { TN_EULER, TN_RK4, TN_IMPLICIT_FAST, TN_IMPLICIT, TN_DISCRETE } tn_integrator;
/* How two geoms of equal priority combine their friction, and their solref and solimp. */
typedef enum { TN_MIX_LARGER, TN_MIX_GEOMETRIC, TN_MIX_SMALLER } tn_friction_mix;
typedef enum { TN_MIX_AVERAGE, TN_MIX_SERIES } tn_softness_mix;

/* The removal of creep from friction; see step/noslip.h. */
typedef struct {
    int iterations; /* 0 switches it off. */
    double tolerance;
} tn_noslip_options;

/* What MJCF's flags have switched off. Its flag "constraint" sets the first four. */
typedef struct {
    bool contact, equality, friction_loss, limit;
    bool spring, damper, gravity, actuation;
    bool clamp_ctrl, filter_parent, refsafe, euler_damp, multiccd;
    bool island, midphase; /* These change only how noslip groups and orders its rows. */
} tn_disabled;

/* And what they have switched on. */
typedef struct {
    bool override, exact_diagonal;
    bool dual_solver; /* The solver is PGS, under which MuJoCo leaves tendons and actuators explicit. */
} tn_enabled;

/* What a geom brings to a contact. */
typedef struct {
    tn_real friction[3]; /* Sliding, torsional, rolling. */
    tn_softness softness;
    tn_real solmix; /* It has no effect, as in MuJoCo. Stored models name it as a parameter. */
    tn_real margin, gap;
    tn_real stiffness, dissipation, restitution; /* Of the coulomb law. */
    int condim;
    int priority;
} tn_surface;

/* What a fluid sees of a body; see dynamics/fluid.h. All zero if the body feels no drag. */
typedef struct {
    tn_real sides[3];
    tn_real viscous[2];   /* Along any axis, and about it. */
    tn_real quadratic[6]; /* Along each principal axis, then about each. */
} tn_fluid_box;

/* The terms of dynamics/fluid_ellipsoid.h. Those of drag come first. */
enum {
    TN_FLOW_BLUNT,
    TN_FLOW_SLENDER,
    TN_FLOW_SPIN,
    TN_FLOW_VISCOUS,
    TN_FLOW_VISCOUS_SPIN,
    TN_FLOW_LIFT,
    TN_FLOW_LIFT_ALONG,
    TN_FLOW_TERMS,
};

/* What a fluid sees of a moving geom that has a fluid shape. */
typedef struct {
    int geom;
    /* derived */
    tn_real weights[6];
    tn_real strengths[TN_FLOW_TERMS];
    tn_real added[6]; /* Mass, less the Magnus term, and inertia; per unit of density. */
} tn_fluid_shape;

/* A tree whose one joint is a free or ball joint, as a rigid body in the frame of its first body. The joint's
 * armature counts as an equal inertia about every axis, and a free joint's as a mass at the origin too. */
typedef struct {
    tn_real mass;
    tn_vec3 centre;  /* Of mass, or a ball joint's anchor. */
    tn_mat3 inertia; /* About the centre. */
} tn_rigid_tree;

typedef struct {
    int name;
    int parent;
    int first_joint, joint_count;
    bool has_fluid_shapes; /* Its geoms meet a fluid, in place of its box. */
    bool is_never_simple;  /* The file forbids the shortcuts of dynamics/simple.h. */
    int mocap;          /* Counts from 1 the jointless children of the world that the user moves; else 0. */
    int weld;           /* The nearest mocap body or body with a joint, from this one up; else 0. */
    int last_dof;       /* The last dof that moves this body, or -1. */
    int tree;           /* -1 if fixed to the world. */
    tn_placement frame; /* In the parent. */
    tn_placement inertial; /* Centre of mass and principal axes. */
    tn_real mass;
    tn_real inertia[3];
    tn_real gravcomp; /* The share of its weight that is cancelled. */
    /* derived */
    tn_fluid_box box;
    tn_rigid_tree rigid; /* Only in the first body of a tree that tumbles. */
    /* derived: mean translational and rotational J M^-1 J' at the reference pose */
    tn_real inverse_weight[2];
} tn_body;

typedef struct {
    int name;
    tn_joint_type type;
    int body;
    int first_qpos, first_dof;
    tn_vec3 pos, axis; /* In the body. */
    tn_real reference; /* A hinge's or slide's qpos in the reference pose. */
    tn_rotor own;
    tn_real damping, damping_poly[2], armature; /* Derived: with its actuators'. See dynamics/slopes.h. */
    tn_real stiffness, stiffness_poly[2];
    tn_real spring_reference; /* Of a hinge or a slide. Other joints' springs rest at the reference pose. */
    tn_limit limit;           /* Never limited on a free joint. */
    tn_dry_friction friction;
    bool has_polynomials;        /* Their further terms are parameters. Otherwise they are 0. */
    bool actuator_gravcomp;      /* Gravity compensation counts as actuator force. */
    bool actuator_force_limited; /* Bounds the total actuator force on a hinge or a slide. */
    tn_real actuator_force_range[2];
    /* derived */
    tn_vec3 unit_axis;
} tn_joint;

typedef struct {
    int joint;
    int body;
    int tree;
    int parent;     /* The previous dof on the way to the root, or -1. */
    int depth;      /* How many dofs lie before it on that way. */
    int mass_row;   /* Where its depth + 1 entries of the mass matrix start. */
    int panel_size; /* Of its panel, in dynamics/panel.h: 1 to 3, or TN_ROOT_PANEL at the start of a tree. */
    /* derived: diagonal of M^-1 at the reference pose */
    tn_real inverse_weight;
} tn_dof;

enum { TN_ROOT_PANEL = 6 };

/* A body with joints, whose ancestors have none, and its descendants. Its bodies and dofs are contiguous. */
typedef struct {
    int first_body, body_count;
    int first_dof, dof_count;
} tn_tree;

typedef struct {
    int name;
    tn_shape_type type;
    int body;
    int mesh;         /* Where a mesh's hull starts in tn_model.hull_words; -1 for any other geom. */
    int height_field; /* Its index, if the geom is one. */
    uint32_t contype, conaffinity;
    bool has_fluid_shape;
    bool has_surface_velocity;
    tn_cache_anchor cache_anchor; /* Derived from its type. */
    tn_placement frame;           /* In the body. */
    tn_real size[3];
    tn_surface surface;
    /* derived */
    tn_real bounding_radius; /* Of a sphere about the geom's origin; 0 for a plane. */
    tn_vec3 core_half;       /* The geom lies within core_radius of the box that has these half sizes. */
    tn_real core_radius;
    /* not derived, and rarely read */
    tn_real fluid[5];            /* The coefficients of its fluid shape; see model/fluid_shape.h. */
    tn_real surface_velocity[6]; /* Linear and angular, in its own frame. */
} tn_geom;

/* A marked frame. Its shape bounds what a touch sensor feels. */
typedef struct {
    int name;
    tn_shape_type type;
    int body;
    int mesh;           /* Where its tn_site_mesh starts in tn_model.hull_words; -1 for a primitive. */
    tn_placement frame; /* In the body. */
    tn_real size[3];
} tn_site;

/* Unlike a geom's, a site's frame does not move to that of its mesh. */
typedef struct {
    tn_plain_pose pose; /* Of the hull, in the site. */
    int hull;           /* Where that starts in tn_model.hull_words. */
} tn_site_mesh;

typedef struct {
    tn_real friction[5]; /* As a pair's. */
    tn_softness softness;
    tn_real margin;
} tn_contact_values;

/* Two geoms that collide whatever the filters say, and only so. These values replace the mix of their
 * surfaces; stiffness, dissipation and restitution still come from the geoms. */
typedef struct {
    int name;
    int geoms[2]; /* In the order of their shape types, then of their bodies, then as given. */
    int position; /* Among the pairs as they were given. */
    int condim;
    bool has_friction_solref;
    tn_real friction[5]; /* Two sliding, torsional, two rolling. */
    tn_softness softness;
    tn_real friction_solref[2]; /* Of an elliptic cone's friction rows, unless both are 0. */
    tn_real margin, gap;
} tn_geom_pair;

/* Two bodies whose geoms do not collide, except as a tn_geom_pair. */
typedef struct {
    int bodies[2]; /* The lower first. */
} tn_exclusion;

typedef struct {
    int name;
    int first_value; /* Where its state and then its controls start in tn_model.key_values. */
    int qpos_given;  /* Later entries of its qpos follow the reference pose. */
} tn_key;

typedef enum {
    TN_SIGNAL_STATE,         /* state[index] */
    TN_SIGNAL_CTRL,          /* ctrl[index] */
    TN_SIGNAL_INPUT,         /* inputs[index] */
    TN_SIGNAL_BODY_POSITION, /* A world coordinate of the origin of body `index`. */
    TN_SIGNAL_SITE_POSITION, /* The same of a site. */
    TN_SIGNAL_SENSOR,        /* A component of sensor `index`. */
} tn_signal_type;

/* The first nq + nv + na + nu signals are the state and the controls, in order. */
typedef struct {
    int name;
    tn_signal_type type;
    int index, component;
} tn_signal;

typedef struct {
    int name;
    int slot;    /* The value lies this many numbers from the start of the model. */
    int field;   /* Its row in the table of model/fields.c. */
    int element; /* Which body, joint or other element it belongs to. */
    int component;
} tn_parameter;

typedef struct {
    int name; /* Its text. */
} tn_notice;

typedef struct {
    int name; /* Its absolute path. */
} tn_input_file;

/* A cell of the hash table of names; empty if name is 0. */
typedef struct {
    int name;
    tn_kind kind;
    int index;
} tn_name_cell;

/* A model of width 1, which wide code only hands on. */
#if TN_WIDTH == 1
typedef tn_model tn_plain_model;
#else
typedef struct tn_plain_model tn_plain_model;
#endif

struct tn_model {
    size_t bytes;      /* Of the whole block, which starts with this struct. */
    int slot_count;    /* Every parameter and derived constant lies within this many numbers. */
    unsigned revision; /* Counts changes, so that a tape can tell when it is stale. */

    tn_real timestep;
    tn_vec3 gravity;
    tn_real impratio;
    tn_real density, viscosity; /* Of the medium. */
    tn_vec3 magnetic;           /* The flux density that a magnetometer reads. */
    tn_vec3 wind;
    tn_contact_values override; /* They replace those of every contact, if that is enabled. */
    tn_integrator integrator;
    tn_enabled enabled;
    tn_disabled disabled;
    tn_noslip_options noslip;
    tn_friction_mix friction_mix;
    tn_softness_mix softness_mix;
    tn_law law;
    tn_cone cone;
    bool polynomial; /* Derived: some joint or tendon has polynomials. */

    int nq, nv, na, nu;
    int history_size;      /* How many of the na activations, at their end, are histories. */
    int ctrl_history_size; /* How many of those, at their start, are the controls'. */
    bool counts_steps;     /* Their last entry does, for sensors with an interval. */
    int camera_count, ray_target_count;
    int actuator_count;
    int further_axes; /* How many of the actuators, at their end, only complete an orientation servo. */
    bool has_dc_motor, has_adhesion;
    bool actuated; /* It has an actuator, or a joint that counts gravity compensation as actuation. */
    int body_count, joint_count, geom_count, tree_count, key_count, signal_count, parameter_count;
    int site_count, tendon_count, tendon_term_count, equality_count, pair_count, exclusion_count,
        sensor_count;
    int tendon_wrap_count, tendon_dof_count, fluid_shape_count;
    int height_field_count, elevation_count;
    int mocap_count, key_pose_count;
    int input_count, taken_input_count; /* That it could take, and that it does. */
    bool takes[TN_INPUT_KINDS];         /* Whether it takes any of a kind. */
    int mass_entries;                   /* Nonzeros in the mass matrix's lower triangle. */
    int hull_word_count, key_value_count, notice_count, file_count, name_cell_count, text_size;
    int document; /* The MJCF that the model was read from, as an offset into text. */
    int folder;   /* Likewise, the folder that its assets' paths start from. */

    /* Each array has a row in the table of model/block.c. */
    tn_body *bodies; /* Depth first. */
    tn_joint *joints;
    tn_dof *dofs;
    tn_tree *trees;
    tn_geom *geoms; /* Ordered by body. */
    tn_site *sites; /* Ordered by body. */
    tn_fluid_shape *fluid_shapes;
    tn_tendon *tendons;
    tn_tendon_term *tendon_terms;
    tn_tendon_wrap *tendon_wraps;
    int *tendon_dofs; /* For each tendon, those that can change its length, descending. */
    tn_equality *equalities;
    tn_geom_pair *pairs;      /* Ordered by their lower geom, then their higher. */
    tn_exclusion *exclusions; /* Ordered likewise. */
    tn_height_field *height_fields;
    tn_real *elevations;
    tn_actuator *actuators;
    tn_sensor *sensors;
    tn_camera *cameras;
    tn_ray_target *ray_targets; /* Only in a model with a rangefinder. */
    /* The tn_hull blocks of the meshes that collide, the triangles of those that stop rays, and the
     * elevations of large height fields. */
    double *hull_words;
    tn_key *keys;
    double *key_values;
    double *key_poses; /* [key_count][mocap_count][TN_POSE_SIZE]; NaN where a keyframe gives none. */
    tn_input *inputs;  /* See model/inputs.h. */
    int *taken_inputs; /* In the order of their columns. There is room for all. */
    tn_signal *signals;
    tn_parameter *parameters;
    tn_notice *notices;
    tn_input_file *files;
    tn_name_cell *name_cells;
    char *text;
#if TN_WIDTH > 1
    const tn_plain_model *lanes[TN_WIDTH]; /* Whose parameters each lane has. */
#endif
};

static inline const tn_plain_model *tn_model_in_lane(const tn_model *model, int lane) {
#if TN_WIDTH == 1
    (void)lane;
    return model;
#else
    return model->lanes[lane];
#endif
}

/* The index of the first explicit pair of two geoms, given in either order, or -1. */
int tn_geom_pair_find(const tn_plain_model *model, int geom, int other);
bool tn_bodies_excluded(const tn_plain_model *model, int body, int other);

/* The stops of the hinge, slide or tendon that an actuator drives; NULL if it drives anything else. */
static inline const tn_limit *tn_target_limit(const tn_model *model, const tn_actuator *actuator) {
    if (actuator->transmission == TN_DRIVE_TENDON) return &model->tendons[actuator->tendon].limit;
    if (actuator->transmission > TN_DRIVE_JOINT_IN_PARENT) return NULL;
    const tn_joint *joint = &model->joints[actuator->joint];
    return joint->type == TN_JOINT_HINGE || joint->type == TN_JOINT_SLIDE ? &joint->limit : NULL;
}
/* The two ends that one of the first nu controls is clamped to, or NULL. */
const double *tn_ctrl_range(const tn_plain_model *model, int ctrl);

static inline int tn_state_size(const tn_model *model) {
    return model->nq + model->nv + model->na;
}
/* Of a row of controls, which the API calls nu: the actuators', and then the inputs. */
static inline int tn_control_count(const tn_model *model) {
    return model->nu + model->taken_input_count;
}
static inline int tn_tangent_size(const tn_model *model) {
    return 2 * model->nv + model->na;
}
static inline int tn_sensor_history_size(const tn_model *model) {
    return model->history_size - model->ctrl_history_size;
}
static inline int tn_joint_dof_count(tn_joint_type type) {
    return type == TN_JOINT_FREE ? 6 : type == TN_JOINT_BALL ? 3 : 1;
}
/* How many of a joint's leading coordinates are plain numbers; a quaternion follows unless that is all. */
static inline int tn_joint_scalar_count(tn_joint_type type) {
    return type == TN_JOINT_FREE ? 3 : type == TN_JOINT_BALL ? 0 : 1;
}
static inline bool tn_joint_has_quaternion(tn_joint_type type) {
    return type == TN_JOINT_FREE || type == TN_JOINT_BALL;
}
static inline int tn_joint_qpos_count(tn_joint_type type) {
    return tn_joint_dof_count(type) + tn_joint_has_quaternion(type);
}
/* A geom that is only seen or weighed, and whose shape was therefore not kept. It never collides. */
static inline bool tn_geom_is_inert(const tn_geom *geom) {
    return geom->type == TN_MESH && geom->mesh < 0;
}
/* The body of each waypoint of a spatial tendon's term: its first site, its geoms, and its last site. */
static inline int tn_term_body(const tn_model *model, const tn_tendon_term *term, int waypoint) {
    if (waypoint == 0 || waypoint > term->wrap_count) return model->sites[term->sites[waypoint > 0]].body;
    return model->geoms[model->tendon_wraps[term->first_wrap + waypoint - 1].geom].body;
}
/* Whether a term has several geoms, or a spool. */
static inline bool tn_is_wrap_chain(const tn_model *model, const tn_tendon_term *term) {
    return term->wrap_count > 1 ||
           (term->wrap_count == 1 && model->tendon_wraps[term->first_wrap].hinge >= 0);
}
static inline int tn_slot_of(const tn_model *model, const tn_real *field) {
    return (int)(((const char *)field - (const char *)model) / (ptrdiff_t)sizeof(tn_real));
}

#endif
