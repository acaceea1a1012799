/* Look-ups among explicit pairs and exclusions. */
#include "model/pairs.h"

#include <stdlib.h>

int tn_index_pair_order(const int a[2], const int b[2]) {
    const int a_low = a[1] < a[0], b_low = b[1] < b[0];
    return a[a_low] != b[b_low] ? a[a_low] - b[b_low] : a[!a_low] - b[!b_low];
}

static int compare_with_pair(const void *geoms, const void *pair) {
    return tn_index_pair_order(geoms, ((const tn_geom_pair *)pair)->geoms);
}

int tn_exclusion_order(const void *a, const void *b) {
    return tn_index_pair_order(((const tn_exclusion *)a)->bodies, ((const tn_exclusion *)b)->bodies);
}

int tn_geom_pair_find(const tn_model *model, int geom, int other) {
    const int geoms[2] = {geom, other};
    const tn_geom_pair *pair =
        bsearch(geoms, model->pairs, (size_t)model->pair_count, sizeof *pair, compare_with_pair);
    if (!pair) return -1;
    while (pair > model->pairs && compare_with_pair(geoms, pair - 1) == 0) pair--;
    return (int)(pair - model->pairs);
}

bool tn_bodies_excluded(const tn_model *model, int body, int other) {
    const tn_exclusion wanted = {{body, other}};
    return bsearch(&wanted, model->exclusions, (size_t)model->exclusion_count, sizeof wanted,
                   tn_exclusion_order);
}
