#include "adjoint/constraint/contact.h"

#include "adjoint/constraint/surface_velocity.h"
#include "adjoint/constraint/travel.h"

/* An axis's wrench is a row of a cone. A pyramid's edges are normal + axis and normal - axis. */
static tn_spatial_bar axis_wrench_bar(const tn_manifold_rows *manifold, const tn_row_bar *rows_bar,
                                      int axis) {
    if (!manifold->pyramidal) return rows_bar[axis].wrench;
    tn_spatial_bar sum = {0};
    if (axis == 0) {
        for (int edge = 0; edge < tn_rows_per_point(manifold->interface.condim, true); edge++)
            tn_spatial_bar_accumulate(&sum, 1, &rows_bar[edge].wrench);
        return sum;
    }
    sum = rows_bar[2 * axis - 2].wrench;
    tn_spatial_bar_accumulate(&sum, -1, &rows_bar[2 * axis - 1].wrench);
    return sum;
}

/* Each wrench is a friction coefficient times a force along, or a torque about, one axis of the frame. */
static void wrenches_vjp(tn_manifold_rows_bar *own, tn_point_rows_bar *point_bar, const tn_row_bar *rows_bar,
                         const tn_point_rows *point) {
    const tn_manifold_rows *manifold = point->manifold;
    const tn_mat3 frame = tn_contact_frame(point);
    const tn_vec3 arm = tn_sub(point->pos, manifold->origin);
    tn_vec3_bar frame_bar[3] = {point_bar->normal};
    for (int axis = 0; axis < manifold->interface.condim; axis++) {
        const tn_real friction = axis ? manifold->interface.friction[axis - 1] : tn_splat(1);
        const tn_spatial_bar wrench_bar = axis_wrench_bar(manifold, rows_bar, axis);
        tn_vec3_bar along_bar = axis < 3 ? wrench_bar.linear : wrench_bar.angular;
        if (axis < 3)
            tn_cross_vjp(&point_bar->pos, &along_bar, wrench_bar.angular, arm,
                         tn_scale(friction, frame.axis[axis]));
        tn_bar_accumulate(&frame_bar[axis % 3], tn_bar_scale(friction, along_bar));
        if (axis) own->interface.friction[axis - 1] += tn_bar_dot(frame.axis[axis % 3], along_bar);
    }
    point_bar->normal = frame_bar[0];
    point_bar->tangent = frame_bar[1];
    tn_cross_vjp(&point_bar->normal, &point_bar->tangent, frame_bar[2], frame.axis[0], frame.axis[1]);
}

static tn_lane_set loaded_lanes(const tn_problem_bar *problem_bar, const tn_point_rows *point) {
    const int blocks =
        point->manifold->pyramidal ? tn_rows_per_point(point->manifold->interface.condim, true) : 1;
    tn_mask open = problem_bar->regimes[point->first_block].open;
    for (int b = 1; b < blocks; b++) open &= problem_bar->regimes[point->first_block + b].open;
    return point->lanes & tn_lanes_of(tn_not(open));
}

static void point_vjp(const tn_kinematics_bar *kinematics_bar, tn_manifold_rows_bar *own,
                      tn_manifold_bar *found_bars, const tn_problem_bar *problem_bar,
                      const tn_point_rows *point) {
    const tn_lane_set lanes = loaded_lanes(problem_bar, point);
    if (!lanes) return;
    tn_row_bar *rows_bar = problem_bar->rows + point->first_row;
    tn_point_rows_bar bar = {0};
    const tn_row *rows = problem_bar->problem->rows + point->first_row;
    if (point->manifold->surface_twist)
        tn_carried_rows_vjp(kinematics_bar, own, &bar, rows_bar, rows, point);
    else
        tn_law_adjoint_of(own->model_bar->model)->point_rows(own, &bar, rows_bar, rows, point);
    wrenches_vjp(own, &bar, rows_bar, point);
    TN_FOR_LANES(lane, lanes) {
        *tn_point_bar(&found_bars[lane], point->index[lane]) =
            (tn_contact_point_bar){tn_vec3_bar_lane(&bar.pos, lane), tn_vec3_bar_lane(&bar.normal, lane),
                                   tn_vec3_bar_lane(&bar.tangent, lane), TN_BAR_LANE(bar.distance, lane),
                                   TN_BAR_LANE(bar.share, lane)};
    }
}

