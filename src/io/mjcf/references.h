/* Which elements name which others, so that a piece of the tree can be copied with all that refers to it. */
#ifndef TN_IO_MJCF_REFERENCES_H
#define TN_IO_MJCF_REFERENCES_H

#include "io/mjcf/part.h"

/* The kind of element that an attribute names, such as "joint"; NULL if it names none. */
const char *tn_mjcf_kind_named(const xmlAttr *attribute);
/* Add a name of some kind to a set. False if memory runs out. */
bool tn_mjcf_names_add(xmlHashTable *names, const char *kind, const char *name);
bool tn_mjcf_names_have(xmlHashTable *names, const char *kind, const char *name);

typedef TN_LIST(xmlNode *) tn_node_list;

/* A piece of a tree, and the tendons, actuators, sensors and so on that refer to it. */
typedef struct {
    xmlHashTable *inside;   /* The names that the piece and its followers give. */
    tn_node_list followers; /* They are copied with it. */
    tn_node_list stranded;  /* They also refer to something that a copy could not. */
} tn_mjcf_selection;

/* `piece` lies in `source`, and is to be copied into `part`. Free the selection even if this fails. */
tn_status tn_mjcf_select(tn_mjcf_part *part, const tn_mjcf_part *source, xmlNode *piece,
                         tn_mjcf_selection *selection);
void tn_mjcf_selection_free(tn_mjcf_selection *selection);

typedef struct {
    const char *prefix, *suffix;
    const tn_mjcf_selection *selection; /* References to anything else stay. */
    const char *class_prefix;           /* NULL unless classes and assets are copied too. */
} tn_mjcf_renaming;

/* Rename a copy and all within it. A NULL copy is passed over. */
void tn_mjcf_rename_copy(tn_mjcf_part *part, xmlNode *copy, const tn_mjcf_renaming *renaming);
/* Copy the followers to the ends of the part's sections. The notes on them that have one of the words in
 * `dropped` are left out. */
void tn_mjcf_copy_followers(tn_mjcf_part *part, const tn_mjcf_renaming *renaming, const char *dropped);

#endif
