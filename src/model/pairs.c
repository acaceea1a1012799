#include "model/pairs.h"

#include <stdlib.h>

#include "base/error.h"

/* As for qsort: by the lower index of each, then by the higher. */
static int compare_indices(const int a[2], const int b[2]) {
    const int a_low = a[1] < a[0], b_low = b[1] < b[0];
    return a[a_low] != b[b_low] ? a[a_low] - b[b_low] : a[!a_low] - b[!b_low];
}

static int compare_with_pair(const void *geoms, const void *pair) {
    return compare_indices(geoms, ((const tn_geom_pair *)pair)->geoms);
}

static int compare_exclusions(const void *a, const void *b) {
    return compare_indices(((const tn_exclusion *)a)->bodies, ((const tn_exclusion *)b)->bodies);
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
                   compare_exclusions);
}

static tn_status find_geoms(const tn_model *model, tn_draft_pair *given, tn_error *err) {
    int found[2];
    for (int k = 0; k < 2; k++) TN_TRY(tn_model_find(model, TN_GEOM, given->geoms[k], &found[k], err));
    if (found[0] == found[1]) return tn_fail(err, TN_BAD_INPUT, "it pairs '%s' with itself", given->geoms[0]);
    const tn_geom *a = &model->geoms[found[0]], *b = &model->geoms[found[1]];
    const bool swap = a->type != b->type ? a->type > b->type : a->body > b->body;
    given->pair.geoms[0] = found[swap];
    given->pair.geoms[1] = found[!swap];
    return TN_OK;
}

static int compare_draft_pairs(const void *first, const void *second) {
    const tn_draft_pair *a = first, *b = second;
    const int order = compare_indices(a->pair.geoms, b->pair.geoms);
    return order != 0 ? order : a->item.index - b->item.index;
}

tn_status tn_pairs_sort(const tn_model *model, tn_draft *draft, tn_error *err) {
    for (int p = 0; p < draft->pairs.count; p++) {
        tn_draft_pair *given = &draft->pairs.items[p];
        given->item.index = given->pair.position = p;
        TN_TRY(tn_draft_blame(find_geoms(model, given, err), &given->item, TN_PAIR, err));
    }
    if (draft->pairs.count > 1)
        qsort(draft->pairs.items, (size_t)draft->pairs.count, sizeof(tn_draft_pair), compare_draft_pairs);
    return TN_OK;
}

tn_status tn_exclusions_list(tn_model *model, const tn_draft *draft, tn_arena *arena, tn_error *err) {
    const int count = model->exclusion_count = draft->exclusions.count;
    model->exclusions = tn_arena_array(arena, tn_exclusion, count);
    if (arena->failed) return tn_out_of_memory(err);
    for (int e = 0; e < count; e++) {
        const tn_draft_exclusion *given = &draft->exclusions.items[e];
        int found[2];
        for (int k = 0; k < 2; k++) {
            if (tn_model_find(model, TN_BODY, given->bodies[k], &found[k], err) == TN_OK) continue;
            tn_origin_prefix(err, given->item.origin);
            return TN_BAD_INPUT;
        }
        const bool swap = found[0] > found[1];
        model->exclusions[e] = (tn_exclusion){{found[swap], found[!swap]}};
    }
    if (count > 1) qsort(model->exclusions, (size_t)count, sizeof(tn_exclusion), compare_exclusions);
    return TN_OK;
}
