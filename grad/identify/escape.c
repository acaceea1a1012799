#include "identify/escape.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "identify/linear.h"
#include "identify/noise.h"
#include "identify/probe.h"
#include "model/parameters.h"

/* A smaller restitution makes few impacts bounce, or none. */
static const double LEAST_LIVE_RESTITUTION = 0.1, LIVE_RESTITUTION = 0.5;
static const double LIVE_FRICTIONS[] = {0.5, 0.005, 0.0001};
static const double LIVE_TIME_CONSTANT = 4; /* In steps. */
/* A descent that is held up by a tie stops a little short of it. */
static const double CLEAR_ADVANTAGE = 0.02;
/* Too high a friction grips or trips a body that really slid, and the windows' starts then avoid the contact.
 * From a low one the body slides, and the loss falls smoothly to the true value. */
static const double SLIPPERY = 0.1;
static const double OVERTAKING = 1.1; /* A woken value, over the one that it must exceed. */

typedef struct {
    tn_escape_kind kind;
    const tn_estimation *e;
    const tn_meetings *meetings;
    const double *first_values;
    int p; /* Among the fitted parameters. */
    tn_trait trait;
} inquiry;

/* How a fitted value fared in its geom's contacts. */
typedef struct {
    int contacts; /* In which it could matter. */
    int contested, overruled;
    int rival;     /* The geom of highest priority that contests it; or -1. */
    int condim;    /* The largest of those contacts. */
    double hurdle; /* The least value that beat its first one at equal priority; or infinite. */
    double beaten; /* The largest value that it beats at equal priority; or 0. */
    bool slid;
} standing;

static const tn_surface *surface_of(const inquiry *q, int geom) {
    return &q->e->model->geoms[geom].surface;
}

static bool is_fixed(const tn_model *model, int geom) {
    return model->bodies[model->geoms[geom].body].tree < 0;
}

/* The place among the fitted parameters of a field of the model, or -1. */
static int place_of(const tn_estimation *e, const double *field) {
    for (int p = 0; p < e->unknowns.parameter_count; p++)
        if (e->model->parameters[e->unknowns.indices[p]].slot == tn_slot_of(e->model, field)) return p;
    return -1;
}

static int partner_count(const inquiry *q, int geom) {
    int count = 0;
    for (int m = 0; m < q->meetings->count; m++) count += tn_partner_of(&q->meetings->items[m], geom) >= 0;
    return count;
}

/* A contact has one value. Where both geoms' are fitted, it is left to a geom that moves, rather than to the
 * floor; and then to the geom that has fewer other contacts to be known by. */
static bool yields_to(const inquiry *q, int partner) {
    const int geom = q->trait.geom;
    if (is_fixed(q->e->model, geom) != is_fixed(q->e->model, partner)) return is_fixed(q->e->model, geom);
    const int excess = partner_count(q, geom) - partner_count(q, partner);
    return excess != 0 ? excess > 0 : geom < partner;
}

static bool could_matter(const inquiry *q, const tn_meeting *meeting, int condim) {
    if (meeting->pair >= 0 && !q->trait.of_coulomb) return false;
    return q->trait.friction_kind < 0 || meeting->slid || q->kind == TN_SLIP ||
           tn_law_of(q->e->model)->convex || condim < tn_condim_for(q->trait.friction_kind);
}

