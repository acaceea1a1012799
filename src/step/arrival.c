#include "step/arrival.h"

#include <string.h>

#include "step/stage.h"

/* A point that an impact has just slowed to the rest speed must not count as fast again. */
static const double FAST = 1.001;

bool tn_find_kick(tn_step_data *step, tn_arena *arena) {
    const tn_model *model = step->model;
    tn_step_data *rest = tn_arena_array(arena, tn_step_data, 1);
    tn_real *state = tn_arena_array(arena, tn_real, tn_state_size(model));
    if (arena->failed) return false;
    memcpy(state, step->qpos, (size_t)tn_state_size(model) * sizeof *state);
    memset(state + model->nq, 0, (size_t)model->nv * sizeof *state);
    *rest = (tn_step_data){.model = model,
                           .qpos = state,
                           .qvel = state + model->nq,
                           .ctrl = step->ctrl,
                           .kinematics = step->kinematics,
                           .tendons = step->tendons};
    rest->kinematics.qpos = state;
    tn_forces forces;
    if (!tn_forces_compute(&forces, &rest->kinematics, rest->tendons, rest->ctrl, 0, arena)) return false;
    for (int i = 0; i < model->nv; i++) forces.applied[i] -= forces.actuation[i];
    rest->forces = forces;
    if (tn_stage_pose_motion(rest, arena, NULL) != TN_OK) return false;
    step->bounce.at_rest = rest;
    return true;
}

/* Where a substep's point will arrive fast enough to bounce. Sets arena->failed if memory runs out. */
static tn_mask arrives_fast(tn_step_data *substep, const tn_point_rows *point, tn_real restitution,
                            tn_arena *arena) {
    const tn_real velocity = tn_parting(substep, point, substep->qvel),
                  free = tn_parting(substep, point, substep->problem.free_velocity);
    const tn_real arrival =
        tn_select(free < 0, tn_clamp(point->distance / (-substep->model->timestep * free), 0, 1), 0);
    const tn_real speed = -(velocity + arrival * (free - velocity));
    const tn_mask may_be_fast = tn_mask_of(point->lanes) & (speed > TN_LEAST_REBOUND / restitution);
    if (!tn_any(may_be_fast)) return may_be_fast; /* No kick would change that. */
    if (!substep->bounce.at_rest && !tn_find_kick(substep, arena)) {
        arena->failed = true;
        return tn_mask_if(false);
    }
    const tn_real kick = tn_joint_parting(substep, point, tn_kick_of(substep));
    return may_be_fast & (speed - TN_VELOCITY_LAG * kick > FAST * tn_rest_speed(restitution, kick));
}

bool tn_withhold_fast_points(tn_step_data *substep, tn_arena *arena) {
    const tn_contact_rows *contacts = &substep->contacts;
    tn_bounce_data *bounce = &substep->bounce;
    for (int m = 0; m < contacts->manifold_count; m++) {
        const tn_manifold_rows *manifold = &contacts->manifolds[m];
        const tn_real restitution = manifold->interface.restitution;
        if (tn_all(restitution == 0)) continue;
        for (int p = manifold->first_point; p < manifold->first_point + manifold->point_count; p++) {
            const tn_mask fast = arrives_fast(substep, &contacts->points[p], restitution, arena);
            if (!tn_any(fast)) continue;
            if (!bounce->impact_flags)
                bounce->impact_flags = tn_arena_zeros(arena, tn_impact_flag, contacts->point_count);
            if (!bounce->impact_flags) return false;
            bounce->impact_flags[p] = TN_FAST;
            bounce->fast_lanes |= tn_lanes_of(fast);
            tn_row *normal = &substep->problem.rows[contacts->points[p].first_row];
            normal->target = tn_select(fast, TN_NO_TARGET, normal->target);
        }
    }
    return !arena->failed;
}
