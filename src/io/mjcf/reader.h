/* What the parts of the MJCF reader share. */
#ifndef TN_IO_MJCF_READER_H
#define TN_IO_MJCF_READER_H

#include <libxml/hash.h>

#include "io/mesh.h"
#include "io/mjcf/pose.h"
#include "model/length_search.h"

/* Names under <custom> that start with this are ours: the law, or a parameter. */
#define TN_CUSTOM_PREFIX "tenon:"
#define TN_CUSTOM_LAW TN_CUSTOM_PREFIX "law"
#define TN_CUSTOM_FORMAT TN_CUSTOM_PREFIX "format"

typedef enum { TN_NO, TN_YES, TN_AUTO } tn_choice;
#define TN_CHOICES "false true auto"

#define TN_ACTUATOR_TAGS                                                                                     \
    "general motor position intvelocity velocity damper cylinder muscle adhesion pid dcmotor orientation"

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are members */
#define TN_SOFTNESS_ROWS(suffix, softness)                                                                   \
    TN_NUMBERS("solref" suffix, softness.solref, 1, 2), TN_NUMBERS("solimp" suffix, softness.solimp, 1, 5)
/* What joints and tendons share. */
#define TN_LIMIT_AND_FRICTION_ROWS(element)                                                                  \
    TN_KEYWORD("limited", limited, TN_CHOICES), TN_NUMBERS("range", element.limit.range, 2, 2),              \
        TN_NUMBER("margin", element.limit.margin), TN_SOFTNESS_ROWS("limit", element.limit.softness),        \
        TN_NUMBER("frictionloss", element.friction.loss),                                                    \
        TN_SOFTNESS_ROWS("friction", element.friction.softness),                                             \
        TN_KEYWORD("actuatorfrclimited", actuator_force_limited, TN_CHOICES),                                \
        TN_NUMBERS("actuatorfrcrange", element.actuator_force_range, 2, 2), TN_ONLY_ZERO("springyield")
/* NOLINTEND(bugprone-macro-parentheses) */

/* Records of the elements that default classes describe. */
typedef struct {
    tn_draft_joint draft;
    tn_choice limited, actuator_force_limited;
    tn_unsupported unsupported;
} tn_mjcf_joint;

typedef struct {
    tn_draft_geom draft;
    tn_mjcf_pose pose;
    int group;
    const char *mesh, *height_field;
    const char *rgba, *material;
    double fit_scale;
    tn_unsupported unsupported;
} tn_mjcf_geom;

typedef struct {
    tn_mesh_source source;
    tn_numbers vertices, faces, parameters;
    int builtin; /* Its place in TN_BUILTIN_MESHES. */
    tn_unsupported unsupported;
} tn_mjcf_mesh;

typedef struct {
    tn_draft_site draft;
    tn_mjcf_pose pose;
    const char *mesh;
} tn_mjcf_site;

typedef struct {
    tn_mjcf_pose pose;
    int mode, projection; /* Positions among MJCF's words. */
    int resolution[2];
    double field_of_view, sensor_size[2], focal[2], focal_pixels[2], principal[2], principal_pixels[2];
} tn_mjcf_camera;

typedef struct {
    tn_draft_tendon draft;
    tn_choice limited, actuator_force_limited;
    tn_numbers spring_length;
    tn_unsupported unsupported;
} tn_mjcf_tendon;

typedef struct {
    tn_draft_pair draft;
    tn_unsupported unsupported;
} tn_mjcf_pair;

enum { TN_ACTUATOR_NUMBERS = 10, TN_SHORTHAND_NUMBERS = 32 };

/* The attributes of <general> that each shortcut sets anew. */
typedef struct {
    tn_activation activation;
    tn_gain_type gain_type;
    tn_bias_type bias_type;
    bool act_early;
    int act_count; /* -1 leaves it to the dynamics. */
    double dynamics[TN_ACTUATOR_NUMBERS], gain[TN_ACTUATOR_NUMBERS], bias[TN_ACTUATOR_NUMBERS];
    double inherit_range;
    const char *input;
} tn_mjcf_force_law;

typedef struct tn_mjcf_actuator tn_mjcf_actuator;
struct tn_mjcf_actuator {
    tn_draft_actuator draft;
    const char *targets[TN_DRIVE_COUNT];
    int group;
    tn_choice ctrl_limited, force_limited, act_limited;
    tn_mjcf_force_law law;
    double velocity_range[2], feedforward_range[2];
    double shorthand[TN_SHORTHAND_NUMBERS]; /* Those of a shortcut that it has yet to expand. */
    const char *tag;                        /* That was last read into it, or NULL. */
    /* The record of the nearest class that describes an actuator, and that of the next such class above. */
    const tn_mjcf_actuator *source, *ancestor;
    tn_unsupported unsupported;
};

