#include "collision/pair.h"

void tn_pair_append(tn_pair *pair, const tn_point_source *source, const tn_witness *witness, double share) {
    if (pair->count == TN_MAX_MANIFOLD_POINTS) return;
    tn_contact_point *point = &pair->points[pair->count++];
    point->pos = tn_witness_middle(witness);
    point->normal = witness->normal;
    point->distance = point->gap = tn_witness_distance(witness);
    point->share = share;
    point->source = *source;
    point->source.on_kink |= witness->length < TN_KINK_WIDTH;
}

void tn_pair_add(tn_pair *pair, const tn_point_source *source) {
    if (pair->count == TN_MOST_CANDIDATE_POINTS) return;
    tn_witness witness;
    tn_witness_find(&witness, pair->shape, source);
    tn_pair_append(pair, source, &witness, 1);
}

void tn_pair_keep_nearest(tn_pair *pair) {
    int kept = 0;
    for (int i = 0; i < pair->count; i++) {
        if (!(pair->points[i].distance <= pair->margin)) continue;
        if (kept != i) pair->points[kept] = pair->points[i];
        kept++;
    }
    pair->count = kept;
}
