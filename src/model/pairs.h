/* The order in which explicit pairs and exclusions are kept. */
#ifndef TN_MODEL_PAIRS_H
#define TN_MODEL_PAIRS_H

#include "model/model.h"

/* Comparisons as for qsort: by the lower index of each, then by the higher. */
int tn_index_pair_order(const int a[2], const int b[2]);
int tn_exclusion_order(const void *a, const void *b);

#endif