static void weigh_meeting(standing *s, const inquiry *q, const tn_meeting *meeting, int partner) {
    const tn_surface *own = surface_of(q, q->trait.geom), *other = surface_of(q, partner),
                     *leader = tn_leading_surface(own, other);
    const tn_unknowns *unknowns = &q->e->unknowns;
    const int condim = tn_mixed_surface(q->e->model, own, other).condim,
              twin = place_of(q->e, tn_trait_in(&q->trait, other));
    const bool shared = twin >= 0 && unknowns->parameters[twin].unknown == unknowns->parameters[q->p].unknown;
    if (!could_matter(q, meeting, condim) || (twin >= 0 && !shared && yields_to(q, partner))) return;
    s->contacts++;
    s->slid |= meeting->slid;
    s->condim = condim > s->condim ? condim : s->condim;
    /* The prior draws a fitted rival that is idle back to its first value, and so into a tie. */
    tn_surface rival = *other;
    double *rival_value = (double *)tn_trait_in(&q->trait, &rival);
    if (twin >= 0 && !q->trait.of_mujoco) *rival_value = tn_max(*rival_value, q->first_values[twin]);
    const double advantage =
        leader ? (leader == own ? 1 : -1) : tn_trait_advantage(q->e->model, &q->trait, own, &rival);
    const bool larger_wins =
        !leader && (q->trait.friction_kind < 0 || q->e->model->friction_mix == TN_MIX_LARGER);
    if (larger_wins && !shared && advantage > CLEAR_ADVANTAGE) s->beaten = tn_max(s->beaten, *rival_value);
    if (shared || advantage > CLEAR_ADVANTAGE || (larger_wins && *rival_value == 0)) return;
    s->contested++;
    s->overruled += advantage <= 0 && (twin < 0 || unknowns->values[q->p] != q->first_values[q->p]);
    if (s->rival < 0 || other->priority > surface_of(q, s->rival)->priority) s->rival = partner;
    if (larger_wins && twin < 0 && !q->trait.of_mujoco && q->first_values[q->p] < *rival_value)
        s->hurdle = tn_min(s->hurdle, *rival_value);
}

static standing standing_of(const inquiry *q) {
    standing s = {.rival = -1, .hurdle = INFINITY};
    if (q->trait.geom < 0 || !q->trait.is_mixed || !tn_law_uses(q->e->model, &q->trait)) return s;
    for (int m = 0; m < q->meetings->count; m++) {
        const int partner = tn_partner_of(&q->meetings->items[m], q->trait.geom);
        if (partner >= 0) weigh_meeting(&s, q, &q->meetings->items[m], partner);
    }
    return s;
}

/* A value at which the parameter acts, if `value` is one at which it does not; or else NaN. */
static double live_value(const inquiry *q, double value) {
    if (q->trait.is_restitution && value < LEAST_LIVE_RESTITUTION) return LIVE_RESTITUTION;
    const tn_law_descriptor *law = tn_law_of(q->e->model);
    if (q->trait.friction_kind >= 0 && law->convex && value <= law->least_friction)
        return LIVE_FRICTIONS[q->trait.friction_kind];
    return NAN;
}

/* Whether every contact of the geom mixes to the same surface as that with its rival. */
static bool has_one_kind_of_contact(const inquiry *q, int rival) {
    const tn_surface *own = surface_of(q, q->trait.geom);
    const tn_surface wanted = tn_mixed_surface(q->e->model, own, surface_of(q, rival));
    for (int m = 0; m < q->meetings->count; m++) {
        const int partner = tn_partner_of(&q->meetings->items[m], q->trait.geom);
        if (partner < 0) continue;
        const tn_surface mixed = tn_mixed_surface(q->e->model, own, surface_of(q, partner));
        if (!tn_same_contact(&mixed, &wanted)) return false;
    }
    return true;
}

/* A geom of higher priority supplies every value, so it takes on those that the contact had. */
static void lead(tn_escape *escape, const inquiry *q, int rival) {
    const tn_surface *own = surface_of(q, q->trait.geom), *other = surface_of(q, rival);
    tn_surface *planned = &escape->surfaces[q->trait.geom], mixed = tn_mixed_surface(q->e->model, own, other);
    if (planned->priority > other->priority || other->priority == INT_MAX) return;
    mixed.priority = other->priority + 1;
    mixed.margin = own->margin;
    mixed.gap = own->gap;
    mixed.solmix = own->solmix;
    if (tn_law_of(q->e->model)->reads_solref) {
        mixed.stiffness = own->stiffness;
        mixed.dissipation = own->dissipation;
        mixed.restitution = own->restitution;
    } else {
        mixed.softness = own->softness;
    }
    if (planned->condim != own->condim && planned->condim > mixed.condim) mixed.condim = planned->condim;
    *planned = mixed;
    escape->any = true;
    if (q->kind != TN_LEAD_OVERRULED || !has_one_kind_of_contact(q, rival))
        escape->demand = TN_CLEARLY_BETTER;
}

