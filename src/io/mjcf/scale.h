/* A <frame>'s scale, massscale and scaling are written out into everything that they act on. */
#ifndef TN_IO_MJCF_SCALE_H
#define TN_IO_MJCF_SCALE_H

#include "io/mjcf/part.h"

/* The factors that the frames around an element give it. */
typedef struct {
    tn_mat3 stretch;               /* Of positions, along the element's own axes. Symmetric. */
    double length, mass;           /* The first is the geometric mean of the stretch. */
    double unit_length, unit_mass; /* The parts of those two that forces follow. */
} tn_scaling;

typedef struct {
    tn_mjcf_part *part;
    tn_mjcf_editor editor; /* Its reader is a survey, and `stated` that survey's model. */
    tn_scaling *bodies, *joints, *geoms,
        *sites; /* By index in that model. A slide's length is along its axis. */
} tn_scaler;

static inline tn_scaling tn_no_scaling(void) {
    return (tn_scaling){tn_mat3_identity(), 1, 1, 1, 1};
}
static inline bool tn_scales_alike(const tn_scaling *a, const tn_scaling *b) {
    return a->length == b->length && a->mass == b->mass && a->unit_length == b->unit_length &&
           a->unit_mass == b->unit_mass;
}

/* scale_tree.c: scale the positions, shapes and masses, and note each element's factors. */
tn_status tn_scale_tree(tn_scaler *scaler);
/* In an element's notes for one vector of the keyframes, replace the first `count` numbers x, at most 3, with
 * map x + offset. */
void tn_scale_key_notes(tn_mjcf_part *part, xmlNode *node, const char *vector, int count, const tn_mat3 *map,
                        tn_vec3 offset);

#endif
