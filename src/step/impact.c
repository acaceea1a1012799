#include "step/impact.h"

#include "base/error.h"
#include "constraint/laws/coulomb.h"
#include "constraint/soft_rows.h"
#include "solver/solve.h"
#include "step/contact_search.h"
#include "step/impact_energy.h"
#include "step/record.h"

/* R as a share of a row's inverse weight: about the relative error of a rebound. */
static const double IMPACT_COMPLIANCE = 1e-6;
/* Two manifolds are flush if the cosine between their normals is above this: 2 mrad. */
static const double FLUSH = 1 - 2e-6;
/* A contact bears weight if the cosine between its normal and gravity is above this. */
static const double UPRIGHT = 0.7;

/* The body of one of a manifold's geoms; all that are fixed count as the world, 0. */
static int moving_body(const tn_model *model, const tn_manifold_rows *manifold, int side) {
    const int body = model->geoms[manifold->geom[side]].body;
    return model->bodies[body].tree < 0 ? 0 : body;
}

static tn_vec3 normal_of(const tn_step_data *step, const tn_manifold_rows *manifold) {
    return step->contacts.points[manifold->first_point].normal;
}

/* Whether two manifolds act as one manifold, as a table's feet do, or two tiles under a box. */
static bool are_flush(const tn_step_data *impact, const tn_manifold_rows *a, const tn_manifold_rows *b) {
    const tn_model *model = impact->model;
    const int side = moving_body(model, a, 0) != moving_body(model, b, 0);
    return moving_body(model, a, 0) == moving_body(model, b, side) &&
           moving_body(model, a, 1) == moving_body(model, b, !side) &&
           (1 - 2 * side) * tn_dot(normal_of(impact, a), normal_of(impact, b)) > FLUSH;
}

/* Whether a load on this manifold would be that of resting on the world, or on a body underneath. */
static bool can_bear_weight(const tn_step_data *impact, const tn_manifold_rows *manifold) {
    const tn_model *model = impact->model;
    if (moving_body(model, manifold, 0) == 0 || moving_body(model, manifold, 1) == 0) return true;
    return !model->disabled.gravity &&
           fabs(tn_dot(normal_of(impact, manifold), model->gravity)) > UPRIGHT * tn_norm(model->gravity);
}

const tn_manifold_rows *tn_same_manifold(const tn_step_data *stage, const tn_manifold_rows *other) {
    const tn_contact_rows *contacts = &stage->contacts;
    const int *geoms = other->geom;
    for (const tn_manifold_rows *manifold = contacts->manifolds;
         manifold < contacts->manifolds + contacts->manifold_count; manifold++)
        if (manifold->geom[0] == geoms[0] && manifold->geom[1] == geoms[1]) return manifold;
    return NULL;
}

/* From what the same two geoms did in the substep before. */
static tn_impact_manifold part_after_substep(const tn_step_data *impact, const tn_manifold_rows *manifold) {
    const tn_step_data *substep = impact->bounce.before;
    const tn_manifold_rows *same = tn_same_manifold(substep, manifold);
    bool struck = false, loaded = false;
    for (int t = same ? same->first_point : 0; same && t < same->first_point + same->point_count; t++) {
        struck = struck || substep->bounce.impact_flags[t] >= TN_STRUCK;
        loaded = loaded || substep->solution.impulses[substep->contacts.points[t].first_row] > 0;
    }
    const bool supports =
        manifold->interface.restitution == 0 || (loaded && can_bear_weight(impact, manifold));
    return (tn_impact_manifold){.struck = struck, .left_out = !struck && !supports};
}

tn_rebound tn_rebound_at(const tn_step_data *impact, const tn_point_rows *point) {
    const bool struck = tn_impact_manifold_of(impact, point->manifold)->struck;
    return tn_rebound_of(tn_parting(impact, point, impact->qvel),
                         tn_joint_parting(impact, point, tn_kick_of(impact)),
                         struck ? point->manifold->interface.restitution : 0);
}

