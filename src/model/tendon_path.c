#include "model/tendon_path.h"

#include <stdlib.h>

#include "base/limits.h"
#include "model/resolve.h"

void tn_tendon_terms_reserve(tn_model *model, const tn_draft *draft, tn_arena *arena) {
    int waypoints = 0;
    for (int t = 0; t < draft->tendons.count; t++) waypoints += draft->tendons.items[t].path_count;
    model->tendon_terms = tn_arena_array(arena, tn_tendon_term, waypoints);
    model->tendon_wraps = tn_arena_array(arena, tn_tendon_wrap, waypoints);
}

static tn_status append_joint_terms(tn_model *model, const tn_draft_tendon *given, tn_error *err) {
    if (given->path_count == 0) return tn_fail(err, TN_BAD_INPUT, "it needs at least one joint");
    for (int i = 0; i < given->path_count; i++) {
        tn_tendon_term *term = &model->tendon_terms[model->tendon_term_count++];
        *term = (tn_tendon_term){.sites = {-1, -1}, .factor = given->path[i].number};
        TN_TRY(tn_find_scalar_joint(model, given->path[i].name, &term->joint, err));
    }
    return TN_OK;
}

static tn_status make_spool(const tn_model *model, tn_tendon_wrap *wrap, const tn_draft_waypoint *point,
                            bool is_first, tn_error *err) {
    const tn_body *drum = &model->bodies[model->geoms[wrap->geom].body];
    wrap->hinge = drum->first_joint + drum->joint_count - 1;
    wrap->wound = point->number;
    const char *flaw = !is_first          ? "must come straight after its anchor, which is a site"
                       : point->side_site ? "cannot have a sidesite"
                       : drum->joint_count == 0 || model->joints[wrap->hinge].type != TN_JOINT_HINGE
                           ? "needs a body whose last joint is a hinge"
                           : NULL;
    return flaw ? tn_fail(err, TN_BAD_INPUT, "geom '%s' has turns, so it %s", point->name, flaw) : TN_OK;
}

static tn_status append_wrap(tn_model *model, tn_tendon_term *term, const tn_draft_waypoint *point,
                             tn_error *err) {
    if (term->wrap_count++ == TN_MAX_WRAP_CHAIN)
        return tn_past_limit(err, TN_MAX_WRAP_CHAIN, "geoms in a wrapping chain");
    tn_tendon_wrap *wrap = &model->tendon_wraps[model->tendon_wrap_count++];
    *wrap = (tn_tendon_wrap){.side_site = -1, .hinge = -1};
    TN_TRY(tn_model_find(model, TN_GEOM, point->name, &wrap->geom, err));
    const tn_shape_type type = model->geoms[wrap->geom].type;
    if (type != TN_SPHERE && type != TN_CYLINDER)
        return tn_fail(err, TN_BAD_INPUT,
                       "it cannot wrap around geom '%s', which is not a sphere or a cylinder", point->name);
    if (point->is_spool) return make_spool(model, wrap, point, term->wrap_count == 1, err);
    if (!point->side_site || !*point->side_site) return TN_OK;
    return tn_model_find(model, TN_SITE, point->side_site, &wrap->side_site, err);
}

/* The waypoints between two pulleys. */
static tn_status append_branch(tn_model *model, const tn_draft_waypoint *points, int count, double factor,
                               tn_error *err) {
    if (count < 2 || points[0].type != TN_WAYPOINT_SITE || points[count - 1].type != TN_WAYPOINT_SITE)
        return tn_fail(err, TN_BAD_INPUT,
                       "each branch needs at least two sites, and starts and ends with one");
    tn_tendon_term term = {.joint = -1, .first_wrap = model->tendon_wrap_count, .factor = factor};
    TN_TRY(tn_model_find(model, TN_SITE, points[0].name, &term.sites[0], err));
    for (const tn_draft_waypoint *point = points + 1; point < points + count; point++) {
        if (point->type == TN_WAYPOINT_GEOM) {
            TN_TRY(append_wrap(model, &term, point, err));
            continue;
        }
        TN_TRY(tn_model_find(model, TN_SITE, point->name, &term.sites[1], err));
        if (term.sites[0] == term.sites[1] && term.wrap_count == 0)
            return tn_fail(err, TN_BAD_INPUT, "site '%s' follows itself", point->name);
        model->tendon_terms[model->tendon_term_count++] = term;
        term.sites[0] = term.sites[1];
        term.first_wrap = model->tendon_wrap_count;
        term.wrap_count = 0;
    }
    return TN_OK;
}

