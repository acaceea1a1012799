/* A document whose shorthands are being written out: the model itself, or one that it attaches. Afterwards it
 * is plain MJCF, which the reader reads and a saved model keeps. expand.c lists the steps. */
#ifndef TN_IO_MJCF_PART_H
#define TN_IO_MJCF_PART_H

#include "io/mjcf/edit.h"
#include "io/mjcf/xml.h"

/* What a model and all that it attaches have used of the limits. */
typedef struct {
    tn_xml_usage parsed;
    double copied_nodes, copied_bytes, searched_nodes;
    int copies, models;
} tn_mjcf_totals;

typedef struct tn_mjcf_part tn_mjcf_part;
struct tn_mjcf_part {
    tn_mjcf_editor editor; /* Its reader holds the document, and has read only <compiler>. */
    tn_draft *draft;       /* The whole model's, for notices and the names of files. */
    tn_mjcf_totals *totals;
    const tn_mjcf_part *parent; /* The part that lists this one among its assets, or NULL. */
    const char *file;           /* Without links and dots. */
    tn_origin cause;            /* The element that is being written out. */
    xmlHashTable *models;       /* Its assets, as parts, by name. */
    xmlHashTable *prefixes;     /* Those that attached classes have got. */
    const char *main_class;     /* Where its own top-level defaults lie. */
    int key_count;
    int attachments;         /* Of it, to its parent. */
    bool has_foreign_masses; /* Some attached bodies were weighed by other rules. */
    tn_error *err;
};

