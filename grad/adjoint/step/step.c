#include "adjoint/step/step.h"

#include "adjoint/constraint/contact.h"
#include "adjoint/dynamics/forces.h"
#include "adjoint/dynamics/mass.h"
#include "adjoint/model/state.h"
#include "base/error.h"

tn_status tn_step_adjoint_prepare(tn_step_adjoint *adjoint, tn_sim *sim, tn_error *err) {
    const tn_model *model = sim->model;
    const tn_step_data *step = &sim->step;
    tn_arena *arena = &sim->arena;
    double *qacc = tn_arena_array(arena, double, model->nv),
           *damped = tn_arena_array(arena, double, model->nv);
    *adjoint = (tn_step_adjoint){
        .sim = sim, .motion = {.qvel = step->qvel, .qacc = qacc}, .damping_motion = {.qacc = damped}};
    adjoint->applied = tn_arena_array(arena, double, model->nv);
    if (arena->failed) return tn_out_of_memory(err);
    for (int i = 0; i < model->nv; i++) {
        qacc[i] = (step->solution.velocity[i] - step->qvel[i]) / model->timestep;
        damped[i] = step->solution.velocity[i] - step->next_state[model->nq + i];
    }
    tn_applied_forces(model, step->qvel, step->ctrl, adjoint->applied);
    if (!tn_inverse_dynamics(&adjoint->motion, &step->kinematics, arena) ||
        (step->damped_factor && !tn_inverse_dynamics(&adjoint->damping_motion, &step->kinematics, arena)))
        return tn_out_of_memory(err);
    return tn_solve_adjoint_prepare(&adjoint->solve, &step->problem, &step->solution, arena, err);
}

/* One reverse pass. */
typedef struct {
    const tn_step_adjoint *adjoint;
    const tn_step_data *step;
    tn_arena *arena;
    tn_kinematics_bar bar;
    tn_bar *timestep_bar, *qvel_bar, *ctrl_bar;
    tn_bar *velocity_bar; /* Of v+, then of w, and then z. */
} reverse_pass;

static const double *damping_of(const tn_model *model, int dof) {
    return &model->joints[model->dofs[dof].joint].damping;
}

/* q+ = q moved by h v+ */
static void advance_vjp(const reverse_pass *pass, tn_bar *qpos_bar) {
    const tn_model *model = pass->step->model;
    const double *next_qvel = pass->step->next_state + model->nq;
    tn_qpos_move_vjp(model, qpos_bar, pass->velocity_bar, model->timestep, next_qvel);
    for (int i = 0; i < model->nv; i++) {
        *pass->timestep_bar += next_qvel[i] * pass->velocity_bar[i];
        pass->velocity_bar[i] = model->timestep * pass->velocity_bar[i] + pass->qvel_bar[i];
        pass->qvel_bar[i] = (tn_bar){0};
    }
}

/* v+ solves hD (v - v+) + M (w - v+) = 0. With s = (M + hD)^-1 v+_bar, differentiate s times that.
 * Without damping v+ = w, but its derivative with respect to D remains. */
static bool damping_vjp(const reverse_pass *pass) {
    const tn_step_data *step = pass->step;
    const tn_model *model = step->model;
    tn_bar *s = tn_arena_array(pass->arena, tn_bar, model->nv);
    double *scratch = tn_arena_array(pass->arena, double, model->nv);
    if (pass->arena->failed) return false;
    for (int i = 0; i < model->nv; i++) s[i] = pass->velocity_bar[i];
    const tn_tree all = tn_whole_model(model);
    tn_mass_solve_lanes(model, &all, step->damped_factor ? step->damped_factor : step->problem.factor, s,
                        scratch);
    for (int i = 0; i < model->nv; i++) {
        const double *damping = damping_of(model, i);
        const tn_bar product_bar = (step->qvel[i] - step->next_state[model->nq + i]) * s[i];
        *tn_field_bar(pass->bar.model_bar, damping) += model->timestep * product_bar;
        *pass->timestep_bar += *damping * product_bar;
        pass->qvel_bar[i] += model->timestep * *damping * s[i];
        pass->velocity_bar[i] -= model->timestep * *damping * s[i];
    }
    return !step->damped_factor ||
           tn_inverse_dynamics_vjp(&pass->bar, NULL, NULL, s, &pass->adjoint->damping_motion, pass->arena);
}

