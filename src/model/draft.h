/* A model as a reader describes it, before tn_draft_compile checks it and lays it out.
 *
 * Each element wraps the struct that it will become. A reader fills that struct's physical quantities, and
 * its `parent` or `body` with a position in tn_draft.bodies; other elements are referred to by name. The
 * compiler fills the rest. */
#ifndef TN_MODEL_DRAFT_H
#define TN_MODEL_DRAFT_H

#include "base/arena.h"
#include "base/limits.h"
#include "base/list.h"
#include "model/model.h"
#include "shapes/solid.h"

typedef struct {
    const char *file;
    int line;
} tn_origin;

/* Every element of a draft begins with this. Text must outlive the draft; its arena can hold it. */
typedef struct {
    const char *name; /* NULL or empty for none. */
    tn_origin origin;
    const void *source; /* The reader's own. */
    int index;          /* Set by the compiler: its place in the model. */
} tn_draft_item;

typedef struct {
    tn_draft_item item;
    tn_body body;
    bool has_inertial; /* Its mass and inertia were given. */
} tn_draft_body;

typedef struct {
    tn_draft_item item;
    tn_joint joint;
    double spring_damper[2]; /* A time constant and a damping ratio; if above 0, they set stiffness and
                                damping. */
} tn_draft_joint;

typedef struct {
    tn_draft_item item;
    tn_geom geom;
    double density;
    double mass;             /* Overrides the density, unless it is NaN. */
    bool is_shell;           /* A primitive whose mass lies on its surface. */
    bool inert;              /* Its shape serves only to weigh it. */
    bool has_mesh;           /* It is a mesh, or was fitted to one. */
    tn_placement mesh_frame; /* The shape's own frame, in the one that the geom was given. */
    tn_solid mesh_solid;
    bool stops_rays;
    int triangles; /* As in tn_ray_target. */
} tn_draft_geom;

typedef struct {
    tn_draft_item item;
    tn_height_field field;
} tn_draft_height_field;

typedef TN_LIST(double) tn_draft_numbers;

typedef struct {
    tn_draft_item item;
    tn_site site;
} tn_draft_site;

typedef enum { TN_WAYPOINT_JOINT, TN_WAYPOINT_SITE, TN_WAYPOINT_GEOM, TN_WAYPOINT_PULLEY } tn_waypoint_type;

/* A step along a tendon. A fixed one lists joints, and a spatial one sites, geoms and pulleys. */
typedef struct {
    tn_waypoint_type type;
    const char *name;      /* NULL for a pulley. */
    const char *side_site; /* A geom's, or NULL. */
    double number;         /* The joint's coefficient, the pulley's divisor, or a spool's turns. */
    bool is_spool;
} tn_draft_waypoint;

typedef struct {
    tn_draft_item item;
    tn_tendon tendon;
    const tn_draft_waypoint *path;
    int path_count;
} tn_draft_tendon;

typedef struct {
    tn_draft_item item;
    tn_equality equality;
    bool between_sites;
    const char *objects[2]; /* The second may be NULL: the world, or no second joint or tendon. */
} tn_draft_equality;

typedef struct {
    tn_draft_item item;
    tn_geom_pair pair;
    const char *geoms[2];
} tn_draft_pair;

typedef struct {
    tn_draft_item item;
    const char *bodies[2];
} tn_draft_exclusion;

typedef struct {
    tn_draft_item item;
    tn_actuator actuator;
    const char *target; /* The joint, tendon, site or body, as its transmission says. */
    const char *reference_site, *slider_site;
    /* If above 0, the target's range scaled by this about its middle bounds the control, or the activation of
     * an integrator. */
    double inherit_range;
} tn_draft_actuator;

typedef struct {
    tn_draft_item item;
    tn_sensor sensor; /* With the types of its objects, and the places of cameras. */
    const char *object, *reference;
} tn_draft_sensor;

typedef struct {
    const double *values;
    int count;
} tn_numbers;

typedef struct {
    tn_draft_item item;
    tn_numbers given[TN_CTRL + 1];    /* The leading entries of qpos, qvel, act and ctrl. */
    tn_numbers mocap_pos, mocap_quat; /* Those of the leading mocap bodies. */
} tn_draft_key;

