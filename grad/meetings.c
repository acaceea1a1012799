#include "meetings.h"

#include "constraint/point_impulse.h"

/* Contacts come in the same order in every step, so the search starts at *place, where the last one ended. */
static tn_meeting *find_or_add(tn_meetings *meetings, const tn_manifold *manifold, int *place) {
    for (int tried = 0; tried < meetings->count; tried++, *place = (*place + 1) % meetings->count)
        if (tn_partner_of(&meetings->items[*place], manifold->geom[0]) == manifold->geom[1])
            return &meetings->items[*place];
    *place = meetings->count;
    const tn_meeting first = {.geoms = {manifold->geom[0], manifold->geom[1]}, .pair = manifold->pair};
    return tn_list_push(meetings, first) ? &meetings->items[*place] : NULL;
}

bool tn_meetings_add(tn_meetings *meetings, const tn_step_data *step) {
    for (; step; step = step->next) {
        for (int i = 0, place = 0; i < step->contacts.point_count; i++) {
            const tn_point_rows *point = &step->contacts.points[i];
            const tn_regime regime =
                tn_regime_in_lane(tn_point_regime(point, &step->problem, tn_soft_solution(step)), 0);
            if (regime == TN_OPEN) continue;
            tn_meeting *meeting = find_or_add(meetings, point->manifold->geometry, &place);
            if (!meeting) return false;
            meeting->slid |= regime == TN_SLIDING;
            meeting->bounced |= step->role == TN_IMPACT;
        }
    }
    return true;
}
