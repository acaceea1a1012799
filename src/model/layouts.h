/* Where a model's tn_real fields lie, at one width. Comparing two widths tells how to widen a model. */
#ifndef TN_MODEL_LAYOUTS_H
#define TN_MODEL_LAYOUTS_H

#include <stddef.h>

enum { TN_MOST_RUNS = 3, TN_LAYOUT_COUNT = 15 };

/* The model's own struct, or the elements of one of its arrays. */
typedef struct {
    size_t pointer, count; /* Offsets into tn_model; 0 for the model itself. */
    size_t size;
    /* The bytes of each run of neighbouring numbers. What lies between runs is topology, and must be laid
     * out alike at every width: so a nested struct that has topology follows a number, and one follows it. */
    struct {
        size_t begin, end;
    } runs[TN_MOST_RUNS];
} tn_layout;

extern const tn_layout tn_plain_layouts[TN_LAYOUT_COUNT], tn_wide_layouts[TN_LAYOUT_COUNT];

#endif