static void restart(tn_escape *escape, const inquiry *q, double value) {
    if (isnan(value)) return;
    escape->starts[q->e->unknowns.parameters[q->p].unknown] = value;
    escape->any = true;
}

static void plan_slip(tn_escape *escape, const inquiry *q) {
    const standing s = standing_of(q);
    if (!tn_is_sliding_friction(q->e->model, q->e->unknowns.indices[q->p]) ||
        (q->trait.geom >= 0 && s.contacts == 0))
        return;
    const bool must_lead = s.contested > 0 && s.contested == s.contacts;
    const double value = q->first_values[q->p],
                 low = must_lead ? tn_min(SLIPPERY, value) : tn_max(SLIPPERY, OVERTAKING * s.beaten);
    if (must_lead)
        lead(escape, q, s.rival);
    else if (low > value / 2)
        return;
    restart(escape, q, low > 0 ? low : SLIPPERY);
    if (!s.slid) escape->demand = TN_CLEARLY_BETTER;
}

static void plan_dead_landing(tn_escape *escape, const inquiry *q) {
    const double value = q->e->unknowns.values[q->p];
    if (q->trait.is_restitution && value > 0 && value < LEAST_LIVE_RESTITUTION) restart(escape, q, 0);
}

static void plan_parameter(tn_escape *escape, const inquiry *q) {
    const tn_model *model = q->e->model;
    const tn_escape_kind kind = q->kind;
    if (kind == TN_WAKE && tn_is_too_short_a_time(model, q->e->unknowns.indices[q->p]))
        restart(escape, q, LIVE_TIME_CONSTANT * model->timestep);
    const standing s = standing_of(q);
    if (s.contacts == 0) return;
    if (kind == TN_WAKE) {
        restart(escape, q, live_value(q, q->e->unknowns.values[q->p]));
        if (isfinite(s.hurdle) && !(escape->starts[q->e->unknowns.parameters[q->p].unknown] > s.hurdle))
            restart(escape, q, OVERTAKING * s.hurdle);
    } else if (kind == TN_LEAD_OVERRULED ? s.overruled == s.contacts : s.contested > 0) {
        lead(escape, q, s.rival);
        restart(escape, q, live_value(q, q->first_values[q->p]));
    } else {
        return;
    }
    tn_surface *planned = &escape->surfaces[q->trait.geom];
    const int needed = q->trait.friction_kind < 0 ? 1 : tn_condim_for(q->trait.friction_kind);
    if (s.condim >= needed) return;
    planned->condim = needed > planned->condim ? needed : planned->condim;
    escape->any = true;
    escape->demand = TN_CLEARLY_BETTER;
}

static tn_status plan_probes(tn_escape *escape, tn_estimation *e, tn_error *err) {
    for (int u = 0; u < e->unknowns.count && !tn_noise_is_nil(e); u++) {
        const tn_unknown *unknown = &e->unknowns.items[u];
        if (unknown->map == TN_BY_SECOND_MOMENT || tn_raw_curvature(e, u) >= TN_NO_CURVATURE ||
            tn_trait_of(e->model, e->unknowns.indices[unknown->parameter]).is_mixed)
            continue;
        TN_TRY(tn_probe_unknown(e, u, &escape->starts[u], err));
        escape->any |= !isnan(escape->starts[u]);
    }
    return TN_OK;
}

