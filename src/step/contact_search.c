#include "step/contact_search.h"

#include "base/error.h"
#include "constraint/carried.h"
#include "constraint/travel.h"
#include "model/state.h"

/* The distance, in metres, that counts as a regime margin of 1. */
static const double MARGIN_LENGTH = 0.01;
/* A moving geom looks this many times as far as it would move freely, and this many metres more. */
static const double SPECULATIVE_FACTOR = 1.5, SPECULATIVE_SLACK = 1e-4;
/* Links of one tree keep this part of their own margin, for a blow that turns shared motion into relative
 * motion. */
static const double SHARED_PART = 0.15;

/* Of each body; NULL if memory runs out. */
static tn_spatial *twists_at(const tn_step_data *step, const tn_real *velocity, tn_arena *scratch) {
    tn_spatial *twists = tn_arena_array(scratch, tn_spatial, step->model->body_count);
    if (twists) tn_body_twists(&step->kinematics, velocity, twists);
    return twists;
}

static int tree_of(const tn_model *model, int geom) {
    return model->bodies[model->geoms[geom].body].tree;
}

/* A bound on how far a moving geom's surface travels in one step, given a twist about its tree's origin. */
static inline tn_real travel(const tn_step_data *step, int geom, const tn_spatial *twist) {
    const tn_model *model = step->model;
    const tn_vec3 arm =
        tn_sub(step->kinematics.geoms[geom].pos, tn_tree_origin(&step->kinematics, tree_of(model, geom)));
    return model->timestep * (tn_norm(tn_velocity_at(twist, arm)) +
                              model->geoms[geom].bounding_radius * tn_norm(twist->angular));
}

/* The same for the smaller of two geoms of one tree, as the other sees it, in one lane. No gap between them
 * closes faster. */
static double relative_travel(const tn_step_data *step, const tn_candidate *pair, const tn_spatial *twists,
                              int lane) {
    const tn_geom *a = &step->model->geoms[pair->first], *b = &step->model->geoms[pair->second];
    tn_spatial twist = twists[a->body];
    tn_spatial_accumulate(&twist, -1, &twists[b->body]);
    const bool first_is_smaller = TN_LANE(a->bounding_radius, lane) < TN_LANE(b->bounding_radius, lane);
    const tn_real length = travel(step, first_is_smaller ? pair->first : pair->second, &twist);
    return TN_LANE(length, lane);
}

tn_status tn_stage_place_geoms(tn_step_data *step, tn_arena *arena, tn_error *err) {
    const tn_model *model = step->model;
    if (!tn_place_geoms(&step->kinematics, arena)) return tn_out_of_memory(err);
    const tn_pose *poses = step->kinematics.geoms;
    for (int g = 0; g < model->geom_count; g++) {
        const tn_vec3 size = tn_vec3_load(model->geoms[g].size);
        const tn_real squares = tn_dot(poses[g].pos, poses[g].pos) + tn_dot(size, size);
        if (!tn_all(squares + tn_abs(poses[g].rot.axis[0].x) <= TN_LARGEST_STATE * TN_LARGEST_STATE))
            return tn_fail(err, TN_NOT_FINITE, "geom '%s' reaches further than %g m",
                           model->text + model->geoms[g].name, TN_LARGEST_STATE);
    }
    return TN_OK;
}

static bool list_candidates(const tn_step_data *step, tn_contact_set *found, tn_lane_set lanes,
                            tn_arena *scratch) {
    tn_candidates *lists[TN_WIDTH];
    for (int lane = 0; lane < TN_WIDTH; lane++) lists[lane] = &found[lane].candidates;
    return tn_find_candidates(lists, lanes, step->model, step->kinematics.geoms, step->margins, scratch);
}

/* A little further than the margins, to notice a contact that is about to begin. */
static bool list_within_margins(const tn_step_data *step, tn_contact_set *found, tn_lane_set lanes,
                                tn_arena *scratch) {
    for (int g = 0; g < step->model->geom_count; g++)
        step->margins[g] =
            tn_detection_margin(step->model, &step->model->geoms[g]) + TN_KINK_MARGIN * MARGIN_LENGTH;
    return list_candidates(step, found, lanes, scratch);
}

