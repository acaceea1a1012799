/* What the parts of the builder share. */
#ifndef TN_BUILDER_BUILDER_H
#define TN_BUILDER_BUILDER_H

#include <tenon/builder.h>

#include "io/assembly.h"

typedef struct tn_built_body tn_built_body;
struct tn_built_body {
    const char *name;
    xmlNode *node;
    tn_built_body *parent; /* NULL for the world. */
    tn_placement frame;    /* In the parent. */
    const char *joint;     /* The one that holds it; NULL while it is free. */
};

struct tn_builder {
    tn_mjcf_editor editor;
    xmlHashTable *bodies; /* By name. */
    tn_built_body *world;
    int calls; /* Stands for the line in messages. */
    tn_status status;
    tn_error failure;
};

/* Count a call, and say whether to carry it out. */
bool tn_builder_begin(tn_builder *builder);
/* Remember how a call went, with its number and the element that it was to add. */
void tn_builder_end(tn_builder *builder, tn_status status, const char *kind, const char *name);

/* These write any message to builder->failure. */
tn_status tn_builder_check_name(tn_builder *builder, const char *name);
tn_status tn_builder_find(tn_builder *builder, const char *name, tn_built_body **body);
tn_status tn_builder_read_frame(tn_builder *builder, const tn_frame *frame, tn_placement *placement);

#endif