static inline xmlNode *tn_part_root(const tn_mjcf_part *part) {
    return tn_mjcf_root(&part->editor);
}
static inline tn_status tn_part_status(const tn_mjcf_part *part) {
    return part->editor.failed ? tn_out_of_memory(part->err) : TN_OK;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `node` and `child` are declared */
/* `top` and every element in it. */
#define TN_EACH_WITHIN(node, top) for (xmlNode *node = (top); node; node = tn_mjcf_next_within(node, (top)))
/* The sections of one tag. */
#define TN_EACH_SECTION(child, part, tag)                                                                    \
    for (xmlNode *child = tn_mjcf_next_tagged(xmlFirstElementChild(tn_part_root(part)), tag); child;         \
         child = tn_mjcf_next_tagged(xmlNextElementSibling(child), tag))
/* NOLINTEND(bugprone-macro-parentheses) */
/* The first of `node` and the elements after it that has this tag, or NULL. */
xmlNode *tn_mjcf_next_tagged(xmlNode *node, const char *tag);
static inline bool tn_mjcf_is_among(const xmlNode *node, const char *tags) {
    return tn_word_position(tags, tn_mjcf_tag(node)) >= 0;
}

/* Count `times` copies of an element against the limits, before any is made. Each of its attributes may grow
 * by `affix` bytes. */
tn_status tn_part_reserve(tn_mjcf_part *part, const xmlNode *node, int times, size_t affix);
tn_status tn_part_spend(tn_mjcf_part *part, double nodes, double bytes);
/* Count replicas and attachments, and an element that had to be looked at for one. */
tn_status tn_part_count_copies(tn_mjcf_part *part, double count);
tn_status tn_part_count_search(tn_mjcf_part *part, const xmlNode *node);
tn_status tn_part_check_nesting(const tn_mjcf_part *part, xmlNode *node);

/* These mark the editor as failed, and return NULL, if memory runs out. Copies keep their file and line. */
/* An element without its contents, not yet in the tree. A NULL tag keeps the tag and attributes of `like`. */
xmlNode *tn_part_new(tn_mjcf_part *part, const xmlNode *like, const char *tag);
/* Put an element after the last one in `parent`, or before `next`, on a line of its own if that has one. */
xmlNode *tn_part_append(tn_mjcf_part *part, xmlNode *parent, xmlNode *element);
xmlNode *tn_part_insert(tn_mjcf_part *part, xmlNode *next, xmlNode *element);
/* A whole element, not yet in the tree; or the contents of one, at the end of another. */
xmlNode *tn_part_copy(tn_mjcf_part *part, const xmlNode *node);
void tn_part_copy_contents(tn_mjcf_part *part, const xmlNode *from, xmlNode *to);
/* Move a node to the end of `parent`. */
void tn_part_move(tn_mjcf_part *part, xmlNode *node, xmlNode *parent);
/* The last section of this tag; a new one at the end if there is none. */
xmlNode *tn_part_section(tn_mjcf_part *part, const char *tag);
/* Make one <worldbody> of all. */
void tn_part_join_worlds(tn_mjcf_part *part);
/* Numbers as text that lasts as long as the part. */
const char *tn_part_numbers(tn_mjcf_part *part, const double *values, int count);

/* A note rides on an element through its copies, as a processing instruction, which the reader does not see.
 * It has a word, a number above 0 and a text. */
void tn_part_add_note(tn_mjcf_part *part, xmlNode *element, const char *word, int number, const char *text);
void tn_part_rewrite_note(tn_mjcf_part *part, xmlNode *note, const char *text);
static inline bool tn_mjcf_is_note(const xmlNode *node) {
    return node->type == XML_PI_NODE && tn_xml_line(node) > 0;
}
bool tn_mjcf_has_note(const xmlNode *element, const char *word);
/* Remove the notes that have one of these words, from an element and all within it. */
void tn_mjcf_drop_notes(xmlNode *top, const char *words);

/* Read the document as it stands, for what only the reader can tell. Free the survey even if this fails. */
tn_status tn_part_survey(tn_mjcf_part *part, tn_mjcf_detail detail, tn_mjcf_reader *survey);
void tn_part_survey_free(tn_mjcf_reader *survey);

/* expand.c: read a part's assets, and write out its copies. */
tn_status tn_part_expand_copies(tn_mjcf_part *part);
void tn_part_free(tn_mjcf_part *part);

/* replicate.c and attach.c: replace the element with what it stands for. */
#define TN_ATTACHED_NOTE "attached" /* On a key that came from another model. */
tn_status tn_part_replicate(tn_mjcf_part *part, xmlNode *node);
tn_status tn_part_attach(tn_mjcf_part *part, xmlNode *node);
/* Refuse replicas that would come to too many elements, before any is made. */
tn_status tn_part_count_replicas(tn_mjcf_part *part);
/* submodels.c: read the files of <asset><model>; and make one of them fit into its parent's document. */
tn_status tn_part_read_models(tn_mjcf_part *part);
tn_status tn_part_adapt(tn_mjcf_part *part, tn_mjcf_part *child);
/* attached_options.c */
tn_status tn_part_merge_options(tn_mjcf_part *part, tn_mjcf_part *child);

/* keys.c: a keyframe's vectors become notes on the elements that they describe, numbered by the key's place
 * from 1, and are put together again once the model's layout is final. */
#define TN_KEY_NOTES "qpos qvel act ctrl mpos mquat"
tn_status tn_part_split_keys(tn_mjcf_part *part);
tn_status tn_part_join_keys(tn_mjcf_part *part);

/* masses.c */
#define TN_WEIGHED_NOTE "weighed" /* On a body to which the part's rules of inertia do not apply. */
/* Survey the part, and give each body of the survey its mass and inertia. `adjusted` gets a flag for each, in
 * the survey's arena: whether a bound or balanceinertia changed them. */
tn_status tn_part_weigh(tn_mjcf_part *part, tn_mjcf_reader *survey, bool **adjusted);
/* Give every body an <inertial>, and drop the compiler's rules that would change it. */
tn_status tn_part_settle_masses(tn_mjcf_part *part);
void tn_part_unset_compiler(tn_mjcf_part *part, const char *attribute);

/* scale.c, fuse.c and align.c */
bool tn_mjcf_is_scaling(const xmlNode *node);
tn_status tn_part_scale(tn_mjcf_part *part);
tn_status tn_part_fuse_static(tn_mjcf_part *part);
tn_status tn_part_align_free(tn_mjcf_part *part);

#endif