/* The basis is each dof's twist about the manifold's origin, with the sign of its side. Returns the adjoint
 * of the manifold's lever. */
static tn_vec3_bar basis_vjp(const tn_kinematics_bar *bar, const tn_spatial_bar *basis_bar,
                             const tn_manifold_rows *manifold) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_model *model = kinematics->model;
    const tn_vec3 origins[2] = {tn_acting_point(manifold, 0, manifold->origin),
                                tn_acting_point(manifold, 1, manifold->origin)};
    const tn_mask levered[2] = {tn_mask_of(tn_levered_lanes(manifold, 0)),
                                tn_mask_of(tn_levered_lanes(manifold, 1))};
    tn_vec3_bar lever_bar = {0};
    for (tn_chain walk = tn_manifold_chain(model, manifold->geometry); tn_chain_next(&walk, model);
         basis_bar++) {
        const tn_vec3 arm = tn_dof_arm(kinematics, walk.dof, origins[walk.side]);
        const tn_spatial_bar twist_bar = tn_spatial_bar_of(
            basis_bar->linear, tn_bar_add(basis_bar->angular, tn_bar_cross(arm, basis_bar->linear)));
        tn_spatial_bar_accumulate(&bar->dof_twists[walk.dof], walk.sign, &twist_bar);
        if (!tn_any(levered[walk.side])) continue;
        const tn_vec3 spin = tn_scale(walk.sign, kinematics->dof_twists[walk.dof].angular);
        tn_bar_deduct(&lever_bar,
                      tn_vec3_bar_where(levered[walk.side], tn_bar_cross(spin, basis_bar->linear)));
    }
    return lever_bar;
}

/* The narrow phase's adjoint in one lane. */
static void lane_geometry_vjp(const tn_kinematics_bar *bar, tn_manifold_bar *found_bar,
                              const tn_pose placed[2], int lane) {
    const int *geoms = found_bar->manifold->geom;
    const tn_plain_pose poses[2] = {tn_pose_lane(&placed[0], lane), tn_pose_lane(&placed[1], lane)};
    tn_manifold_model_vjp(found_bar, bar->model_bar, poses, lane);
    for (int side = 0; side < 2; side++) {
        tn_bar_accumulate_lane(&bar->geoms[geoms[side]].pos, found_bar->poses_bar[side].pos, lane);
        tn_bar_accumulate_lane(&bar->geoms[geoms[side]].turn, found_bar->poses_bar[side].turn, lane);
    }
}

void tn_manifold_geometry_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar,
                              tn_manifold_bar found_bars[TN_WIDTH], const tn_manifold_rows *manifold,
                              const tn_real *qvel) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_model *model = kinematics->model;
    tn_lane_set reached = 0;
    TN_FOR_LANES(lane, manifold->group->lanes)
        reached |= (tn_lane_set)(found_bars[lane].reached != 0) << lane;
    const tn_lane_set swept = reached & manifold->swept;
    const int bodies[2] = {model->geoms[manifold->geom[0]].body, model->geoms[manifold->geom[1]].body};
    tn_spatial twists[2];
    for (int side = 0; swept && side < 2; side++) {
        twists[side] = tn_body_drift(kinematics, qvel, bodies[side]).twist;
        const tn_body_travel travel = tn_travel_of(kinematics, bodies[side], &twists[side]);
        TN_FOR_LANES(lane, swept)
            found_bars[lane].travel[side] = tn_travel_in_lane(&travel, &model->bodies[bodies[side]], lane);
    }
    if (!reached) return;
    const tn_pose placed[2] = {tn_geom_pose(kinematics, manifold->geom[0]),
                               tn_geom_pose(kinematics, manifold->geom[1])};
    TN_FOR_LANES(lane, reached) lane_geometry_vjp(bar, &found_bars[lane], placed, lane);
    for (int side = 0; swept && side < 2; side++) {
        tn_body_travel_bar travel_bar = {0};
        TN_FOR_LANES(lane, swept)
            tn_travel_accumulate_lane(&travel_bar, &found_bars[lane].travel_bar[side], lane);
        tn_travel_of_vjp(bar, qvel_bar, &travel_bar, bodies[side], &twists[side], qvel);
    }
}

