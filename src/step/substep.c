#include "step/substep.h"

#include "model/state.h"
#include "step/swing.h"

static bool correct_jointed_trees(tn_substep_end *end, const tn_step_data *substep, tn_arena *arena) {
    const tn_model *model = substep->model;
    double *qvel = end->state + model->nq, *solved = tn_arena_array(arena, double, model->nv);
    if (arena->failed || !tn_kinematics_after(&end->moved, model, end->state, substep->ctrl,
                                              substep->kinematics.elapsed, arena))
        return false;
    end->coriolis = (tn_coriolis){.forces = &substep->forces,
                                  .solved = memcpy(solved, qvel, (size_t)model->nv * sizeof *qvel),
                                  .factor = substep->problem.factor,
                                  .part = substep->bounce.part,
                                  .moved = &end->moved};
    if (!tn_coriolis_prepare(&end->coriolis, arena)) return false;
    tn_coriolis_correct(&end->coriolis, qvel);
    return true;
}

bool tn_substep_finish(tn_step_data *substep, tn_arena *arena) {
    const tn_model *model = substep->model;
    const double part = substep->bounce.part, *solved = substep->solution.velocity;
    tn_substep_end *end = tn_arena_array(arena, tn_substep_end, 1);
    double *state = tn_arena_array(arena, double, tn_state_size(model));
    if (arena->failed) return false;
    *end = (tn_substep_end){.state = state};
    substep->bounce.end = end;
    memcpy(state, substep->qpos, (size_t)tn_state_size(model) * sizeof *state);
    tn_qpos_move(model, state, part * model->timestep, solved);
    for (int i = 0; i < model->nv; i++) state[model->nq + i] += part * (solved[i] - substep->qvel[i]);
    tn_finish_tumbling(&substep->forces, solved, part, state);
    tn_swing_positions(&substep->forces, part * model->timestep, state);
    return !tn_needs_coriolis(model) || correct_jointed_trees(end, substep, arena);
}
