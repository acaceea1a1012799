/* What wrapping chains and spools ask of a model at its reference pose. */
#include "dynamics/chain.h"
#include "dynamics/constants.h"
#include "dynamics/wrap_chain.h"
#include "io/mjcf/reader.h"

/* The sine of the angle up to which two axes count as parallel. */
static const double PARALLEL = 1e-3;

static bool are_parallel(tn_vec3 a, tn_vec3 b) {
    return tn_norm(tn_cross(a, b)) <= PARALLEL;
}

static double distance_from_axis(tn_vec3 point, tn_vec3 centre) {
    return hypot(point.x - centre.x, point.y - centre.y);
}

/* Whether only slides, and hinges along the axis, lie between two bodies. */
static bool stay_parallel(const tn_kinematics *kinematics, int first_body, int second_body, tn_vec3 axis) {
    const tn_model *model = kinematics->model;
    for (tn_chain chain = tn_chain_between(model, first_body, second_body); tn_chain_next(&chain, model);)
        if (!are_parallel(kinematics->dof_twists[chain.dof].angular, axis)) return false;
    return true;
}

static bool moves(const tn_model *model, int dof, int body) {
    int last = model->bodies[body].last_dof;
    while (last > dof) last = model->dofs[last].parent;
    return last == dof;
}

static const char *spool_flaw(const tn_kinematics *kinematics, const tn_wrap_chain *chain,
                              const tn_tendon_term *term) {
    const tn_model *model = kinematics->model;
    const int dof = model->joints[model->tendon_wraps[term->first_wrap].hinge].first_dof;
    if (!are_parallel(kinematics->dof_twists[dof].angular, chain->frame.rot.axis[2]))
        return "is a spool, whose hinge must be parallel to its axis";
    if (tn_term_body(model, term, 0) != tn_term_body(model, term, 1))
        return "is a spool, so the site before it must be in its body";
    if (distance_from_axis(chain->centres[0], chain->centres[1]) < TN_SHORTEST_SPAN)
        return "is a spool, so the site before it must not be on its axis";
    for (int k = 2; k < term->wrap_count + 2; k++)
        if (moves(model, dof, tn_term_body(model, term, k)))
            return "is a spool, so its hinge must not move the next site or an idler";
    return NULL;
}

/* Of the term's geom at a waypoint. */
static const char *cylinder_flaw(const tn_kinematics *kinematics, const tn_wrap_chain *chain,
                                 const tn_tendon_term *term, int waypoint) {
    const tn_model *model = kinematics->model;
    const tn_tendon_wrap *wraps = model->tendon_wraps + term->first_wrap, *wrap = &wraps[waypoint - 1];
    const tn_geom *geom = &model->geoms[wrap->geom];
    const tn_vec3 axis = chain->frame.rot.axis[2];
    if (geom->type != TN_CYLINDER)
        return "must be a cylinder, since it is a spool or follows or precedes another geom";
    if (wrap->hinge >= 0) return spool_flaw(kinematics, chain, term);
    if (wrap->side_site < 0 ||
        distance_from_axis(chain->sides[waypoint], chain->centres[waypoint]) < geom->size[0])
        return "is in a wrapping chain, and needs a sidesite that lies outside it";
    for (const tn_tendon_wrap *earlier = wraps; earlier < wrap; earlier++)
        if (earlier->geom == wrap->geom) return "appears twice in a wrapping chain";
    if (!are_parallel(tn_geom_pose(kinematics, wrap->geom).rot.axis[2], axis))
        return "is not parallel to the first cylinder of its wrapping chain";
    if (!stay_parallel(kinematics, tn_term_body(model, term, 1), geom->body, axis))
        return "can tilt against the first cylinder of its wrapping chain; join them by slides and parallel "
               "hinges only";
    return NULL;
}

static tn_status check_tendon(const tn_kinematics *kinematics, const tn_draft_item *item, tn_error *err) {
    const tn_model *model = kinematics->model;
    const tn_tendon *tendon = &model->tendons[item->index];
    for (int i = 0; i < tendon->term_count; i++) {
        const tn_tendon_term *term = &model->tendon_terms[tendon->first_term + i];
        if (!tn_is_wrap_chain(model, term)) continue;
        tn_wrap_chain chain;
        tn_wrap_chain_place(&chain, kinematics, term);
        for (int k = 0; k < term->wrap_count; k++) {
            const char *flaw = cylinder_flaw(kinematics, &chain, term, k + 1);
            if (flaw)
                return tn_fail_at(
                    err, item->origin, "<spatial>: geom '%s' %s",
                    tn_model_name(model, TN_GEOM, model->tendon_wraps[term->first_wrap + k].geom), flaw);
        }
    }
    return TN_OK;
}

tn_status tn_mjcf_check_wrap_chains(const tn_draft *draft, const tn_model *model, tn_error *err) {
    bool has_chain = false;
    for (int k = 0; k < model->tendon_term_count; k++)
        has_chain |= tn_is_wrap_chain(model, &model->tendon_terms[k]);
    if (!has_chain) return TN_OK;
    tn_arena arena = {0};
    tn_reference_pose reference;
    tn_status status = tn_reference_pose_compute(&reference, model, &arena, err);
    for (int t = 0; status == TN_OK && t < draft->tendons.count; t++)
        status = check_tendon(&reference.kinematics, &draft->tendons.items[t].item, err);
    tn_arena_free(&arena);
    return status;
}