static void surfaces_vjp(const tn_manifold_rows_bar *own, const tn_manifold_rows *manifold) {
    const tn_model *model = own->model_bar->model;
    const tn_geom *a = &model->geoms[manifold->geom[0]], *b = &model->geoms[manifold->geom[1]];
    if (manifold->interface.pair || model->enabled.override || tn_wants(own->model_bar, &a->surface) ||
        tn_wants(own->model_bar, &b->surface))
        tn_interface_vjp(own->model_bar, &own->interface, &manifold->interface, &a->surface, &b->surface);
    for (int k = 0; k < 2; k++) {
        *tn_field_bar(own->model_bar, &model->bodies[a->body].inverse_weight[k]) += own->inverse_weight[k];
        *tn_field_bar(own->model_bar, &model->bodies[b->body].inverse_weight[k]) += own->inverse_weight[k];
    }
}

tn_spatial_bar tn_manifold_rows_vjp(const tn_kinematics_bar *bar, tn_manifold_bar found_bars[TN_WIDTH],
                                    const tn_problem_bar *problem_bar, const tn_contact_rows *contacts,
                                    const tn_manifold_rows *manifold) {
    tn_manifold_rows_bar own = {.model_bar = bar->model_bar};
    tn_found_bars_open(found_bars, manifold);
    for (int p = manifold->first_point; p < manifold->first_point + manifold->point_count; p++)
        point_vjp(bar, &own, found_bars, problem_bar, &contacts->points[p]);
    surfaces_vjp(&own, manifold);
    return own.twist;
}

/* The same by the short cut. */
static tn_spatial_bar respond(const tn_kinematics_bar *bar, const tn_response *response,
                              const tn_spatial_bar *wrench_bar, const tn_manifold_rows *manifold) {
    for (int side = 0; side < 2; side++) {
        const tn_spatial_bar pose_bar = tn_spatial_bar_combine(response->poses[side], wrench_bar);
        tn_bar_accumulate(&bar->geoms[manifold->geom[side]].pos, pose_bar.linear);
        tn_bar_accumulate(&bar->geoms[manifold->geom[side]].turn, pose_bar.angular);
    }
    return tn_spatial_bar_combine(response->twist_before, wrench_bar);
}

void tn_add_contacts_vjp(const tn_kinematics_bar *bar, tn_bar *qvel_bar, const tn_problem_bar *problem_bar,
                         const tn_contact_rows *contacts, const tn_real *qvel) {
    for (const tn_manifold_rows *manifold = contacts->manifolds;
         manifold < contacts->manifolds + contacts->manifold_count; manifold++) {
        const ptrdiff_t group = manifold->group - problem_bar->problem->groups;
        tn_spatial_bar *basis_bar = problem_bar->bases[group];
        if (!basis_bar) continue;
        const tn_response *response = problem_bar->responses ? problem_bar->responses[group] : NULL;
        tn_manifold_bar found_bars[TN_WIDTH];
        const tn_spatial_bar twist_bar =
            response ? respond(bar, response, &problem_bar->wrenches[group], manifold)
                     : tn_manifold_rows_vjp(bar, found_bars, problem_bar, contacts, manifold);
        tn_group_twist_vjp(basis_bar, qvel_bar, &twist_bar, manifold->group, qvel);
        const tn_vec3_bar lever_bar = basis_vjp(bar, basis_bar, manifold);
        if (response) continue;
        TN_FOR_LANES(lane, manifold->swept) found_bars[lane].lever_bar = tn_vec3_bar_lane(&lever_bar, lane);
        tn_manifold_geometry_vjp(bar, qvel_bar, found_bars, manifold, qvel);
    }
}
