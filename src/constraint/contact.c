#include "constraint/contact.h"

#include "base/kernel.h"
#include "constraint/surface_velocity.h"

static bool uses_pyramids(const tn_model *model, int condim) {
    return tn_law_of(model)->convex && model->cone == TN_CONE_PYRAMIDAL && condim > 1;
}

int tn_contact_group_bound(const tn_contact_set contacts[TN_WIDTH]) {
    int count = 0;
    for (int lane = 0; lane < TN_WIDTH; lane++) count += contacts[lane].manifolds.count;
    return count;
}

static int point_bound(const tn_contact_set contacts[TN_WIDTH]) {
    int count = 0;
    for (int lane = 0; lane < TN_WIDTH; lane++) count += contacts[lane].points.count;
    return count;
}

int tn_contact_row_bound(const tn_model *model, const tn_contact_set contacts[TN_WIDTH]) {
    return point_bound(contacts) *
           tn_rows_per_point(TN_MAX_BLOCK_ROWS, uses_pyramids(model, TN_MAX_BLOCK_ROWS));
}

tn_group *tn_add_manifold_group(tn_problem *problem, const tn_manifold *manifold,
                                const tn_kinematics *kinematics, const tn_vec3 origins[2], tn_arena *arena) {
    const tn_model *model = kinematics->model;
    tn_chain walk = tn_manifold_chain(model, manifold);
    tn_group *group = tn_problem_add_group(problem, tn_chain_bound(walk, model), arena);
    if (!group) return NULL;
    int count = 0;
    for (; tn_chain_next(&walk, model); count++) {
        const tn_spatial *twist = &kinematics->dof_twists[walk.dof];
        const tn_vec3 velocity = tn_velocity_at(twist, tn_dof_arm(kinematics, walk.dof, origins[walk.side]));
        const tn_spatial own = tn_spatial_of(velocity, tn_angular_of(twist));
        group->dofs[count] = walk.dof;
        group->basis[count] = tn_spatial_scale(walk.sign, &own);
    }
    group->dof_count = count;
    return group;
}

/* The wrench of one of the contact's friction axes, times its coefficient. */
TN_KERNEL tn_spatial friction_wrench(const tn_interface *interface, const tn_mat3 *frame, tn_vec3 arm,
                                     int axis) {
    const tn_vec3 along = tn_scale(interface->friction[axis - 1], frame->axis[axis % 3]);
    return axis < 3 ? tn_force_at(along, arm) : tn_spatial_of(tn_vec3_zero(), along);
}

/* A cone has a row per axis. A pyramid has the edges normal + axis and normal - axis of each friction axis.
 */
TN_KERNEL void set_wrenches(tn_row *restrict rows, const tn_manifold_rows *manifold,
                            const tn_point_rows *point, int condim, bool pyramidal) {
    const tn_mat3 frame = tn_contact_frame(point);
    const tn_vec3 arm = tn_sub(point->pos, manifold->origin);
    const tn_spatial normal = tn_force_at(point->normal, arm);
    if (!pyramidal) rows->wrench = normal;
    for (int axis = 1; axis < condim; axis++) {
        const tn_spatial friction = friction_wrench(&manifold->interface, &frame, arm, axis);
        if (!pyramidal) rows[axis].wrench = friction;
        for (int edge = 0; pyramidal && edge < 2; edge++) {
            tn_spatial wrench = normal;
            tn_spatial_accumulate(&wrench, edge ? -1.0 : 1.0, &friction);
            rows[2 * axis - 2 + edge].wrench = wrench;
        }
    }
}

static void add_rows(tn_problem *problem, tn_manifold_rows *manifold, tn_point_rows *points) {
    const tn_law_descriptor *law = tn_law_of(problem->model);
    const int condim = manifold->interface.condim, rows = tn_rows_per_point(condim, manifold->pyramidal);
    const int blocks = manifold->pyramidal ? rows : 1, first_block = problem->block_count,
              first_row = problem->row_count;
    const tn_rule cone = law->convex ? TN_CONVEX_CONE : TN_COULOMB_CONE;
    tn_problem_add_blocks(problem, rows == blocks ? TN_HALF_LINE : cone, manifold->pyramidal ? 1 : rows,
                          blocks * manifold->point_count);
    for (int p = 0; p < manifold->point_count; p++) {
        points[p].manifold = manifold;
        points[p].first_block = first_block + p * blocks;
        points[p].first_row = first_row + p * rows;
        TN_ON_CONDIM(set_wrenches, manifold, problem->rows + points[p].first_row, manifold, &points[p]);
    }
    law->contact_rows(problem->rows, problem->model, manifold, points);
    if (manifold->surface_twist) tn_add_surface_velocity(problem->rows, problem->model, manifold, points);
    for (int p = 0; TN_WIDTH > 1 && p < manifold->point_count; p++)
        tn_problem_confine(problem, points[p].first_block, blocks, points[p].lanes);
}

static bool precedes(const tn_manifold *a, const tn_manifold *b) {
    return a->geom[0] != b->geom[0] ? a->geom[0] < b->geom[0] : a->geom[1] < b->geom[1];
}

static bool share_rows(const tn_manifold *a, const tn_manifold *b) {
    return a->geom[0] == b->geom[0] && a->geom[1] == b->geom[1] && a->pair == b->pair &&
           a->is_inner[0] == b->is_inner[0] && a->is_inner[1] == b->is_inner[1];
}

/* Merge the lanes' sorted lists: take the first manifold that is left, from every lane in which it is next.
 * Returns those lanes. Each lane's rows thus keep the order that they have at width 1. */
