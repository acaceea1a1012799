#include "adjoint/step/runge_kutta.h"

#include <string.h>

#include "adjoint/dynamics/actuation.h"
#include "adjoint/model/state.h"

/* A move of the first `count` entries of a tangent by share * h * derivative. Takes state_bar from after it
 * to before, and writes those entries of derivative_bar. turns_bar[nv], unless NULL, is what else the move
 * owes. */
static void move_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *derivative_bar, double share,
                     const tn_real *derivative, int count, const tn_bar *turns_bar) {
    const tn_model *model = model_bar->model;
    const tn_real time = share * model->timestep;
    tn_qpos_move_vjp(model, state_bar, derivative_bar, time, derivative);
    for (int i = 0; turns_bar && i < model->nv; i++) derivative_bar[i] += turns_bar[i];
    for (int i = model->nv; i < count; i++) derivative_bar[i] = state_bar[i];
    for (int i = 0; i < count; i++) {
        *tn_field_bar(model_bar, &model->timestep) += share * derivative[i] * derivative_bar[i];
        derivative_bar[i] *= time;
    }
}

/* rate = w + u x w / 2 + c u x (u x w). Takes rates_bar to w in place, and writes turns_bar for each u. */
static void turn_rates_vjp(tn_bar *rates_bar, tn_bar *turns_bar, tn_sim *sim, int stage) {
    const tn_model *model = sim->model;
    for (int i = 0; i < model->nv; i++) turns_bar[i] = (tn_bar){0};
    for (const tn_joint *joint = model->joints; joint < model->joints + model->joint_count; joint++) {
        if (!tn_joint_has_quaternion(joint->type)) continue;
        const int first = joint->first_dof + tn_joint_scalar_count(joint->type);
        const tn_vec3 turn = tn_stage_turn(sim, stage, first),
                      spin = tn_vec3_load(tn_stage_of(sim, stage)->qvel + first), once = tn_cross(turn, spin);
        const tn_turn_coefficient c = tn_turn_coefficient_of(tn_dot(turn, turn));
        const tn_vec3_bar rate_bar = tn_bar_load(rates_bar + first);
        tn_vec3_bar turn_bar = tn_bar_along(2 * c.slope * tn_bar_dot(tn_cross(turn, once), rate_bar), turn),
                    once_bar = tn_bar_scale(tn_splat(0.5), rate_bar), spin_bar = {0};
        tn_cross_vjp(&turn_bar, &once_bar, tn_bar_scale(c.value, rate_bar), turn, once);
        tn_cross_vjp(&turn_bar, &spin_bar, once_bar, turn, spin);
        tn_bar_accumulate_array(rates_bar + first, spin_bar);
        tn_bar_accumulate_array(turns_bar + first, turn_bar);
    }
}

/* derivative = (v, (w - v) / h, act rates). Uses derivative_bar up. */
static bool derivative_vjp(const tn_forces_bar *bar, tn_bar *derivative_bar, const tn_stage_adjoint *stage) {
    const tn_model *model = bar->model_bar->model;
    tn_bar *velocity_bar = derivative_bar + model->nv;
    for (int i = 0; i < model->nv; i++) {
        velocity_bar[i] /= model->timestep;
        bar->qvel[i] += derivative_bar[i] - velocity_bar[i];
        *tn_field_bar(bar->model_bar, &model->timestep) -=
            stage->step->derivative[model->nv + i] * velocity_bar[i];
    }
    for (int i = 0; i < model->na; i++) bar->act_rates[i] = derivative_bar[2 * model->nv + i];
    return tn_stage_vjp(bar, velocity_bar, stage);
}

bool tn_runge_kutta_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                        const tn_step_adjoint *adjoint) {
    tn_sim *sim = adjoint->sim;
    const int size = tn_tangent_size(sim->model), first_act = 2 * sim->model->nv;
    tn_bar *mean_bar = tn_arena_zeros(&sim->arena, tn_bar, 3 * size + sim->model->nv);
    tn_effort_bar *efforts_bar = tn_arena_zeros(&sim->arena, tn_effort_bar, sim->model->actuator_count);
    if (sim->arena.failed) return false;
    tn_bar *derivative_bar = mean_bar + size, *stage_bar = derivative_bar + size,
           *turns_bar = stage_bar + size;
    move_vjp(model_bar, state_bar, mean_bar, 1, sim->mean_derivative, first_act, NULL);
    tn_advance_activations_vjp(model_bar, state_bar + first_act, mean_bar + first_act, efforts_bar,
                               &sim->step.forces, sim->mean_derivative + first_act);
    for (int stage = TN_MAX_STAGES - 1; stage >= 0; stage--) {
        const tn_arena_mark mark = sim->arena.top;
        memset(stage_bar, 0, (size_t)size * sizeof *stage_bar);
        for (int i = 0; i < size; i++) derivative_bar[i] += tn_stage_weight(stage) * mean_bar[i];
        if (stage > 0) turn_rates_vjp(derivative_bar, turns_bar, sim, stage);
        tn_forces_bar bar;
        if (!tn_forces_bar_open(&bar, &tn_stage_of(sim, stage)->forces, model_bar, stage_bar, ctrl_bar,
                                &sim->arena))
            return false;
        if (stage == 0) bar.efforts = efforts_bar;
        if (!derivative_vjp(&bar, derivative_bar, &adjoint->stages[stage])) return false;
        if (stage > 0)
            move_vjp(model_bar, stage_bar, derivative_bar, tn_stage_time(stage),
                     tn_stage_of(sim, stage - 1)->derivative, size, turns_bar);
        for (int i = 0; i < size; i++) state_bar[i] += stage_bar[i];
        tn_arena_release(&sim->arena, mark);
    }
    return true;
}