typedef enum { TN_FROM_GEOMS_NEVER, TN_FROM_GEOMS_ALWAYS, TN_FROM_GEOMS_UNLESS_GIVEN } tn_inertia_source;

typedef struct {
    tn_inertia_source source;
    double least_mass, least_inertia; /* Smaller ones are raised to these. */
    int balance;                      /* Average an unphysical inertia instead of refusing it. */
    double total_mass;                /* If above 0, every mass and inertia is scaled to reach it. */
} tn_inertia_rules;

typedef struct {
    tn_model options; /* Only the fields from the time step to the cone count. */
    tn_origin options_origin;
    tn_inertia_rules inertia_rules;
    const char *document; /* Kept with the model, for saving; may be NULL. */
    const char *folder;   /* Where the paths of its assets start. */

    TN_LIST(tn_draft_body) bodies; /* The world first, and parents before their children. */
    TN_LIST(tn_draft_joint) joints;
    TN_LIST(tn_draft_geom) geoms;
    TN_LIST(tn_draft_site) sites;
    TN_LIST(tn_draft_tendon) tendons;
    TN_LIST(tn_draft_equality) equalities;
    TN_LIST(tn_draft_pair) pairs;
    TN_LIST(tn_draft_exclusion) exclusions;
    TN_LIST(tn_draft_actuator) actuators;
    TN_LIST(tn_draft_sensor) sensors;
    TN_LIST(tn_camera) cameras;
    TN_LIST(tn_draft_height_field) height_fields;
    tn_draft_numbers hull_words, elevations;
    TN_LIST(tn_draft_key) keys;
    TN_LIST(const char *) notices;
    TN_LIST(const char *) files; /* Absolute paths, which may repeat. */
    tn_arena arena;
} tn_draft;

/* Any of a draft's lists. */
typedef struct {
    tn_kind kind;
    int count;
    void *items;
    size_t stride;
} tn_item_list;

#define TN_ITEMS(kind, list) ((tn_item_list){kind, (list).count, (list).items, sizeof *(list).items})

static inline tn_draft_item *tn_item_at(tn_item_list list, int position) {
    return (tn_draft_item *)((char *)list.items + (size_t)position * list.stride);
}

/* Start with the world body and MJCF's default options. Free the draft even if this fails. */
tn_status tn_draft_start(tn_draft *draft, tn_error *err);
void tn_draft_free(tn_draft *draft);

/* Elements with MJCF's default values. */
tn_draft_body tn_draft_default_body(void);
tn_draft_joint tn_draft_default_joint(void);
tn_draft_geom tn_draft_default_geom(void);
tn_draft_site tn_draft_default_site(void);
tn_draft_tendon tn_draft_default_tendon(void);
tn_draft_equality tn_draft_default_equality(void);
tn_draft_pair tn_draft_default_pair(void);
tn_draft_actuator tn_draft_default_actuator(void);

/* A copy that lasts as long as the draft; NULL if memory runs out. */
const char *tn_draft_keep(tn_draft *draft, const char *text);

/* Append a block of doubles to the hull words, and note where it starts. False if memory runs out. */
bool tn_draft_keep_block(tn_draft *draft, const void *block, size_t words, int *start);

/* List a file among the model's, if it exists. False if memory runs out. */
bool tn_draft_note_file(tn_draft *draft, const char *path);

/* Add a remark for the user, about a place in a file. */
tn_status tn_draft_notice(tn_draft *draft, tn_origin origin, tn_error *err, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Put "file:line: " in front of the message. */
void tn_origin_prefix(tn_error *err, tn_origin origin);
/* As tn_fail, for bad input at a place in a file. */
#define tn_fail_at(err, origin, ...)                                                                         \
    (tn_error_write(err, __VA_ARGS__), tn_origin_prefix(err, origin), TN_BAD_INPUT)
#define tn_past_limit_at(err, origin, limit, what)                                                           \
    ((void)tn_past_limit(err, limit, what), tn_origin_prefix(err, origin), TN_BAD_INPUT)

/* Refuse a draft with too many elements of any kind. */
tn_status tn_draft_check_counts(const tn_draft *draft, tn_error *err);

/* Put an element's place, kind and name in front of the message of a failure, and pass the status on. */
tn_status tn_draft_blame(tn_status status, const tn_draft_item *item, tn_kind kind, tn_error *err);

#endif
