#include "adjoint/step/stage.h"

#include "adjoint/constraint/carried.h"
#include "adjoint/constraint/constraint.h"
#include "adjoint/constraint/contact.h"
#include "adjoint/constraint/tendon_spring.h"
#include "adjoint/dynamics/armature.h"
#include "adjoint/dynamics/damping.h"
#include "adjoint/dynamics/inverse.h"
#include "adjoint/step/row_weights.h"
#include "adjoint/step/swing.h"
#include "base/error.h"
#if TN_WIDTH == 1
#include "adjoint/step/noslip.h"
#endif

bool tn_momentum_adjoint_prepare(tn_stage_adjoint *adjoint, const tn_step_data *step, const tn_real *reached,
                                 tn_arena *arena) {
    const tn_model *model = step->model;
    tn_real *change = tn_arena_array(arena, tn_real, model->nv),
            *qacc = tn_arena_array(arena, tn_real, model->nv);
    *adjoint =
        (tn_stage_adjoint){.step = step, .change = change, .motion = {.qvel = step->qvel, .qacc = qacc}};
    if (arena->failed) return false;
    for (int i = 0; i < model->nv; i++) change[i] = reached[i] - step->qvel[i];
    tn_swing_velocities(&step->forces, model->timestep, change);
    for (int i = 0; i < model->nv; i++) qacc[i] = change[i] / model->timestep;
    if (step->forces.centres) adjoint->motion.qvel = NULL;
    return tn_accelerate(&adjoint->motion, adjoint->motion.qvel ? &step->forces.bias : NULL,
                         &step->kinematics, arena);
}

tn_status tn_stage_adjoint_prepare(tn_stage_adjoint *adjoint, const tn_step_data *step, tn_arena *arena,
                                   tn_error *err) {
    const tn_solution *solution = tn_soft_solution(step);
    if (!tn_momentum_adjoint_prepare(adjoint, step, solution->velocity, arena)) return tn_out_of_memory(err);
    return tn_solve_adjoint_prepare(&adjoint->solve, &step->problem, solution, arena, err);
}

void tn_velocity_change_vjp(const tn_forces_bar *bar, const tn_bar *x_bar, const tn_real *x) {
    const tn_model *model = bar->model_bar->model;
    tn_bar sum = {0};
    for (int i = 0; i < model->nv; i++) {
        sum += x[i] * x_bar[i];
        bar->qvel[i] -= x_bar[i];
    }
    *tn_field_bar(bar->model_bar, &model->timestep) += sum / model->timestep;
}

/* The part of -z' r that is not J' f:  -z' (M (w - v) + h (bias - applied)), and with damping in the solve
 * -z' h D (w - v). One pass of inverse dynamics at (w - v) / h covers both M and the bias, unless the bias
 * has a pass of its own to join. */
bool tn_momentum_vjp(const tn_forces_bar *bar, const tn_bar *z, const tn_stage_adjoint *adjoint) {
    const tn_step_data *step = adjoint->step;
    const tn_model *model = step->model;
    const tn_real h = model->timestep;
    tn_bar *forces_bar = tn_arena_zeros(bar->arena, tn_bar, 3 * model->nv), timestep_bar = {0};
    if (bar->arena->failed) return false;
    tn_bar *qacc_bar = forces_bar + model->nv, *change_bar = qacc_bar + model->nv;
    for (int i = 0; i < model->nv; i++) {
        forces_bar[i] = -h * z[i];
        bar->applied[i] -= forces_bar[i];
        if (!adjoint->motion.qvel) bar->bias[i] += forces_bar[i];
        timestep_bar += (step->forces.applied[i] - step->forces.bias.forces[i]) * z[i];
    }
    *tn_field_bar(bar->model_bar, &model->timestep) += timestep_bar;
    if (!tn_inverse_dynamics_vjp(&bar->kinematics, bar->qvel, qacc_bar, forces_bar, &adjoint->motion,
                                 bar->arena))
        return false;
    tn_add_armature_mass_vjp(bar->model_bar, bar->tendons,
                             &(tn_product_bar){forces_bar, adjoint->motion.qacc, qacc_bar}, step->tendons);
    for (int i = 0; i < model->nv; i++) bar->qvel[i] -= qacc_bar[i] / h;
    if (!tn_damps_in_solve(model)) return true;
    if (!tn_damping_vjp(bar, &(tn_product_bar){forces_bar, adjoint->change, change_bar})) return false;
    tn_velocity_change_vjp(bar, change_bar, adjoint->change);
    if (!tn_law_of(model)->conserving) return true;
    for (int i = 0; i < model->nv; i++) change_bar[i] += qacc_bar[i] / h;
    const tn_bar time_bar = tn_jointed_swing_vjp(bar, change_bar, h);
    *tn_field_bar(bar->model_bar, &model->timestep) += time_bar;
    return true;
}

static bool solution_vjp(const tn_forces_bar *bar, tn_problem_bar *problem_bar, tn_bar *velocity_bar,
                         const tn_stage_adjoint *adjoint) {
#if TN_WIDTH == 1
    if (adjoint->step->noslip) return tn_noslip_vjp(bar, problem_bar, velocity_bar, adjoint);
#endif
    return tn_solve_vjp(problem_bar, velocity_bar, &adjoint->solve, bar->arena);
}

bool tn_stage_vjp(const tn_forces_bar *bar, tn_bar *velocity_bar, const tn_stage_adjoint *adjoint) {
    const tn_step_data *step = adjoint->step;
    tn_problem_bar problem_bar;
    if (!solution_vjp(bar, &problem_bar, velocity_bar, adjoint)) return false;
    if (tn_mocap_may_move(step->model)) {
        tn_carry_contacts_vjp(&bar->kinematics, &problem_bar, &step->contacts);
        tn_carry_linkages_vjp(&bar->kinematics, &problem_bar, &step->constraints);
    }
    if (tn_weighs_rows(step->model) && !tn_weigh_rows_vjp(bar, &problem_bar, step)) return false;
    tn_swing_linkages_vjp(bar, &problem_bar, step);
    tn_add_contacts_vjp(&bar->kinematics, bar->qvel, &problem_bar, &step->contacts, step->qvel);
    tn_add_constraints_vjp(&bar->kinematics, bar->tendons, bar->qpos, bar->qvel, &problem_bar,
                           &step->constraints);
    tn_add_tendon_springs_vjp(bar, velocity_bar, step->solution.velocity);
    /* The dampers' rows are linear, so they count as the impulse -h D w. */
    const tn_real *h = &step->model->timestep;
    const tn_bar scale_bar =
        tn_row_damping_vjp(bar, &(tn_product_bar){velocity_bar, step->solution.velocity, NULL}, -*h);
    *tn_field_bar(bar->model_bar, h) -= scale_bar;
    return tn_momentum_vjp(bar, velocity_bar, adjoint) && tn_forces_vjp(bar);
}