/* The part of -z' r that is not J' f:  -h z' (inverse dynamics at a - applied),  a = (w - v) / h.
 * The coulomb law adds hD a inside the brackets. */
static bool momentum_vjp(const reverse_pass *pass) {
    const tn_step_data *step = pass->step;
    const tn_model *model = step->model;
    const tn_motion *motion = &pass->adjoint->motion;
    const double h = model->timestep;
    const tn_bar *z = pass->velocity_bar;
    tn_bar *forces_bar = tn_arena_array(pass->arena, tn_bar, model->nv),
           *qacc_bar = tn_arena_zeros(pass->arena, tn_bar, model->nv);
    if (pass->arena->failed) return false;
    for (int i = 0; i < model->nv; i++) forces_bar[i] = h * z[i];
    tn_applied_forces_vjp(pass->bar.model_bar, pass->qvel_bar, pass->ctrl_bar, forces_bar, step->qvel,
                          step->ctrl);
    for (int i = 0; i < model->nv; i++) {
        forces_bar[i] = -forces_bar[i];
        *pass->timestep_bar -= (motion->forces[i] - pass->adjoint->applied[i]) * z[i];
        if (model->law != TN_LAW_COULOMB) continue;
        const double *damping = damping_of(model, i);
        *tn_field_bar(pass->bar.model_bar, damping) += h * motion->qacc[i] * forces_bar[i];
        *pass->timestep_bar += 2 * *damping * motion->qacc[i] * forces_bar[i];
        qacc_bar[i] = h * *damping * forces_bar[i];
    }
    if (!tn_inverse_dynamics_vjp(&pass->bar, pass->qvel_bar, qacc_bar, forces_bar, motion, pass->arena))
        return false;
    for (int i = 0; i < model->nv; i++) {
        const tn_bar change_bar = qacc_bar[i] / h;
        pass->qvel_bar[i] -= change_bar;
        *pass->timestep_bar -= motion->qacc[i] * change_bar;
    }
    return true;
}

bool tn_step_vjp(const tn_model_bar *model_bar, tn_bar *state_bar, tn_bar *ctrl_bar,
                 const tn_step_adjoint *adjoint) {
    const tn_model *model = model_bar->model;
    const tn_step_data *step = &adjoint->sim->step;
    tn_arena *arena = &adjoint->sim->arena;
    const tn_arena_mark mark = arena->top;
    reverse_pass pass = {.adjoint = adjoint,
                         .step = step,
                         .arena = arena,
                         .timestep_bar = tn_field_bar(model_bar, &model->timestep),
                         .qvel_bar = state_bar + model->nv,
                         .velocity_bar = tn_arena_array(arena, tn_bar, model->nv)};
    pass.ctrl_bar = ctrl_bar;
    if (!tn_kinematics_bar_open(&pass.bar, &step->kinematics, model_bar, arena)) return false;

    advance_vjp(&pass, state_bar);
    if (model->law == TN_LAW_MUJOCO && !damping_vjp(&pass)) return false;
    tn_problem_bar problem_bar;
    if (!tn_solve_vjp(&problem_bar, pass.velocity_bar, &adjoint->solve, arena)) return false;
    tn_add_contacts_vjp(&pass.bar, pass.qvel_bar, &problem_bar, &step->contacts, step->qvel);
    if (!momentum_vjp(&pass)) return false;
    tn_kinematics_vjp(&pass.bar, state_bar);
    tn_arena_release(arena, mark);
    return true;
}