typedef struct {
    tn_mjcf_joint joint;
    tn_mjcf_geom geom;
    tn_mjcf_mesh mesh;
    tn_mjcf_site site;
    tn_mjcf_tendon tendon;
    tn_draft_equality equality;
    tn_mjcf_pair pair;
    tn_mjcf_actuator actuator;
    tn_mjcf_camera camera;
    const char *material_rgba;
} tn_mjcf_class;

/* What surrounds an element. */
typedef struct {
    int body;                  /* A position in the draft. */
    const tn_placement *frame; /* The <frame> elements since that body, combined; NULL if there are none. */
    tn_mjcf_class *defaults;
} tn_mjcf_scope;

/* The `source` of each item in the draft, with which the writer finds what to change. */
typedef struct {
    xmlNode *node;
    tn_mjcf_scope scope;
} tn_mjcf_source;

static inline xmlNode *tn_mjcf_node_of(const tn_draft_item *item) {
    return ((const tn_mjcf_source *)item->source)->node;
}

/* An entry "tenon:PARAMETER". Its item has the parameter's name, and then its index. */
typedef struct {
    tn_draft_item item;
    double value;
} tn_mjcf_entry;

/* How much of its meshes a reading needs: all; those that give a body its mass; or none. */
typedef enum { TN_READ_WHOLE, TN_READ_MASSES, TN_READ_LAYOUT } tn_mjcf_detail;
typedef enum { TN_CONFLICT_WARNING, TN_CONFLICT_MERGE, TN_CONFLICT_ERROR } tn_conflict;

typedef struct {
    tn_draft draft;
    tn_mjcf_detail detail;
    TN_LIST(tn_mjcf_entry) entries;
    xmlDoc *document;
    xmlHashTable *classes, *custom_names, *meshes, *height_fields;
    xmlHashTable *named_geoms; /* Those that a pair or a sensor refers to. */
    xmlHashTable *sensed;      /* See sensed.h. */
    bool casts_rays, discards_visuals;
    bool is_format_1; /* The text of such a pickle, whose values go by that format's mesh axes and actuators.
                       */
    const char *unseen_geom; /* Why rangefinders cannot see some visual geom; NULL if they see all. */
    int sensor_values;
    const char *mesh_folder, *texture_folder;
    size_t terrain_bytes; /* Of the files of the height fields that have been read. */
    int terrain_samples;
    int mesh_vertices; /* Of the meshes that have been read. */
    bool strip_paths, fit_to_bounds, fuses_static, aligns_free;
    tn_conflict conflict;
    tn_mjcf_angles angles;
    int auto_limits;
    int inertia_groups[2];      /* Only geoms with a group in this range have mass. */
    tn_numbers disabled_groups; /* Of actuators. */
    tn_length_search length_search;
    bool constraints_disabled, primal_noslip;
    tn_error *err;
} tn_mjcf_reader;

/* Then open reader->document, and read it. Free the reader even if this fails. */
tn_status tn_mjcf_reader_start(tn_mjcf_reader *reader, tn_error *err);
tn_status tn_mjcf_read(tn_mjcf_reader *reader);
void tn_mjcf_reader_free(tn_mjcf_reader *reader);
/* Write out what <attach>, <replicate>, fusestatic and the like stand for, in the open document. */
tn_status tn_mjcf_expand(tn_mjcf_reader *reader);
/* Read the open document, and make its model. */
tn_status tn_mjcf_build(tn_mjcf_reader *reader, tn_model **model, tn_error *err);

typedef tn_status tn_mjcf_handler(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope);

typedef struct {
    const char *tags;      /* A word list. */
    tn_mjcf_handler *read; /* NULL passes the element over. */
} tn_mjcf_child;

/* Hand each child to its row of a table, which ends with a row of zeros. */
tn_status tn_mjcf_read_children(tn_mjcf_reader *reader, xmlNode *parent, const tn_mjcf_child *table,
                                tn_mjcf_scope scope);
/* The same, but row by row instead of in the document's order. */
tn_status tn_mjcf_read_children_by_row(tn_mjcf_reader *reader, xmlNode *parent, const tn_mjcf_child *table,
                                       tn_mjcf_scope scope);
