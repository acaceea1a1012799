#include "adjoint/step/step.h"

#include "adjoint/dynamics/actuation.h"
#include "adjoint/dynamics/delay.h"
#include "adjoint/dynamics/tumble.h"
#include "adjoint/model/state.h"
#include "adjoint/step/bounce.h"
#include "adjoint/step/free_spin.h"
#include "adjoint/step/runge_kutta.h"
#include "adjoint/step/sampling.h"
#include "base/error.h"

tn_status tn_step_adjoint_prepare(tn_step_adjoint *adjoint, tn_sim *sim, tn_error *err) {
    adjoint->sim = sim;
    for (int stage = 0; stage < tn_stage_count(sim->model); stage++)
        TN_TRY(tn_stage_adjoint_prepare(&adjoint->stages[stage], tn_stage_of(sim, stage), &sim->arena, err));
    adjoint->last_bounce = NULL;
    if (TN_WIDTH == 1) TN_TRY(tn_bounce_adjoint_prepare(adjoint, err));
    if (tn_implicit_adjoint_prepare(&adjoint->implicit, &sim->implicit, &sim->step, &sim->arena) &&
        tn_coriolis_adjoint_prepare(&adjoint->coriolis, &sim->coriolis, &sim->arena))
        return TN_OK;
    return tn_out_of_memory(err);
}

/* q+ = q moved by h `velocity`. Adds to velocity_bar. */
static bool move_vjp(const tn_forces_bar *bar, tn_bar *velocity_bar, const tn_real *velocity) {
    const tn_model *model = bar->model_bar->model;
    tn_bar *move_bar = tn_arena_array(bar->arena, tn_bar, model->nv);
    if (bar->arena->failed) return false;
    tn_qpos_move_vjp(model, bar->qpos, move_bar, model->timestep, velocity);
    for (int i = 0; i < model->nv; i++) {
        *tn_field_bar(bar->model_bar, &model->timestep) += velocity[i] * move_bar[i];
        velocity_bar[i] += model->timestep * move_bar[i];
    }
    return true;
}

static bool first_order_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                            const tn_step_adjoint *adjoint) {
    tn_sim *sim = adjoint->sim;
    const tn_step_data *step = &sim->step;
    tn_bar *velocity_bar = tn_arena_array(&sim->arena, tn_bar, sim->model->nv);
    tn_forces_bar bar;
    if (!tn_forces_bar_open(&bar, &step->forces, model_bar, state_bar, ctrl_bar, &sim->arena)) return false;
    for (int i = 0; i < sim->model->nv; i++) {
        velocity_bar[i] = bar.qvel[i];
        bar.qvel[i] = (tn_bar){0};
    }
    const tn_real *moved_by = sim->implicit.factor || tn_is_discrete(sim->model)
                                  ? step->next_state + sim->model->nq
                                  : step->solution.velocity;
    tn_finish_tumbling_vjp(&bar, velocity_bar, velocity_bar, moved_by, tn_splat(1));
    if (!tn_coriolis_vjp(&bar, velocity_bar, NULL, &adjoint->coriolis) ||
        !move_vjp(&bar, velocity_bar, moved_by))
        return false;
    tn_advance_activations_vjp(model_bar, bar.act, bar.act_rates, bar.efforts, &step->forces,
                               step->forces.act_rates);
    if (tn_is_discrete(sim->model) && !tn_spin_free_bodies_vjp(&bar, velocity_bar, step)) return false;
    return tn_implicit_vjp(&bar, velocity_bar, &adjoint->implicit) &&
           tn_stage_vjp(&bar, velocity_bar, adjoint->stages);
}

bool tn_step_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                 const tn_step_adjoint *adjoint) {
    tn_arena *arena = &adjoint->sim->arena;
    const tn_arena_mark mark = arena->top;
    if (model_bar->model->ctrl_history_size > 0)
        tn_push_controls_vjp(model_bar->model, state_bar + model_bar->model->nv + model_bar->model->nv,
                             ctrl_bar);
    const bool samples = tn_sensor_history_size(model_bar->model) > 0;
    const tn_bar *samples_bar =
        TN_WIDTH == 1 && samples ? tn_shift_samples_vjp(model_bar, state_bar, adjoint->sim) : NULL;
    bool done =
        (tn_stage_count(model_bar->model) > 1    ? tn_runge_kutta_vjp
         : TN_WIDTH == 1 && adjoint->last_bounce ? tn_bounce_vjp
                                                 : first_order_vjp)(model_bar, state_bar, ctrl_bar, adjoint);
    if (TN_WIDTH == 1 && samples)
        done =
            done && samples_bar && tn_samples_vjp(model_bar, state_bar, ctrl_bar, samples_bar, adjoint->sim);
    tn_arena_release(arena, mark);
    return done;
}