/* A plane has no size to bound its turn by, so it takes that of a metre. */
static void widen_carried_margins(const tn_step_data *step) {
    for (int g = 0; g < step->model->geom_count; g++) {
        const tn_geom *geom = &step->model->geoms[g];
        if (!tn_carrier_of(step->model, geom->body)) continue;
        const tn_spatial carried =
            tn_carried_travel(&step->kinematics, geom->body, step->kinematics.geoms[g].pos);
        const tn_real radius = geom->type == TN_PLANE ? tn_splat(1) : geom->bounding_radius;
        step->margins[g] +=
            SPECULATIVE_FACTOR * (tn_norm(carried.linear) + radius * tn_norm(carried.angular));
    }
}

static bool list_speculatively(const tn_step_data *step, tn_contact_set *found, tn_lane_set lanes,
                               tn_arena *scratch) {
    const tn_model *model = step->model;
    const tn_spatial *twists = twists_at(step, step->problem.free_velocity, scratch);
    if (!twists) return false;
    const double least = SPECULATIVE_SLACK + step->extra_margin;
    for (int g = 0; g < model->geom_count; g++)
        step->margins[g] = tree_of(model, g) < 0
                               ? tn_splat(0)
                               : SPECULATIVE_FACTOR * travel(step, g, &twists[model->geoms[g].body]) + least;
    if (step->role != TN_IMPACT && tn_mocap_may_move(model)) widen_carried_margins(step);
    if (!list_candidates(step, found, lanes, scratch)) return false;
    /* Links that move together, such as a gripper's fingers on a swinging arm, need not look that far. */
    TN_FOR_LANES(lane, lanes) {
        for (int c = 0; c < found[lane].candidates.count; c++) {
            tn_candidate *pair = &found[lane].candidates.items[c];
            if (tree_of(model, pair->first) != tree_of(model, pair->second)) continue;
            const double own = SPECULATIVE_FACTOR * relative_travel(step, pair, twists, lane) + 2 * least +
                               SHARED_PART * pair->margin;
            if (own < pair->margin) pair->margin = own;
        }
    }
    return true;
}

/* What the narrow phase reads of one lane. */
typedef struct {
    const tn_plain_pose *poses;
    const double *margins;
} lane_geoms;

/* It is set only for the geoms of candidates and explicit pairs. */
static lane_geoms geoms_in_lane(const tn_step_data *step, const tn_candidates *candidates, int lane,
                                tn_arena *scratch) {
    if (TN_WIDTH == 1)
        return (lane_geoms){(const tn_plain_pose *)step->kinematics.geoms, (const double *)step->margins};
    const tn_model *model = step->model;
    tn_plain_pose *poses = tn_arena_array(scratch, tn_plain_pose, model->geom_count);
    double *margins = tn_arena_array(scratch, double, model->geom_count);
    bool *copied = tn_arena_zeros(scratch, bool, model->geom_count);
    for (int index = 0; !scratch->failed && index < tn_pair_count(model, candidates); index++)
        for (int side = 0; side < 2; side++) {
            const int g = tn_paired_geom(model, candidates, index, side);
            if (copied[g]) continue;
            poses[g] = tn_pose_lane(&step->kinematics.geoms[g], lane);
            margins[g] = TN_LANE(step->margins[g], lane);
            copied[g] = true;
        }
    return (lane_geoms){poses, margins};
}

static bool collide_lane(tn_sim *sim, const tn_step_data *step, tn_contact_set *found,
                         const tn_travel *travels, int lane) {
    const tn_arena_mark mark = sim->arena.top;
    const lane_geoms geoms = geoms_in_lane(step, &found->candidates, lane, &sim->arena);
    const bool done =
        !sim->arena.failed &&
        tn_collide_candidates(found, tn_model_in_lane(step->model, lane), geoms.poses, geoms.margins, travels,
                              TN_WIDTH == 1 ? &sim->arena : sim->plain_scratch);
    tn_arena_release(&sim->arena, mark);
    return done;
}

tn_status tn_stage_collide(tn_sim *sim, tn_step_data *step, tn_contact_set found[TN_WIDTH], tn_error *err) {
    const tn_model *model = step->model;
    const tn_lane_set lanes = tn_live_lanes(sim);
    const bool speculative = tn_law_of(model)->speculative;
    tn_arena *arena = &sim->arena;
    TN_TRY(tn_stage_place_geoms(step, arena, err));
    if (!(speculative ? list_speculatively : list_within_margins)(step, found, lanes, arena))
        return tn_collision_failure(found, err);
    const tn_travel *travels = NULL;
    if (speculative && step->role != TN_IMPACT) { /* An impact takes no time. */
        travels = tn_body_travels(&step->kinematics, step->forces.bias.twists, found, arena);
        if (!travels) return tn_out_of_memory(err);
    }
    for (int lane = 0; lane < TN_WIDTH; lane++) {
        tn_contact_set *own = &found[lane];
        own->manifolds.count = own->points.count = own->sources.count = 0;
        if (!(lanes >> lane & 1U) || tn_pair_count(model, &own->candidates) == 0) continue;
        if (!collide_lane(sim, step, own, travels ? travels + lane * model->body_count : NULL, lane))
            return tn_collision_failure(own, err);
    }
    return TN_OK;
}

