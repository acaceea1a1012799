/* What the parts of the MJCF reader share. */
#ifndef TN_IO_MJCF_READER_H
#define TN_IO_MJCF_READER_H

#include <libxml/hash.h>

#include "io/mjcf/pose.h"

/* Names under <custom> that start with this are ours: the law, or a parameter. */
#define TN_CUSTOM_PREFIX "tenon:"
#define TN_CUSTOM_LAW TN_CUSTOM_PREFIX "law"

static inline bool tn_mjcf_is_our_entry(const xmlNode *node) {
    const char *name = tn_mjcf_get(node, "name");
    return name && strncmp(name, TN_CUSTOM_PREFIX, strlen(TN_CUSTOM_PREFIX)) == 0;
}

typedef enum { TN_NO, TN_YES, TN_AUTO } tn_choice;
#define TN_CHOICES "false true auto"

/* Whether a quantity is limited, and to what. */
typedef struct {
    tn_choice limited;
    double range[2];
} tn_mjcf_limit;

/* Records of the elements that default classes describe. */
typedef struct {
    tn_draft_joint draft;
    tn_mjcf_limit position, actuator_force;
    tn_unsupported unsupported;
} tn_mjcf_joint;

typedef struct {
    tn_draft_geom draft;
    tn_mjcf_pose pose;
    double fromto[6]; /* NaN unless given. */
    int group;
    tn_unsupported unsupported;
} tn_mjcf_geom;

typedef struct {
    tn_draft_actuator draft;
    tn_mjcf_limit ctrl, force;
    tn_unsupported unsupported;
} tn_mjcf_actuator;

typedef struct {
    tn_mjcf_joint joint;
    tn_mjcf_geom geom;
    tn_mjcf_actuator actuator;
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

typedef struct {
    tn_draft draft;
    xmlDoc *document;
    xmlHashTable *classes, *custom_names;
    tn_mjcf_angles angles;
    int auto_limits;
    int inertia_groups[2]; /* Only geoms with a group in this range have mass. */
    tn_error *err;
} tn_mjcf_reader;

/* Then open reader->document, and read it. Free the reader even if this fails. */
tn_status tn_mjcf_reader_start(tn_mjcf_reader *reader, tn_error *err);
tn_status tn_mjcf_read(tn_mjcf_reader *reader);
void tn_mjcf_reader_free(tn_mjcf_reader *reader);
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
                             const tn_mjcf_limit *limit, bool *acts);

/* Unsupported physics. */
tn_mjcf_handler tn_mjcf_refuse;
/* settings.c */
tn_mjcf_handler tn_mjcf_read_compiler, tn_mjcf_read_option, tn_mjcf_read_custom, tn_mjcf_read_keyframes;
/* bodies.c */
tn_mjcf_handler tn_mjcf_read_world;
/* joints.c, geoms.c and actuators.c; a "default" handler changes the scope's class. */
tn_mjcf_handler tn_mjcf_read_joint, tn_mjcf_read_free_joint, tn_mjcf_read_default_joint;
tn_mjcf_handler tn_mjcf_read_geom, tn_mjcf_read_default_geom;
tn_mjcf_handler tn_mjcf_read_actuators, tn_mjcf_read_default_actuator;

/* Every kind of actuator but the motor. */
#define TN_OTHER_ACTUATORS                                                                                   \
    "general position velocity intvelocity orientation pid damper cylinder muscle adhesion dcmotor"

#endif