/* Strike the manifolds that are flush with a struck one, and give them all one lead. */
static void share_lead(const tn_step_data *impact, int struck) {
    const tn_contact_rows *contacts = &impact->contacts;
    tn_impact_manifold *parts = impact->bounce.manifolds;
    const tn_point_rows *lead = NULL;
    for (int p = 0; p < contacts->manifold_count; p++) {
        const tn_manifold_rows *manifold = &contacts->manifolds[p];
        if (!are_flush(impact, &contacts->manifolds[struck], manifold)) continue;
        parts[p] = (tn_impact_manifold){.struck = true};
        const tn_point_rows *first = contacts->points + manifold->first_point;
        for (const tn_point_rows *point = first; point < first + manifold->point_count; point++)
            if ((!lead || point->distance < lead->distance) && tn_rebound_at(impact, point).bounces)
                lead = point;
    }
    for (int p = 0; p < contacts->manifold_count; p++)
        if (are_flush(impact, &contacts->manifolds[struck], &contacts->manifolds[p])) parts[p].lead = lead;
}

static double allowance(double gap) {
    return (gap / TN_IMPACT_GAP) * (gap / TN_IMPACT_GAP);
}

/* target = rebound - (gap / TN_IMPACT_GAP)^2, and R_n = IMPACT_COMPLIANCE weight / share. */
static void set_contact_rows(const tn_step_data *impact) {
    const tn_contact_rows *contacts = &impact->contacts;
    tn_impact_manifold *parts = impact->bounce.manifolds;
    for (int p = 0; p < contacts->manifold_count; p++)
        parts[p] = part_after_substep(impact, &contacts->manifolds[p]);
    for (int p = 0; p < contacts->manifold_count; p++)
        if (parts[p].struck && !parts[p].lead) share_lead(impact, p);
    for (const tn_point_rows *point = contacts->points; point < contacts->points + contacts->point_count;
         point++) {
        const tn_impact_manifold *part = tn_impact_manifold_of(impact, point->manifold);
        tn_row *row = &impact->problem.rows[point->first_row];
        row->target = part->left_out
                          ? TN_NO_TARGET
                          : tn_rebound_at(impact, point).value - allowance(tn_impact_gap(point, part->lead));
        row->compliance = IMPACT_COMPLIANCE * tn_creep_weight(point->manifold) / point->share;
    }
}

static void set_constraint_rows(const tn_step_data *impact, const tn_constraint *constraint) {
    const tn_spatial twist = tn_group_twist(constraint->group, impact->qvel);
    tn_row *rows = impact->problem.rows + constraint->group->first_row;
    for (int i = 0; i < constraint->group->row_count; i++) {
        rows[i].target = tn_spatial_dot(&rows[i].wrench, &twist);
        rows[i].compliance =
            tn_max(TN_TINY, IMPACT_COMPLIANCE * tn_constraint_weight(impact->model, constraint, i));
    }
    if (tn_constraint_is_limit(constraint))
        rows->target = tn_rebound_of(rows->target, 0, 0).value - allowance(tn_max(0, constraint->position));
}

static bool add_rows(tn_step_data *impact, const tn_contact_set *found, tn_arena *arena) {
    const tn_model *model = impact->model;
    tn_problem *problem = &impact->problem;
    const tn_constraint_input input = {
        .kinematics = &impact->kinematics, .tendons = impact->tendons, .qvel = impact->qvel};
    impact->bounce.manifolds = tn_arena_array(arena, tn_impact_manifold, found->manifolds.count);
    if (!tn_problem_reserve(problem, found->manifolds.count + tn_constraint_group_bound(model),
                            tn_contact_row_bound(model, found) + tn_constraint_row_bound(model), arena) ||
        !tn_add_instant_constraints(&impact->constraints, problem, &input, arena) ||
        !tn_add_contacts(&impact->contacts, problem, found, &impact->kinematics, impact->qvel, arena))
        return false;
    for (int r = 0; r < impact->constraints.count; r++)
        set_constraint_rows(impact, &impact->constraints.items[r]);
    set_contact_rows(impact);
    if (tn_mocap_may_move(model)) tn_carry_contacts(problem, &impact->contacts, &impact->kinematics);
    impact->solution.impulses = tn_arena_array(arena, double, problem->row_count);
    return tn_problem_finish(problem, arena);
}

