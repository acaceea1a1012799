/* A model as a reader describes it, before tn_draft_compile checks it and lays it out.
 *
 * Each element wraps the struct that it will become. A reader fills that struct's physical quantities, and
 * its `parent` or `body` with a position in tn_draft.bodies; the compiler fills the rest. */
#ifndef TN_MODEL_DRAFT_H
#define TN_MODEL_DRAFT_H

#include "base/arena.h"
#include "base/list.h"
#include "model/model.h"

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
} tn_draft_joint;

typedef struct {
    tn_draft_item item;
    tn_geom geom;
    double density;
    double mass; /* Overrides the density, unless it is NaN. */
} tn_draft_geom;

typedef struct {
    tn_draft_item item;
    tn_actuator actuator;
    const char *joint;
} tn_draft_actuator;

typedef struct {
    const double *values;
    int count;
} tn_numbers;

typedef struct {
    tn_draft_item item;
    tn_numbers given[TN_CTRL + 1]; /* The leading entries of qpos, qvel, act and ctrl. */
} tn_draft_key;

/* A value for the parameter of that name, stored last of all. */
typedef struct {
    tn_draft_item item;
    double value;
} tn_draft_setting;

typedef enum { TN_FROM_GEOMS_NEVER, TN_FROM_GEOMS_ALWAYS, TN_FROM_GEOMS_UNLESS_GIVEN } tn_inertia_source;

typedef struct {
    tn_inertia_source source;
    double least_mass, least_inertia; /* Smaller ones are raised to these. */
    int balance;                      /* Average an unphysical inertia instead of refusing it. */
    double total_mass;                /* If above 0, every mass and inertia is scaled to reach it. */
} tn_inertia_rules;

typedef struct {
    tn_model options; /* Only the time step, gravity, impratio, law and cone count. */
    tn_origin options_origin;
    tn_inertia_rules inertia_rules;
    const char *document; /* Kept with the model, for saving; may be NULL. */

    TN_LIST(tn_draft_body) bodies; /* The world first, and parents before their children. */
    TN_LIST(tn_draft_joint) joints;
    TN_LIST(tn_draft_geom) geoms;
    TN_LIST(tn_draft_actuator) actuators;
    TN_LIST(tn_draft_key) keys;
    TN_LIST(tn_draft_setting) settings;
    TN_LIST(const char *) notices;
    tn_arena arena;
} tn_draft;

/* Start with the world body and MJCF's default options. Free the draft even if this fails. */
tn_status tn_draft_start(tn_draft *draft, tn_error *err);
void tn_draft_free(tn_draft *draft);

/* Elements with MJCF's default values. */
tn_draft_body tn_draft_default_body(void);
tn_draft_joint tn_draft_default_joint(void);
tn_draft_geom tn_draft_default_geom(void);
tn_draft_actuator tn_draft_default_actuator(void);

/* A copy that lasts as long as the draft; NULL if memory runs out. */
const char *tn_draft_keep(tn_draft *draft, const char *text);

/* Put "file:line: " in front of the message. */
void tn_origin_prefix(tn_error *err, tn_origin origin);
/* As tn_fail, for bad input at a place in a file. */
#define tn_fail_at(err, origin, ...)                                                                         \
    (tn_error_write(err, __VA_ARGS__), tn_origin_prefix(err, origin), TN_BAD_INPUT)

/* Put an element's place, kind and name in front of the message of a failure, and pass the status on. */
tn_status tn_draft_blame(tn_status status, const tn_draft_item *item, tn_kind kind, tn_error *err);

#endif
