/* Changing a document in place, keeping its comments and indentation. */
#ifndef TN_IO_MJCF_EDIT_H
#define TN_IO_MJCF_EDIT_H

#include "io/mjcf/reader.h"

enum { TN_MOST_NUMBERS = 10 }; /* In one attribute that is written. */

/* Make many changes, then test `failed` once. A NULL node, from an earlier failure, is passed over. */
typedef struct {
    tn_mjcf_reader reader;  /* It has read the document. */
    const tn_model *stated; /* What the document says without its tenon: parameters. */
    const tn_model *wanted;
    const char *path; /* Where the document will be written. */
    bool again;       /* The document must be read anew, and the same changes made. */
    bool failed;      /* Memory ran out. */
} tn_mjcf_editor;

void tn_mjcf_set(tn_mjcf_editor *editor, xmlNode *node, const char *attribute, const char *text);
void tn_mjcf_set_numbers(tn_mjcf_editor *editor, xmlNode *node, const char *attribute, const double *values,
                         int count);
/* One or two numbers, which the reader will multiply by `unit`. */
void tn_mjcf_set_scaled(tn_mjcf_editor *editor, xmlNode *node, const char *attribute, const double *values,
                        int count, double unit);
/* Replace an element's orientation, in whatever form, with a quat. */
void tn_mjcf_set_orientation(tn_mjcf_editor *editor, xmlNode *node, tn_quat quat);
/* Give a <body> an <inertial> with this body's numbers, or take away the one that it has. MJCF refuses a
 * moment above the sum of the other two, so such a one is lowered. */
void tn_mjcf_set_inertial(tn_mjcf_editor *editor, xmlNode *node, const tn_body *body);
void tn_mjcf_remove_inertial(xmlNode *node);
void tn_mjcf_unset(xmlNode *node, const char *attribute);
void tn_mjcf_rename(tn_mjcf_editor *editor, xmlNode *node, const char *tag);
/* Take an element out of the tree, or delete it, with the blanks in front of it. */
void tn_mjcf_unlink(xmlNode *node);
void tn_mjcf_remove(xmlNode *node);
/* An element of the document that is not yet in its tree. */
xmlNode *tn_mjcf_new_element(tn_mjcf_editor *editor, const char *tag);
/* The line break and the indentation in front of an element; NULL if it does not start a line. */
const char *tn_mjcf_line_start(const xmlNode *node);
/* Add blanks before the child `next`, or at the end if that is NULL. A NULL `space` adds nothing. */
void tn_mjcf_add_space(tn_mjcf_editor *editor, xmlNode *parent, xmlNode *next, const char *space);
/* Add a child after the others, on a line of its own if its parent has one. */
xmlNode *tn_mjcf_append(tn_mjcf_editor *editor, xmlNode *parent, const char *tag);
/* The last child with this tag; a new one, ahead of the others, if there is none. */
xmlNode *tn_mjcf_child_or_new(tn_mjcf_editor *editor, xmlNode *parent, const char *tag);

static inline xmlNode *tn_mjcf_root(const tn_mjcf_editor *editor) {
    return xmlDocGetRootElement(editor->reader.document);
}

/* rewrite.c: rewrite each attribute whose value is not the wanted one. */
void tn_mjcf_rewrite_attributes(tn_mjcf_editor *editor);
/* rewrite_actuator.c: the same for an actuator's dynamics, gain, bias and length range. */
void tn_mjcf_rewrite_force_law(tn_mjcf_editor *editor, const tn_draft_item *item);
/* Replace a shortcut with the <general> that it stands for. */
void tn_mjcf_spell_out_actuator(tn_mjcf_editor *editor, const tn_draft_item *item);
/* inline_defaults.c: move what would override a geom's or a site's pose from its class to the class's
 * elements. If there is any such thing, this returns true, and the pose must wait until the document is read
 * again. */
bool tn_mjcf_inline_default_pose(tn_mjcf_editor *editor, tn_kind kind, const tn_mjcf_pose *inherited);
/* split_frames.c: leave the element in frames that do not move it. Its whole pose must then be written again.
 */
void tn_mjcf_split_frames(tn_mjcf_editor *editor, xmlNode *node);

#endif