static tn_status pose(tn_sim *sim, const tn_stage_context *context, const double *state, const double *ctrl,
                      tn_error *err) {
    tn_step_data *impact = context->step;
    tn_arena *arena = &sim->arena;
    /* Points beyond ten times the gap could close at 100 m/s without a load. */
    TN_TRY(tn_stage_start(sim, context, state, ctrl, 10 * TN_IMPACT_GAP, err));
    TN_TRY(tn_stage_open_problem(impact, tn_stage_mass(impact, arena), arena, err));
    impact->problem.free_velocity = impact->qvel;
    TN_TRY(tn_stage_collide(sim, impact, context->found, err));
    return tn_find_kick(impact, arena) && add_rows(impact, context->found, arena) ? TN_OK
                                                                                  : tn_out_of_memory(err);
}

/* A loaded support's allowance starts to grow, very steeply, where its gap opens. Returns the least such gap.
 */
static double distance_to_allowance(const tn_step_data *impact) {
    const double *impulses = impact->solution.impulses;
    double least = INFINITY;
    for (int t = 0; t < impact->contacts.point_count; t++) {
        const tn_point_rows *point = &impact->contacts.points[t];
        if (impulses[point->first_row] > 0 && !tn_impact_manifold_of(impact, point->manifold)->lead)
            least = tn_min(least, fabs(point->distance));
    }
    for (int r = 0; r < impact->constraints.count; r++) {
        const tn_constraint *stop = &impact->constraints.items[r];
        if (tn_constraint_is_limit(stop) && impulses[stop->group->first_row] > 0)
            least = tn_min(least, fabs(stop->position));
    }
    return least;
}

/* Room for the solution as it is solved. False if memory runs out. */
static bool open_unscaled(tn_step_data *impact, tn_arena *arena) {
    impact->bounce.unscaled = (tn_solution){tn_arena_array(arena, double, impact->model->nv),
                                            tn_arena_zeros(arena, double, impact->problem.row_count)};
    return !arena->failed;
}

tn_status tn_impact_solve(tn_sim *sim, const tn_stage_context *context, const double *state,
                          const double *ctrl, tn_report *report, tn_error *err) {
    tn_step_data *impact = context->step;
    tn_arena *arena = &sim->arena;
    TN_TRY(pose(sim, context, state, ctrl, err));
    tn_solution *unscaled = &impact->bounce.unscaled;
    if (!open_unscaled(impact, arena) ||
        !tn_solve(&impact->problem, &sim->options, unscaled, TN_ALL_LANES, report, arena) ||
        !tn_limit_energy(impact, &report->regime_margin, arena))
        return tn_out_of_memory(err);
    report->regime_margin =
        tn_min(report->regime_margin,
               tn_min(distance_to_allowance(impact), tn_geometric_margin(impact, context->found)));
    return tn_check_bounded(sim->model, impact->solution.velocity, sim->model->nq, sim->model->nv, err);
}

tn_status tn_impact_replay(tn_sim *sim, const tn_stage_context *context, const double *state,
                           const double *ctrl, tn_record_reader *reader, tn_error *err) {
    tn_step_data *impact = context->step;
    TN_TRY(pose(sim, context, state, ctrl, err));
    if (!open_unscaled(impact, &sim->arena)) return tn_out_of_memory(err);
    TN_TRY(tn_record_read_solution(reader, &impact->problem, &impact->bounce.unscaled, err));
    return tn_limit_energy(impact, &(double){1}, &sim->arena) ? TN_OK : tn_out_of_memory(err);
}
