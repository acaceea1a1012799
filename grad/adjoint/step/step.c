#include "adjoint/step/step.h"

#include "adjoint/dynamics/actuation.h"
#include "adjoint/model/state.h"
#include "adjoint/step/bounce.h"
#include "adjoint/step/runge_kutta.h"
#include "base/error.h"

tn_status tn_step_adjoint_prepare(tn_step_adjoint *adjoint, tn_sim *sim, tn_error *err) {
    adjoint->sim = sim;
    for (int stage = 0; stage < tn_stage_count(sim->model); stage++)
        TN_TRY(tn_stage_adjoint_prepare(&adjoint->stages[stage], tn_stage_of(sim, stage), &sim->arena, err));
    TN_TRY(tn_bounce_adjoint_prepare(adjoint, err));
    if (tn_implicit_adjoint_prepare(&adjoint->implicit, &sim->implicit, &sim->step, &sim->arena))
        return TN_OK;
    return tn_out_of_memory(err);
}

/* q+ = q moved by h v+. Writes the whole adjoint of v+. */
static void advance_vjp(const tn_forces_bar *bar, tn_bar *velocity_bar, const tn_step_data *step) {
    const tn_model *model = step->model;
    const double *next_qvel = step->next_state + model->nq;
    tn_qpos_move_vjp(model, bar->qpos, velocity_bar, model->timestep, next_qvel);
    for (int i = 0; i < model->nv; i++) {
        *tn_field_bar(bar->model_bar, &model->timestep) += next_qvel[i] * velocity_bar[i];
        velocity_bar[i] = model->timestep * velocity_bar[i] + bar->qvel[i];
        bar->qvel[i] = (tn_bar){0};
    }
    tn_advance_activations_vjp(bar->model_bar, bar->act, bar->act_rates, &step->forces, step->forces.act,
                               step->forces.act_rates);
}

static bool first_order_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                            const tn_step_adjoint *adjoint) {
    tn_sim *sim = adjoint->sim;
    tn_bar *velocity_bar = tn_arena_array(&sim->arena, tn_bar, sim->model->nv);
    tn_forces_bar bar;
    if (!tn_forces_bar_open(&bar, &sim->step.forces, model_bar, state_bar, ctrl_bar, &sim->arena))
        return false;
    advance_vjp(&bar, velocity_bar, &sim->step);
    return tn_implicit_vjp(&bar, velocity_bar, &adjoint->implicit) &&
           tn_stage_vjp(&bar, velocity_bar, adjoint->stages);
}

bool tn_step_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                 const tn_step_adjoint *adjoint) {
    tn_arena *arena = &adjoint->sim->arena;
    const tn_arena_mark mark = arena->top;
    const bool done = (tn_stage_count(model_bar->model) > 1 ? tn_runge_kutta_vjp
                       : adjoint->last_bounce               ? tn_bounce_vjp
                                              : first_order_vjp)(model_bar, state_bar, ctrl_bar, adjoint);
    tn_arena_release(arena, mark);
    return done;
}