/* Each pulley starts a new branch, whose length it divides. */
static tn_status append_branches(tn_model *model, const tn_draft_tendon *given, tn_error *err) {
    const tn_draft_waypoint *path = given->path;
    int next = 0;
    do {
        const bool has_pulley = next < given->path_count && path[next].type == TN_WAYPOINT_PULLEY;
        const double divisor = has_pulley ? path[next++].number : 1;
        if (!(1 / divisor > 0 && isfinite(1 / divisor)))
            return tn_fail(err, TN_BAD_INPUT, "a pulley's divisor is %g; give a number above 0", divisor);
        const int first = next;
        while (next < given->path_count && path[next].type != TN_WAYPOINT_PULLEY) next++;
        TN_TRY(append_branch(model, path + first, next - first, 1 / divisor, err));
    } while (next < given->path_count);
    return TN_OK;
}

tn_status tn_resolve_tendon(tn_model *model, const tn_draft_tendon *given, tn_error *err) {
    tn_tendon *tendon = &model->tendons[given->item.index];
    if (tendon->has_spring_length && tendon->given_spring_length[0] > tendon->given_spring_length[1])
        return tn_fail(err, TN_BAD_INPUT, "springlength must not run from a higher to a lower value");
    const int first_wrap = model->tendon_wrap_count;
    tendon->first_term = model->tendon_term_count;
    TN_TRY((tendon->spatial ? append_branches : append_joint_terms)(model, given, err));
    tendon->term_count = model->tendon_term_count - tendon->first_term;
    tendon->wraps = model->tendon_wrap_count > first_wrap;
    if (tendon->wraps && tendon->own.armature != 0)
        return tn_fail(err, TN_BAD_INPUT, "a tendon that wraps around a geom cannot have armature");
    return TN_OK;
}

/* A set of dofs that is being listed. */
typedef struct {
    int *dofs, count;
    bool *holds; /* [nv] */
} dof_set;

static void include_dof(dof_set *set, int dof) {
    if (!set->holds[dof]) set->dofs[set->count++] = dof;
    set->holds[dof] = true;
}

/* Those that move one of two bodies but not the other. */
static void include_between(dof_set *set, const tn_model *model, int first_body, int second_body) {
    int next[2] = {model->bodies[first_body].last_dof, model->bodies[second_body].last_dof};
    while (next[0] != next[1]) {
        int *later = &next[next[1] > next[0]];
        include_dof(set, *later);
        *later = model->dofs[*later].parent;
    }
}

static int descending(const void *a, const void *b) {
    return *(const int *)b - *(const int *)a;
}

/* Fill set->dofs, and leave set->holds clear. */
static void gather_dofs(dof_set *set, const tn_model *model, const tn_tendon *tendon) {
    set->count = 0;
    for (int i = 0; i < tendon->term_count; i++) {
        const tn_tendon_term *term = &model->tendon_terms[tendon->first_term + i];
        if (!tendon->spatial) include_dof(set, model->joints[term->joint].first_dof);
        for (int k = 0; tendon->spatial && k <= term->wrap_count; k++)
            include_between(set, model, tn_term_body(model, term, k), tn_term_body(model, term, k + 1));
    }
    for (int k = 0; k < set->count; k++) set->holds[set->dofs[k]] = false;
}

tn_status tn_tendon_dofs_list(tn_model *model, tn_arena *arena, tn_error *err) {
    dof_set set = {.dofs = tn_arena_array(arena, int, model->nv),
                   .holds = tn_arena_zeros(arena, bool, model->nv)};
    if (arena->failed) return tn_out_of_memory(err);
    for (tn_tendon *tendon = model->tendons; tendon < model->tendons + model->tendon_count; tendon++) {
        gather_dofs(&set, model, tendon);
        tendon->first_dof = model->tendon_dof_count;
        tendon->dof_count = set.count;
        model->tendon_dof_count += set.count;
        if (model->tendon_dof_count > TN_MAX_TENDON_MOMENTS)
            return tn_past_limit(err, TN_MAX_TENDON_MOMENTS, "moment arms of tendons");
    }
    model->tendon_dofs = tn_arena_array(arena, int, model->tendon_dof_count);
    if (arena->failed) return tn_out_of_memory(err);
    for (const tn_tendon *tendon = model->tendons; tendon < model->tendons + model->tendon_count; tendon++) {
        set.dofs = model->tendon_dofs + tendon->first_dof;
        gather_dofs(&set, model, tendon);
        qsort(set.dofs, (size_t)set.count, sizeof *set.dofs, descending);
    }
    return TN_OK;
}