tn_real tn_margin_shortfall(const tn_step_data *step, const tn_contact_set found[TN_WIDTH],
                            tn_arena *scratch) {
    const tn_model *model = step->model;
    tn_real shortfall = {0};
    const tn_spatial *twists = twists_at(step, step->solution.velocity, scratch);
    if (!twists) return shortfall;
    for (int g = 0; g < model->geom_count; g++)
        if (tree_of(model, g) >= 0)
            shortfall = tn_max(travel(step, g, &twists[model->geoms[g].body]) - step->margins[g], shortfall);
    for (int lane = 0; lane < TN_WIDTH; lane++)
        for (int c = 0; c < found[lane].candidates.count; c++) {
            const tn_candidate *pair = &found[lane].candidates.items[c];
            if (!(pair->margin <
                  TN_LANE(step->margins[pair->first], lane) + TN_LANE(step->margins[pair->second], lane)))
                continue;
            const double excess = (relative_travel(step, pair, twists, lane) - pair->margin) / 2;
            if (excess > TN_LANE(shortfall, lane)) TN_LANE(shortfall, lane) = excess;
        }
    return shortfall;
}

/* Without speculation the force jumps where a distance crosses the margin. */
static double distance_to_jump(const tn_model *model, const tn_contact_set *found, int lane) {
    double least = INFINITY;
    for (int m = 0; m < found->manifolds.count; m++) {
        const tn_manifold *manifold = &found->manifolds.items[m];
        const tn_real margin = tn_contact_margin(model, manifold);
        for (int p = manifold->first_point; p < manifold->first_point + manifold->point_count; p++) {
            const double distance = fabs(found->points.items[p].distance - TN_LANE(margin, lane));
            least = least < distance ? least : distance;
        }
    }
    return least;
}

/* Where the gap is zero, a speculative contact's force changes its slope along the gap by the factor 1 - d u.
 */
static tn_real distance_to_damping(const tn_step_data *step, const tn_point_rows *point) {
    const tn_row *normal = &step->problem.rows[point->first_row];
    const tn_real velocity = normal->target - normal->compliance * step->solution.impulses[point->first_row] +
                             tn_carried_parting(&step->kinematics, point);
    const tn_mask bends = point->manifold->interface.dissipation * tn_abs(velocity) > TN_KINK_MARGIN;
    return tn_select(bends, tn_abs(point->distance), (double)INFINITY);
}

static tn_mask is_loaded(const tn_step_data *step, const tn_point_rows *point) {
    const tn_manifold_rows *manifold = point->manifold;
    const tn_real *impulses = step->solution.impulses + point->first_row;
    tn_mask loaded = *impulses > 0;
    for (int i = 1; manifold->pyramidal && i < tn_rows_per_point(manifold->interface.condim, true); i++)
        loaded |= impulses[i] > 0;
    return loaded;
}

tn_real tn_geometric_margin(const tn_step_data *step, const tn_contact_set found[TN_WIDTH]) {
    const bool speculative = tn_law_of(step->model)->speculative;
    tn_real least;
    for (int lane = 0; lane < TN_WIDTH; lane++)
        TN_LANE(least, lane) = speculative ? INFINITY : distance_to_jump(step->model, &found[lane], lane);
    for (int m = 0; m < step->contacts.manifold_count; m++) {
        const tn_manifold_rows *manifold = &step->contacts.manifolds[m];
        tn_lane_set on_kink = 0;
        TN_FOR_LANES(lane, manifold->group->lanes)
            on_kink |= (tn_lane_set)manifold->found[lane]->on_kink << lane;
        const bool bends = speculative && step->role != TN_IMPACT;
        for (int p = 0; (on_kink || bends) && p < manifold->point_count; p++) {
            const tn_point_rows *point = &step->contacts.points[manifold->first_point + p];
            const tn_real own =
                tn_select(tn_mask_of(on_kink), 0, bends ? distance_to_damping(step, point) : least);
            least = tn_select(is_loaded(step, point), tn_min(least, own), least);
        }
    }
    return least / MARGIN_LENGTH;
}
