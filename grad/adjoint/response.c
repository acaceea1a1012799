#include "adjoint/response.h"

#include "adjoint/constraint/contact.h"
#include "constraint/carried.h"

static tn_spatial lane_of(const tn_spatial_bar *bar, int lane) {
    tn_spatial value;
    for (int k = 0; k < 6; k++) value.at[k] = TN_LANE(bar->at[k], lane);
    return value;
}

/* The columns from `first` on, one per lane. */
static void find_columns(tn_response *response, int first, const tn_manifold_rows *manifold,
                         const tn_kinematics_bar *bar, const tn_problem_bar *problem_bar,
                         const tn_stage_adjoint *adjoint) {
    const int count = 6 - first < TN_BAR_WIDTH ? 6 - first : TN_BAR_WIDTH, *geoms = manifold->geom;
    tn_spatial_bar wrench_bar = {0};
    for (int lane = 0; lane < count; lane++) TN_LANE(wrench_bar.at[first + lane], lane) = 1;
    bar->geoms[geoms[0]] = bar->geoms[geoms[1]] = (tn_pose_bar){0};
    const tn_spatial_bar after_bar =
        tn_group_rows_vjp(problem_bar, manifold->group, &wrench_bar, NULL, &adjoint->solve);
    tn_manifold_bar manifold_bar;
    const tn_spatial_bar before_bar =
        tn_manifold_rows_vjp(bar, &manifold_bar, problem_bar, &adjoint->step->contacts, manifold);
    tn_manifold_geometry_vjp(bar, NULL, &manifold_bar, manifold, NULL);
    for (int lane = 0; lane < count; lane++) {
        response->twist_after[first + lane] = lane_of(&after_bar, lane);
        response->twist_before[first + lane] = lane_of(&before_bar, lane);
        for (int side = 0; side < 2; side++) {
            const tn_spatial_bar pose_bar =
                tn_spatial_bar_of(bar->geoms[geoms[side]].pos, bar->geoms[geoms[side]].turn);
            response->poses[side][first + lane] = lane_of(&pose_bar, lane);
        }
    }
}

bool tn_find_responses(tn_stage_adjoint *adjoint, const tn_model_bar *model_bar, tn_arena *arena) {
    const tn_step_data *step = adjoint->step;
    const tn_response **responses = tn_arena_zeros(arena, const tn_response *, step->problem.group_count);
    tn_response *room = tn_arena_array(arena, tn_response, step->contacts.manifold_count);
    const tn_arena_mark mark = arena->top;
    const tn_kinematics_bar bar = {.kinematics = &step->kinematics,
                                   .model_bar = model_bar,
                                   .geoms = tn_arena_array(arena, tn_pose_bar, step->model->geom_count)};
    const tn_problem_bar problem_bar = {.problem = &step->problem,
                                        .solution = &step->solution,
                                        .regimes = adjoint->solve.linear.regimes,
                                        .rows = tn_arena_array(arena, tn_row_bar, step->problem.row_count)};
    if (arena->failed) return false;
    for (int p = 0; p < step->contacts.manifold_count; p++) {
        const tn_manifold_rows *manifold = &step->contacts.manifolds[p];
        const ptrdiff_t group = manifold->group - step->problem.groups;
        /* A swept or carried manifold depends on more than the two poses and the twist. */
        if (!adjoint->solve.loaded[group] || manifold->geometry->sweep.used ||
            tn_manifold_is_carried(step->model, manifold))
            continue;
        for (int first = 0; first < 6; first += TN_BAR_WIDTH)
            find_columns(&room[p], first, manifold, &bar, &problem_bar, adjoint);
        responses[group] = &room[p];
    }
    adjoint->solve.responses = responses;
    tn_arena_release(arena, mark);
    return true;
}
