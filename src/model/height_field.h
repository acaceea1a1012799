/* A grid of elevations, which geoms may share. See shapes/terrain.h. */
#ifndef TN_MODEL_HEIGHT_FIELD_H
#define TN_MODEL_HEIGHT_FIELD_H

#include "math/lanes.h"

/* The elevations of a field of up to this many samples are parameters. Each costs a name, and a number in
 * every lane and every adjoint. */
enum { TN_MOST_ADJUSTABLE_SAMPLES = 64 * 64 };

typedef struct {
    int name;
    int rows, columns;
    int first; /* Of its elevations: in tn_model.elevations if they are parameters, else in hull_words. */
    tn_real size[4];
} tn_height_field;

static inline int tn_adjustable_samples(const tn_height_field *field) {
    return field->rows * field->columns <= TN_MOST_ADJUSTABLE_SAMPLES ? field->rows * field->columns : 0;
}

#endif