/* Read the attributes of an element that takes no children. */
tn_status tn_mjcf_read_leaf(tn_mjcf_reader *reader, xmlNode *node, const tn_schema *schema, void *record,
                            tn_unsupported *unsupported);
/* Read the attributes of one that may, refusing what is unsupported at once. */
tn_status tn_mjcf_read_branch(tn_mjcf_reader *reader, const xmlNode *node, const tn_schema *schema,
                              void *record);
/* Give an item its name and its place in the document. */
tn_status tn_mjcf_describe(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope, tn_draft_item *item);
/* If the element names a class in `attribute`, make that the scope's. */
tn_status tn_mjcf_select_class(tn_mjcf_reader *reader, const xmlNode *node, const char *attribute,
                               tn_mjcf_scope *scope);
/* Decide whether a limit acts. `prefix` starts the names of its attributes: "ctrl" for ctrlrange. */
tn_status tn_mjcf_limit_acts(tn_mjcf_reader *reader, const xmlNode *node, const char *prefix,
                             tn_choice limited, const double range[2], bool *acts);
tn_status tn_mjcf_require(tn_mjcf_reader *reader, const xmlNode *node, const char *attribute);
/* Fail because a table lacks the name that an element gives. */
tn_status tn_mjcf_fail_missing(tn_mjcf_reader *reader, const xmlNode *node, xmlHashTable *table,
                               const char *what, const char *name);
/* Fail because an element's parent cannot hold it. */
tn_status tn_mjcf_fail_misplaced(const xmlNode *node, const tn_suggestion *suggestion, tn_error *err);

/* Unsupported physics. */
tn_mjcf_handler tn_mjcf_refuse;
/* settings.c */
tn_mjcf_handler tn_mjcf_read_compiler, tn_mjcf_read_option, tn_mjcf_read_custom, tn_mjcf_read_keyframes;
/* bodies.c */
tn_mjcf_handler tn_mjcf_read_world;
/* A file for each line; a "default" handler changes the scope's class. */
tn_mjcf_handler tn_mjcf_read_joint, tn_mjcf_read_free_joint, tn_mjcf_read_default_joint;
tn_mjcf_handler tn_mjcf_read_assets;
tn_mjcf_handler tn_mjcf_read_mesh, tn_mjcf_read_default_mesh;
tn_mjcf_handler tn_mjcf_read_height_field;
tn_mjcf_handler tn_mjcf_read_geom, tn_mjcf_read_default_geom, tn_mjcf_note_named_geoms;
tn_mjcf_handler tn_mjcf_read_site, tn_mjcf_read_default_site;
tn_mjcf_handler tn_mjcf_read_tendons, tn_mjcf_read_default_tendon;
tn_mjcf_handler tn_mjcf_read_equalities, tn_mjcf_read_default_equality;
tn_mjcf_handler tn_mjcf_read_contacts, tn_mjcf_read_default_pair;
tn_mjcf_handler tn_mjcf_read_actuators, tn_mjcf_read_default_actuator;
tn_mjcf_handler tn_mjcf_read_length_search;
tn_mjcf_handler tn_mjcf_read_sensors;

/* The <mesh> of this name and what it says, or NULL. */
const tn_mjcf_mesh *tn_mjcf_mesh_record(const tn_mjcf_reader *reader, const char *name);
xmlNode *tn_mjcf_mesh_node(const tn_mjcf_reader *reader, const char *name);
/* The <hfield> of this name, or NULL. */
xmlNode *tn_mjcf_height_field_node(const tn_mjcf_reader *reader, const char *name);
/* Give a geom the shape of the mesh that it names, or fit its primitive to that. */
tn_status tn_mjcf_shape_from_mesh(tn_mjcf_reader *reader, const xmlNode *node, tn_mjcf_geom *record);
tn_status tn_mjcf_shape_from_height_field(tn_mjcf_reader *reader, const xmlNode *node, tn_mjcf_geom *record);
/* Give each muscle of a derived model the length range that it lacks, and derive the model again. */
tn_status tn_mjcf_find_length_ranges(const tn_mjcf_reader *reader, tn_model *model);
/* Whether a joint or a tendon has more than one number for its stiffness or its damping. */
bool tn_mjcf_gives_polynomial(const xmlNode *node);
/* Once the model is derived. */
tn_status tn_mjcf_check_wrap_chains(const tn_draft *draft, const tn_model *model, tn_error *err);
/* Turn each springdamper into stiffness and damping, once the model's inverse weights are derived. */
void tn_mjcf_tune_springs(const tn_draft *draft, tn_model *model);

#endif
