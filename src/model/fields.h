/* The table of the quantities that are parameters, and of the values that they may take. */
#ifndef TN_MODEL_FIELDS_H
#define TN_MODEL_FIELDS_H

#include "model/parameters.h"

/* As a field's length: there is one number in each term of a tendon, or for each sample of a height field. */
enum { TN_PER_TERM = -1, TN_PER_SAMPLE = -2 };

/* Consecutive doubles of an element. Several are named "name.0", "name.1" and so on; one is just "name". */
typedef struct {
    const char *name;
    int kind; /* A tn_kind, or TN_OPTIONS. */
    size_t offset;
    int length;
    tn_domain domain;
    /* Whether a component means something for an element; NULL if all always do. It must not depend on the
     * value of any parameter. */
    bool (*applies)(const tn_model *model, int element, int component);
} tn_field;

/* Rows of one kind stay together. */
extern const tn_field tn_fields[];
extern const int tn_field_count;

/* What is wrong with an element whose parameters each lie in their domain; NULL if nothing is. */
const char *tn_element_flaw(const tn_model *model, int kind, int element);

#endif
