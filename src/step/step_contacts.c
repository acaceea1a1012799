#include "step/step_contacts.h"

#include "constraint/point_impulse.h"
#include "step/bounce.h"

tn_contact tn_contact_of(const tn_step_data *stage, const tn_point_rows *point) {
    const tn_spatial impulse = tn_point_impulse(point, stage->solution.impulses);
    const tn_solution *solved = stage->role == TN_IMPACT ? &stage->bounce.unscaled : tn_soft_solution(stage);
    tn_contact contact = {.size = sizeof contact,
                          .geom = {point->manifold->geom[0], point->manifold->geom[1]},
                          .distance = point->distance,
                          .regime = tn_regime_in_lane(tn_point_regime(point, &stage->problem, solved), 0)};
    tn_vec3_store(contact.point, point->pos);
    tn_vec3_store(contact.normal, point->normal);
    tn_vec3_store(contact.force, impulse.linear);
    tn_vec3_store(contact.torque, impulse.angular);
    return contact;
}

/* The index of the listed contact between the same geoms that is nearest to this one, or -1. */
static int nearest_listed(const tn_bounce_data *list, const tn_contact *contact) {
    int nearest = -1;
    double least = INFINITY;
    for (int c = 0; c < list->contact_count; c++) {
        const tn_contact *listed = &list->contacts[c];
        if (listed->geom[0] != contact->geom[0] || listed->geom[1] != contact->geom[1]) continue;
        const double distance = tn_norm(tn_sub(tn_vec3_load(listed->point), tn_vec3_load(contact->point)));
        if (distance < least) least = distance, nearest = c;
    }
    return nearest;
}

static void append_unloaded(tn_bounce_data *list, const tn_contact *contact) {
    tn_contact *added = &list->contacts[list->contact_count++];
    *added = *contact;
    for (int k = 0; k < 3; k++) added->force[k] = added->torque[k] = 0;
}

/* The point and the normal are means, weighted by the impulses. The regime is that of the greater impulse. */
static void add_impulse(tn_contact *sum, const tn_contact *term, double weight) {
    const double had = tn_norm(tn_vec3_load(sum->force)),
                 added = fabs(weight) * tn_norm(tn_vec3_load(term->force));
    if (added == 0) return;
    const double share = added / (had + added);
    for (int k = 0; k < 3; k++) {
        sum->point[k] += share * (term->point[k] - sum->point[k]);
        sum->normal[k] += share * (term->normal[k] - sum->normal[k]);
        sum->force[k] += weight * term->force[k];
        sum->torque[k] += weight * term->torque[k];
    }
    const tn_vec3 normal = tn_vec3_load(sum->normal);
    tn_vec3_store(sum->normal, tn_scale(1 / tn_max(TN_TINY, tn_norm(normal)), normal));
    if (added > had) sum->regime = term->regime;
}

bool tn_gather_contacts(tn_step_data *first, tn_arena *arena) {
    tn_bounce_data *list = &first->bounce;
    int room = first->contacts.point_count;
    for (const tn_step_data *stage = first->next; stage; stage = stage->next)
        for (int t = 0; t < stage->contacts.point_count; t++)
            room += stage->solution.impulses[stage->contacts.points[t].first_row] != 0;
    list->contacts = tn_arena_array(arena, tn_contact, room);
    if (arena->failed) return false;
    for (const tn_step_data *stage = first; stage; stage = stage->next)
        for (int t = 0; t < stage->contacts.point_count; t++) {
            const tn_point_rows *point = &stage->contacts.points[t];
            const bool split = list->split[tn_group_tree(first->model, point->manifold->group)];
            if (stage != first && (!split || stage->solution.impulses[point->first_row] == 0)) continue;
            const tn_contact term = tn_contact_of(stage, point);
            int index = stage == first ? -1 : nearest_listed(list, &term);
            if (index < 0) {
                index = list->contact_count;
                append_unloaded(list, &term);
            }
            add_impulse(&list->contacts[index], &term, split ? tn_chain_weight(stage) : 1);
        }
    return true;
}
