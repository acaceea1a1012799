/* A grid of elevations, which geoms may share. See shapes/terrain.h. */
#ifndef TN_MODEL_HEIGHT_FIELD_H
#define TN_MODEL_HEIGHT_FIELD_H

#include "math/lanes.h"

/* The elevations of a field of up to the first many samples are parameters, while the model has no more than
 * the second. Each costs a name, and a number in every lane and every adjoint. */
enum { TN_MOST_ADJUSTABLE_SAMPLES = 64 * 64, TN_MOST_ADJUSTABLE_IN_ALL = 256 * 256 };

typedef struct {
    int name;
    int rows, columns;
    int first; /* Of its elevations: in tn_model.elevations if they are parameters, else in hull_words. */
    int adjustable; /* How many of them are parameters: all or none. */
    tn_real size[4];
} tn_height_field;

#endif