static tn_lane_set take_manifold(tn_manifold_rows *manifold, const tn_contact_set *contacts, int *next) {
    const tn_manifold *first = NULL;
    for (int lane = 0; lane < TN_WIDTH; lane++) {
        const bool more = next[lane] < contacts[lane].manifolds.count;
        const tn_manifold *head = manifold->found[lane] =
            more ? &contacts[lane].manifolds.items[next[lane]] : NULL;
        if (head && (!first || precedes(head, first))) first = head;
    }
    tn_lane_set lanes = manifold->swept = 0;
    for (int lane = 0; first && lane < TN_WIDTH; lane++) {
        const tn_manifold *head = manifold->found[lane];
        if (!head || (head != first && !share_rows(head, first))) continue;
        manifold->found_points[lane] = contacts[lane].points.items + head->first_point;
        manifold->sources[lane] = contacts[lane].sources.items;
        manifold->swept |= (tn_lane_set)head->sweep.used << lane;
        lanes |= 1U << lane;
        next[lane]++;
    }
    manifold->geometry = first;
    return lanes;
}

/* Take each lane's next point that is nearer than `limit`. False if no lane has one. */
static bool take_point(tn_point_rows *point, const tn_manifold_rows *manifold, tn_lane_set lanes,
                       tn_real limit, int *next) {
    point->lanes = 0;
    TN_FOR_LANES(lane, lanes) {
        const int count = manifold->found[lane]->point_count;
        const tn_contact_point *points = manifold->found_points[lane];
        while (next[lane] < count && points[next[lane]].distance >= TN_LANE(limit, lane)) next[lane]++;
        if (next[lane] == count) continue;
        point->index[lane] = (unsigned char)next[lane]++;
        point->lanes |= 1U << lane;
    }
    /* A lane without a point borrows numbers that are harmless, being those of another. */
    for (int lane = 0; point->lanes && lane < TN_WIDTH; lane++) {
        const int from = point->lanes >> lane & 1U ? lane : tn_first_lane(point->lanes);
        const tn_contact_point *found = &manifold->found_points[from][point->index[from]];
        tn_vec3_put_lane(&point->pos, found->pos, lane);
        tn_vec3_put_lane(&point->normal, found->normal, lane);
        tn_vec3_put_lane(&point->tangent, found->tangent, lane);
        TN_LANE(point->distance, lane) = found->distance;
        TN_LANE(point->share, lane) = found->share;
    }
    return point->lanes != 0;
}

/* Describe a manifold and start its group, about its first point. False if memory runs out. */
static bool open_manifold(tn_manifold_rows *manifold, tn_problem *problem, tn_vec3 origin,
                          const tn_kinematics *kinematics, const tn_real *qvel, tn_arena *arena) {
    const tn_model *model = kinematics->model;
    for (int side = 0; side < 2; side++) manifold->geom[side] = manifold->geometry->geom[side];
    const tn_body *a = &model->bodies[model->geoms[manifold->geom[0]].body],
                  *b = &model->bodies[model->geoms[manifold->geom[1]].body];
    for (int k = 0; k < 2; k++) manifold->inverse_weight[k] = a->inverse_weight[k] + b->inverse_weight[k];
    tn_interface_find(&manifold->interface, model, manifold->geometry);
    manifold->pyramidal = uses_pyramids(model, manifold->interface.condim);
    manifold->origin = origin;
    manifold->surface_twist = NULL;
    if (model->geoms[manifold->geom[0]].has_surface_velocity ||
        model->geoms[manifold->geom[1]].has_surface_velocity)
        manifold->surface_twist = tn_surface_twist(manifold, kinematics, arena);
    const tn_vec3 origins[2] = {tn_acting_point(manifold, 0, origin), tn_acting_point(manifold, 1, origin)};
    manifold->group = tn_add_manifold_group(problem, manifold->geometry, kinematics, origins, arena);
    if (manifold->group) manifold->twist = tn_group_twist(manifold->group, qvel);
    return manifold->group != NULL;
}

bool tn_add_contacts(tn_contact_rows *added, tn_problem *problem, const tn_contact_set contacts[TN_WIDTH],
                     const tn_kinematics *kinematics, const tn_real *qvel, tn_arena *arena) {
    const tn_model *model = kinematics->model;
    *added = (tn_contact_rows){
        .manifolds = tn_arena_array(arena, tn_manifold_rows, tn_contact_group_bound(contacts) + 1),
        .found = *contacts};
    added->points = tn_arena_array(arena, tn_point_rows, point_bound(contacts) + 1);
    if (arena->failed) return false;
    for (int next[TN_WIDTH] = {0};;) {
        tn_manifold_rows *manifold = &added->manifolds[added->manifold_count];
        const tn_lane_set lanes = take_manifold(manifold, contacts, next);
        if (!lanes) return true;
        /* An explicit pair may name geoms that cannot move apart. */
        if (tn_chain_is_empty(tn_manifold_chain(model, manifold->geometry))) continue;
        const tn_real limit = tn_law_of(model)->speculative ? tn_splat((double)INFINITY)
                                                            : tn_contact_margin(model, manifold->geometry);
        tn_point_rows *points = &added->points[added->point_count];
        int count = 0;
        for (int taken[TN_WIDTH] = {0}; take_point(&points[count], manifold, lanes, limit, taken); count++)
            TN_FOR_LANES(lane, points[count].lanes) added->lane_points[lane]++;
        if (count == 0) continue;
        manifold->first_point = added->point_count;
        manifold->point_count = count;
        added->point_count += count;
        added->manifold_count++;
        if (!open_manifold(manifold, problem, points->pos, kinematics, qvel, arena)) return false;
        add_rows(problem, manifold, points);
    }
}
