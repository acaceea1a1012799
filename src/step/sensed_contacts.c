#include "step/sensed_contacts.h"

#include <string.h>

#include "constraint/point_impulse.h"

static double gap_of(const tn_model *model, const tn_manifold *manifold) {
    if (manifold->pair >= 0) return model->pairs[manifold->pair].gap;
    return model->geoms[manifold->geom[0]].surface.gap + model->geoms[manifold->geom[1]].surface.gap;
}

/* List every point that the search found within its gap, and note the place of each in places[]. */
static void list_found(tn_sensed_contacts *list, int *places, const tn_sensing *at) {
    static const tn_group NO_ROWS = {.lanes = 1};
    const tn_contact_set *set = &at->solved->contacts.found;
    tn_manifold_rows *rows = tn_arena_array(at->arena, tn_manifold_rows, set->manifolds.count);
    for (int m = 0; !at->arena->failed && m < set->manifolds.count; m++) {
        const tn_manifold *found = &set->manifolds.items[m];
        const tn_contact_point *points = set->points.items + found->first_point;
        rows[m] = (tn_manifold_rows){.geom = {found->geom[0], found->geom[1]},
                                     .found = {found},
                                     .found_points = {points},
                                     .sources = {set->sources.items},
                                     .geometry = found,
                                     .group = &NO_ROWS};
        for (int p = 0; p < found->point_count; p++) {
            const bool counts =
                points[p].distance <= tn_contact_margin(at->model, found) + gap_of(at->model, found);
            places[found->first_point + p] = counts ? list->count : -1;
            if (counts)
                list->items[list->count++] =
                    (tn_sensed_contact){.manifold = &rows[m], .point = &points[p], .term = at};
        }
    }
}

/* The nearest of the first `count` contacts that joins the same features of the same geoms, or -1. */
static int same_contact(const tn_sensed_contacts *list, int count, const tn_sensed_contact *contact) {
    int nearest = -1;
    double least = INFINITY;
    for (int c = 0; c < count; c++) {
        const tn_sensed_contact *listed = &list->items[c];
        if (memcmp(listed->manifold->geom, contact->manifold->geom, sizeof listed->manifold->geom) != 0 ||
            memcmp(listed->point->source.feature, contact->point->source.feature, 2 * sizeof(tn_feature)) !=
                0)
            continue;
        const double distance = tn_norm(tn_sub(listed->point->pos, contact->point->pos));
        if (distance < least) least = distance, nearest = c;
    }
    return nearest;
}

/* places is NULL under coulomb. */
static void add_term(tn_sensed_contacts *list, const int *places, const tn_sensing *term) {
    const tn_contact_rows *contacts = &term->solved->contacts;
    const int earlier = list->count;
    for (const tn_point_rows *rows = contacts->points; rows < contacts->points + contacts->point_count;
         rows++) {
        const tn_spatial impulse = tn_point_impulse(rows, term->solved->solution.impulses);
        const bool loaded = !tn_vec3_is_zero(impulse.linear) && tn_senses_group(term, rows->manifold->group),
                   touches = !term->in_chain && rows->distance <= 0;
        if (!loaded && !touches) continue;
        const tn_sensed_contact own = {.manifold = rows->manifold,
                                       .point = &rows->manifold->found_points[0][rows->index[0]],
                                       .term = term};
        int index =
            places ? places[own.point - contacts->found.points.items] : same_contact(list, earlier, &own);
        if (index < 0) list->items[index = list->count++] = own;
        if (!loaded) continue;
        list->loads[list->load_count++] = (tn_contact_load){term, rows, index};
        tn_spatial_accumulate(&list->items[index].wrench, tn_load_factor(term), &impulse);
    }
}

bool tn_sense_contacts(tn_sensing *at) {
    const int found = at->solved->contacts.found.points.count;
    int room = found;
    for (int k = 0; k < at->chain_count; k++) room += at->chain[k].solved->contacts.point_count;
    tn_sensed_contacts *list = tn_arena_zeros(at->arena, tn_sensed_contacts, 1);
    if (at->arena->failed) return false;
    list->items = tn_arena_array(at->arena, tn_sensed_contact, room);
    list->loads = tn_arena_array(at->arena, tn_contact_load, room);
    int *places = tn_law_of(at->model)->speculative ? NULL : tn_arena_array(at->arena, int, found);
    if (places) list_found(list, places, at);
    if (at->arena->failed) return false;
    add_term(list, places, at);
    for (int k = 0; k < at->chain_count; k++) add_term(list, NULL, &at->chain[k]);
    at->contacts = list;
    return true;
}
