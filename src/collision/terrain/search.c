#include "collision/terrain/search.h"

#include <string.h>

#include "base/limits.h"
#include "shapes/support.h"

bool tn_terrain_search_open(tn_terrain_search *search) {
    const tn_pose *field = search->pair->shape[0].pose;
    const tn_shape *solid = &search->pair->shape[1];
    const tn_vec3 centre = tn_to_local(field, solid->pose->pos);
    const double pad = solid->radius + tn_max(search->pair->margin, 0), *size = search->terrain.size;
    double ahead[3], behind[3];
    for (int k = 0; k < 3; k++) {
        ahead[k] = pad + tn_extent_along(solid, field->rot.axis[k]);
        behind[k] = pad + tn_extent_along(solid, tn_scale(-1, field->rot.axis[k]));
    }
    const tn_vec3 low = search->low = tn_sub(centre, tn_vec3_load(behind)),
                  high = search->high = tn_add(centre, tn_vec3_load(ahead));
    search->cells = tn_terrain_cells(&search->terrain, low, high);
    return tn_max(low.x, -high.x) <= size[TN_HALF_X] && tn_max(low.y, -high.y) <= size[TN_HALF_Y] &&
           -high.z <= size[TN_BASE_DEPTH];
}

void tn_part_pair_open(tn_pair *found, const tn_terrain_search *search, tn_shape shape,
                       tn_contact_point points[TN_MAX_MANIFOLD_POINTS]) {
    const tn_pair *whole = search->pair;
    tn_pair_clear(found);
    found->shape[0] = shape;
    found->shape[1] = whole->shape[1];
    found->speculative = whole->speculative;
    found->one_point = whole->one_point;
    found->margin = whole->margin;
    found->sources = &search->contacts->sources;
    found->scratch = whole->scratch;
    found->points = points;
}

/* The part and its points are kept as bytes among the sources, so that a step's record needs no other list.
 */
static void store(tn_terrain_search *search, tn_terrain_part *part, const tn_pair *found) {
    tn_sources *sources = &search->contacts->sources;
    const size_t point_bytes = (size_t)found->count * sizeof *found->points,
                 slots = (sizeof *part + point_bytes) / sizeof *sources->items + 1;
    if (!tn_list_reserve(sources, (size_t)sources->count + slots)) {
        search->pair->scratch->failed = true;
        return;
    }
    tn_pair_describe(&part->manifold, found);
    search->pair->on_kink |= found->on_kink;
    part->place = sources->count;
    sources->count += (int)slots;
    char *bytes = (char *)(sources->items + part->place);
    memcpy(bytes, part, sizeof *part);
    memcpy(bytes + sizeof *part, found->points, point_bytes);
}

void tn_part_recall(tn_terrain_part *part, tn_contact_point points[TN_MAX_MANIFOLD_POINTS],
                    const tn_timed_source *place) {
    memcpy(part, place, sizeof *part);
    memcpy(points, (const char *)place + sizeof *part, (size_t)part->manifold.point_count * sizeof *points);
}

void tn_part_adopt(tn_contact_point *kept, tn_terrain_search *search, tn_terrain_part *part,
                   const tn_pair *found, int index) {
    if (part->place < 0) store(search, part, found);
    kept->source.pairing = TN_ON_TERRAIN;
    kept->source.feature[0] = (tn_feature){
        .axis = (uint8_t)part->kind, .from = tn_node_index(&search->terrain, part->node), .to = part->index};
    kept->source.solved.part.place = part->place;
    kept->source.solved.part.index = index;
}

void tn_terrain_add_point(tn_terrain_search *search, const tn_contact_point *point) {
    tn_pair *pair = search->pair;
    const int first = search->contacts->points.count;
    if (first + pair->count > TN_MAX_CONTACTS) return;
    if (!tn_list_reserve(&search->contacts->points, (size_t)(first + pair->count) + 1)) {
        pair->scratch->failed = true;
        return;
    }
    pair->points = search->contacts->points.items + first;
    pair->points[pair->count++] = *point;
}
