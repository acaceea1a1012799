#include "step/length_range.h"

#include <stdlib.h>

#include "base/error.h"
#include "dynamics/mass.h"
#include "dynamics/transmission.h"
#include "step/stage.h"

static const double SHORTEST_DECAY = 0.01, LEAST_RESPONSE = 1e-15;

typedef struct {
    const tn_length_search *search;
    tn_model *model; /* A copy, in which the actuator's constant bias is the only force. */
    int actuator;
    double *state;
} pull;

static void isolate(const pull *p) {
    tn_model *model = p->model;
    model->law = TN_LAW_MUJOCO;
    if (model->integrator == TN_RK4) model->integrator = TN_EULER;
    if (p->search->timestep > 0) model->timestep = p->search->timestep;
    model->disabled = (tn_disabled){
        .contact = true, .friction_loss = true, .spring = true, .damper = true, .gravity = true};
    for (int j = 0; j < model->joint_count; j++) model->joints[j].actuator_force_limited = false;
    for (int t = 0; t < model->tendon_count; t++) model->tendons[t].actuator_force_limited = false;
    for (int a = 0; a < model->actuator_count; a++) model->actuators[a].disabled = a != p->actuator;
    tn_actuator *actuator = &model->actuators[p->actuator];
    actuator->gain_type = TN_GAIN_FIXED;
    actuator->bias_type = TN_BIAS_AFFINE;
    actuator->gain[0] = actuator->bias[1] = actuator->bias[2] = 0;
    actuator->force_limited = false;
}

static double norm_of(const double *x, int count) {
    double square = 0;
    for (int i = 0; i < count; i++) square += x[i] * x[i];
    return sqrt(square);
}

/* Set the force for the present pose, and measure the length there. */
static tn_status aim(const pull *p, tn_sim *sim, double sign, double *length, tn_error *err) {
    const tn_model *model = p->model;
    TN_TRY(tn_step_begin(sim, p->state, NULL, err));
    const tn_tendon_path *paths =
        tn_transmissions_compute(&sim->step.kinematics, sim->step.tendons, &sim->arena);
    double *response = tn_arena_zeros(&sim->arena, double, model->nv);
    if (sim->arena.failed) return tn_out_of_memory(err);
    const tn_tendon_path *path = &paths[p->actuator];
    const tn_tree all = tn_whole_model(model);
    tn_tendon_apply(path, 1, response);
    tn_mass_solve(model, &all, sim->step.problem.factor, response);
    double force = p->search->acceleration / tn_max(norm_of(response, model->nv), LEAST_RESPONSE);
    if (p->search->most_force > 0)
        force = tn_min(p->search->most_force / norm_of(path->moments, path->dof_count), force);
    model->actuators[p->actuator].bias[0] = sign * force;
    *length = path->length;
    return TN_OK;
}

/* seen[2]: the least and the greatest length while it is watched. */
static tn_status settle(const pull *p, tn_sim *sim, double sign, double seen[2], tn_error *err) {
    const tn_model *model = p->model;
    const double decay = exp(-model->timestep / tn_max(p->search->decay_time, SHORTEST_DECAY));
    TN_TRY(tn_model_start(model, NULL, p->state, NULL, err));
    seen[0] = INFINITY;
    seen[1] = -INFINITY;
    /* The time is summed as in MuJoCo, so that the same steps are watched. */
    double time = 0;
    while (time < p->search->duration) {
        double length;
        for (int i = 0; i < model->nv; i++) p->state[model->nq + i] *= decay;
        TN_TRY(aim(p, sim, sign, &length, err));
        const tn_status status = tn_step(sim, p->state, NULL, NULL, err);
        if (status != TN_OK && status != TN_NOT_CONVERGED) return status;
        time += model->timestep;
        if (time <= p->search->duration - p->search->watch) continue;
        seen[0] = tn_min(length, seen[0]);
        seen[1] = tn_max(length, seen[1]);
    }
    return TN_OK;
}

static tn_status pull_both_ways(const pull *p, double range[2], tn_error *err) {
    double seen[2][2];
    isolate(p);
    for (int side = 0; side < 2; side++) {
        tn_sim *sim = NULL;
        TN_TRY(tn_sim_create(p->model, NULL, &sim, err));
        const tn_status status = settle(p, sim, side ? 1 : -1, seen[side], err);
        tn_sim_free(sim);
        TN_TRY(status);
        range[side] = seen[side][side];
    }
    if (!(range[0] < range[1])) return tn_fail(err, TN_BAD_INPUT, "pulling does not change its length");
    for (int side = 0; side < 2; side++)
        if (seen[side][1] - seen[side][0] > p->search->tolerance * (range[1] - range[0]))
            return tn_fail(err, TN_BAD_INPUT,
                           "its length does not settle, perhaps because a joint has no range");
    return TN_OK;
}

tn_status tn_length_range_find(const tn_model *model, int actuator, const tn_length_search *search,
                               double range[2], tn_error *err) {
    pull p = {.search = search, .actuator = actuator};
    TN_TRY(tn_model_copy(model, &p.model, err));
    p.state = calloc((size_t)tn_state_size(model) + 1, sizeof *p.state);
    const tn_status status = p.state ? pull_both_ways(&p, range, err) : tn_out_of_memory(err);
    free(p.state);
    tn_model_free(p.model);
    return status;
}
