#include "step/runge_kutta.h"

#include <string.h>

#include "dynamics/actuation.h"
#include "math/sincos.h"
#include "model/state.h"

/* The series is exact to rounding below 0.1 rad, where the closed form cancels. */
tn_turn_coefficient tn_turn_coefficient_of(tn_real squared_angle) {
    const tn_real s = squared_angle;
    const tn_turn_coefficient series = {
        1.0 / 12 + s * (1.0 / 720 + s * (1.0 / 30240 + s * (1.0 / 1209600 + s / 47900160))),
        1.0 / 720 + s * (1.0 / 15120 + s * (1.0 / 403200 + s / 11975040))};
    if (!tn_any(s > 0.01)) return series;
    const tn_real half = tn_sqrt(s) / 2;
    const tn_sincos turn = tn_sincos_of(half);
    const tn_real g = half * turn.cos / turn.sin, value = (1 - g) / s;
    return (tn_turn_coefficient){tn_select(s > 0.01, value, series.value),
                                 tn_select(s > 0.01, (0.125 - value * (1 + g / 2)) / s, series.slope)};
}

static void set_turn_rates(tn_sim *sim, int stage, tn_real *rates) {
    const tn_model *model = sim->model;
    for (const tn_joint *joint = model->joints; joint < model->joints + model->joint_count; joint++) {
        if (!tn_joint_has_quaternion(joint->type)) continue;
        const int first = joint->first_dof + tn_joint_scalar_count(joint->type);
        const tn_vec3 turn = tn_stage_turn(sim, stage, first), spin = tn_vec3_load(rates + first),
                      once = tn_cross(turn, spin);
        tn_vec3_store(rates + first,
                      tn_add_scaled(tn_add_scaled(spin, tn_splat(0.5), once),
                                    tn_turn_coefficient_of(tn_dot(turn, turn)).value, tn_cross(turn, once)));
    }
}

static bool set_derivative(tn_sim *sim, int index) {
    tn_step_data *stage = tn_stage_of(sim, index);
    tn_arena *arena = &sim->arena;
    const tn_model *model = stage->model;
    stage->derivative = tn_arena_array(arena, tn_real, tn_tangent_size(model));
    if (arena->failed) return false;
    for (int i = 0; i < model->nv; i++) {
        stage->derivative[i] = stage->qvel[i];
        stage->derivative[model->nv + i] = (stage->solution.velocity[i] - stage->qvel[i]) / model->timestep;
    }
    for (int i = 0; i < model->na; i++) stage->derivative[2 * model->nv + i] = stage->forces.act_rates[i];
    if (index > 0) set_turn_rates(sim, index, stage->derivative);
    return true;
}

static void move_from_start(const tn_sim *sim, tn_real time, const tn_real *derivative, tn_real *state) {
    const tn_model *model = sim->model;
    memcpy(state, sim->step.qpos, (size_t)tn_state_size(model) * sizeof *state);
    tn_qpos_move(model, state, time, derivative);
    for (int i = 0; i < model->nv + model->na; i++) state[model->nq + i] += time * derivative[model->nv + i];
}

const tn_real *tn_stage_state(tn_sim *sim, int stage) {
    tn_step_data *before = tn_stage_of(sim, stage - 1);
    tn_real *state = tn_arena_array(&sim->arena, tn_real, tn_state_size(sim->model));
    if (!set_derivative(sim, stage - 1)) return NULL;
    move_from_start(sim, tn_stage_time(stage) * sim->model->timestep, before->derivative, state);
    return state;
}

bool tn_mean_derivative(tn_sim *sim) {
    const int size = tn_tangent_size(sim->model);
    sim->mean_derivative = tn_arena_zeros(&sim->arena, tn_real, size);
    if (!set_derivative(sim, TN_MAX_STAGES - 1)) return false;
    for (int stage = 0; stage < TN_MAX_STAGES; stage++) {
        const tn_real *derivative = tn_stage_of(sim, stage)->derivative;
        for (int i = 0; i < size; i++) sim->mean_derivative[i] += tn_stage_weight(stage) * derivative[i];
    }
    return true;
}

/* As in MuJoCo, activations take their usual step at the mean rate. */
void tn_runge_kutta_advance(tn_sim *sim) {
    const tn_model *model = sim->model;
    tn_real *next = sim->step.next_state;
    move_from_start(sim, model->timestep, sim->mean_derivative, next);
    tn_advance_activations(&sim->step.forces, sim->mean_derivative + model->nv + model->nv,
                           next + model->nq + model->nv);
}