static const struct {
    tn_escape_demand demand; /* Unless the plan raises it. */
    void (*plan)(tn_escape *escape, const inquiry *q);
} KINDS[] = {
    [TN_PROBE] = {TN_CLEARLY_BETTER, NULL},
    [TN_WAKE] = {TN_CLEARLY_BETTER, plan_parameter},
    [TN_DEADEN] = {TN_BETTER, plan_dead_landing},
    [TN_LEAD_OVERRULED] = {TN_NOT_CLEARLY_WORSE, plan_parameter},
    [TN_LEAD_CONTESTED] = {TN_CLEARLY_BETTER, plan_parameter},
    [TN_SLIP] = {TN_BETTER, plan_slip},
};

tn_status tn_escape_plan(tn_escape *escape, tn_escape_kind kind, tn_estimation *e,
                         const tn_meetings *meetings, const double *first_values, tn_error *err) {
    *escape = (tn_escape){.demand = KINDS[kind].demand,
                          .starts = tn_arena_array(&e->arena, double, e->unknowns.count),
                          .surfaces = tn_arena_array(&e->arena, tn_surface, e->model->geom_count)};
    if (e->arena.failed) return tn_out_of_memory(err);
    for (int u = 0; u < e->unknowns.count; u++) escape->starts[u] = NAN;
    for (int g = 0; g < e->model->geom_count; g++) escape->surfaces[g] = e->model->geoms[g].surface;
    if (kind == TN_PROBE) return plan_probes(escape, e, err);
    for (int p = 0; p < e->unknowns.parameter_count; p++) {
        const inquiry q = {kind, e, meetings, first_values, p, tn_trait_of(e->model, e->unknowns.indices[p])};
        KINDS[kind].plan(escape, &q);
    }
    return TN_OK;
}

tn_status tn_escape_take(const tn_escape *escape, tn_estimation *e, tn_error *err) {
    for (int g = 0; g < e->model->geom_count; g++) e->model->geoms[g].surface = escape->surfaces[g];
    for (int u = 0; u < e->unknowns.count; u++)
        if (!isnan(escape->starts[u])) tn_unknowns_restart(&e->unknowns, u, escape->starts[u]);
    return tn_unknowns_apply(&e->unknowns, e->unknowns.coordinates, e->model, err);
}

/* Append the geom's values that changed without being fitted. */
static void list_changes(char *text, size_t size, const tn_estimation *e, const tn_model *given, int geom) {
    for (int p = 0; p < given->parameter_count; p++) {
        const tn_trait trait = tn_trait_of(e->model, p);
        if (trait.geom != geom) continue;
        const double *value = tn_trait_in(&trait, &e->model->geoms[geom].surface);
        if (*value == tn_parameter_value(given, p) || place_of(e, value) >= 0) continue;
        const size_t used = strlen(text);
        snprintf(text + used, size - used, ", %s = %g", tn_model_name(given, TN_PARAMETER, p), *value);
    }
}

void tn_warn_of_escapes(tn_fit_result *result, const tn_estimation *e, const tn_model *given) {
    for (int g = 0; g < given->geom_count; g++) {
        const tn_surface *before = &given->geoms[g].surface, *after = &e->model->geoms[g].surface;
        const char *name = tn_model_name(given, TN_GEOM, g);
        char changes[sizeof(tn_error)] = "";
        list_changes(changes, sizeof changes, e, given, g);
        if (after->priority != before->priority)
            tn_fit_warn(result,
                        "geom '%s' now has priority %d, so that its fitted values govern its contacts with "
                        "geoms of lower priority%s%s",
                        name, after->priority,
                        *changes ? "; to leave the recorded contact otherwise as it was" : "", changes);
        if (after->condim != before->condim)
            tn_fit_warn(result, "geom '%s' now has condim %d, which its recorded contacts need", name,
                        after->condim);
    }
}
