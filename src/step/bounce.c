#include "step/bounce.h"

#include <string.h>

#include "model/state.h"
#include "step/impact.h"

/* Arrivals that differ by less than this part of a step are one. */
static const double SAME_TIME = 1e-9;
/* An impact follows a leg that is no longer than this part of a step. */
static const double SHORT_LEG = 0.05;

/* With room for no more stages than this, a leg leads to the step's last impact. */
enum { LAST_ROOM = 3 };

/* The part of a step after which a point of a solved leg touches; infinite if it never does. */
static double arrival_of(const tn_step_data *leg, const tn_touch *touch) {
    const double gap = touch->point->distance,
                 travel = -leg->model->timestep * tn_parting(leg, touch, leg->solution.velocity);
    if (travel > 0) return tn_max(TN_EARLIEST_ARRIVAL, gap / travel);
    return gap < 0 ? TN_EARLIEST_ARRIVAL : INFINITY;
}

static bool share_a_tree(const tn_model *model, const tn_touch *a, const tn_touch *b) {
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) {
            const int tree = model->bodies[model->geoms[a->patch->manifold->geom[i]].body].tree;
            if (tree >= 0 && tree == model->bodies[model->geoms[b->patch->manifold->geom[j]].body].tree)
                return true;
        }
    return false;
}

/* The fast point that arrives first, or NULL if none ever does. */
static const tn_touch *first_to_arrive(const tn_step_data *leg, double *earliest) {
    const tn_touch *first = NULL;
    *earliest = INFINITY;
    for (int t = 0; leg->fates && t < leg->contacts.touch_count; t++) {
        const double arrival = leg->fates[t] ? arrival_of(leg, &leg->contacts.touches[t]) : INFINITY;
        if (!(arrival < *earliest)) continue;
        *earliest = arrival;
        first = &leg->contacts.touches[t];
    }
    return first;
}

/* End a leg at its first arrival, if that is within the part of the step that is left. Points of the same
 * trees that arrive with it are struck too; other bodies get impacts of their own. A step's last impact
 * strikes all that are still to come. Returns how far that is from changing, as a part of a step. */
static double end_leg(tn_step_data *leg, double left, bool last_impact) {
    double earliest;
    const tn_touch *first = first_to_arrive(leg, &earliest);
    leg->part = tn_min(earliest, left);
    double margin = fabs(earliest - left);
    for (int t = 0; earliest < left && t < leg->contacts.touch_count; t++) {
        const tn_touch *touch = &leg->contacts.touches[t];
        if (!leg->fates[t]) continue;
        const double arrival = arrival_of(leg, touch);
        const bool coupled = share_a_tree(leg->model, first, touch);
        if (coupled && touch != first) margin = tn_min(margin, arrival - earliest);
        if (coupled && arrival <= earliest + SAME_TIME)
            leg->fates[t] = TN_FIRST;
        else if (last_impact && arrival < left)
            leg->fates[t] = TN_STRUCK;
    }
    return margin;
}

void tn_leg_end(const tn_step_data *leg, double *state) {
    const tn_model *model = leg->model;
    memcpy(state, leg->qpos, (size_t)model->nq * sizeof *state);
    tn_qpos_move(model, state, leg->part * model->timestep, leg->solution.velocity);
    for (int i = 0; i < model->nv; i++)
        state[model->nq + i] = leg->qvel[i] + leg->part * (leg->solution.velocity[i] - leg->qvel[i]);
}

/* The last impact that there is room for has a plain stage after it, in which nothing bounces. */
static tn_role role_after(const tn_step_data *stage, int room) {
    if (stage->role == TN_IMPACT) return room < LAST_ROOM ? TN_PLAIN : TN_LEG;
    return room <= LAST_ROOM || stage->part <= SHORT_LEG ? TN_IMPACT : TN_LEG;
}

const double *tn_bounce_next(tn_seat *seat, tn_sim *sim, tn_step_data *last, double *margin) {
    const tn_model *model = sim->model;
    int earlier = 0;
    double left = 1;
    for (const tn_step_data *stage = last->before; stage; stage = stage->before, earlier++)
        left -= stage->part;
    const int room = TN_MAX_BOUNCE_STAGES - earlier;
    if (last->role != TN_IMPACT) {
        const double to_change = end_leg(last, left, room <= LAST_ROOM);
        if (margin) *margin = tn_min(*margin, to_change);
        if (last->part == left) return NULL;
    }
    const int size = tn_state_size(model);
    double *state = tn_arena_array(&sim->arena, double, size);
    last->next = tn_arena_array(&sim->arena, tn_step_data, 1);
    if (sim->arena.failed) return NULL;
    memcpy(state, last->qpos, (size_t)size * sizeof *state);
    if (last->role == TN_IMPACT)
        memcpy(state + model->nq, last->solution.velocity, (size_t)model->nv * sizeof *state);
    else
        tn_leg_end(last, state);
    *seat =
        (tn_seat){last->next, &sim->later_found[earlier], &sim->cache, role_after(last, room), last, NULL};
    return state;
}
