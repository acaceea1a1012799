#include "adjoint/step/coriolis.h"

#include "adjoint/dynamics/armature.h"
#include "adjoint/dynamics/damping.h"
#include "adjoint/dynamics/inverse.h"
#include "adjoint/step/potential.h"
#include "adjoint/step/swing.h"

bool tn_coriolis_adjoint_prepare(tn_coriolis_adjoint *adjoint, const tn_coriolis *coriolis, tn_arena *arena) {
    adjoint->coriolis = coriolis;
    if (!coriolis->balances) return true;
    const tn_model *model = coriolis->moved->model;
    tn_real *change = tn_arena_array(arena, tn_real, model->nv),
            *qacc = tn_arena_array(arena, tn_real, model->nv);
    if (arena->failed) return false;
    for (int i = 0; i < model->nv; i++) {
        change[i] = coriolis->corrected[i] - coriolis->solved[i];
        qacc[i] = change[i] / model->timestep;
    }
    adjoint->change = change;
    adjoint->motion = (tn_motion){.qvel = coriolis->middle.qvel, .qacc = qacc};
    return tn_accelerate(&adjoint->motion, &coriolis->middle, coriolis->forces->kinematics, arena);
}

/* v+ = scale u, but a free joint's translation is that of w plus mobility * the missing momentum. */
static void correct_vjp(const tn_coriolis_bar *pass, tn_balance_bar *own, int index) {
    const tn_coriolis *coriolis = pass->coriolis;
    const tn_model *model = coriolis->moved->model;
    const tn_tree *tree = &model->trees[index];
    const tn_balance *balance = &coriolis->balances[index];
    const int translations = tn_translation_count(model, tree);
    for (int i = tree->first_dof + translations; i < tree->first_dof + tree->dof_count; i++) {
        own->scale += coriolis->corrected[i] * pass->solved[i];
        pass->corrected[i] = balance->scale * pass->solved[i];
        pass->solved[i] = (tn_bar){0};
    }
    if (!translations) return;
    const tn_vec3_bar translation_bar = tn_bar_load(pass->solved + tree->first_dof),
                      missing_bar = tn_bar_scale(coriolis->forces->centres[index].mobility, translation_bar);
    pass->bar->centres[index].mobility += tn_bar_dot(tn_missing_momentum(coriolis, index), translation_bar);
    own->scale -= tn_bar_dot(coriolis->kinetics[TN_MOVED].trees[index].momentum, missing_bar);
    pass->sums[TN_SOLVED][index].momentum = missing_bar;
    pass->sums[TN_MOVED][index].momentum = tn_bar_scale(-balance->scale, missing_bar);
}

/* target = K (1 + x) + cushion, and for x < 0 the cushion is -K x^3 / (1 - x + x^2). */
static void scale_vjp(tn_balance_bar *own, const tn_balance *balance, tn_real h) {
    const tn_real x = balance->growth, old = balance->energies[TN_OLD], divisor = 1 - x + x * x;
    const tn_real cushion_derivative =
        tn_select(x < 0, -x * x * (3 - 2 * x + x * x) / (divisor * divisor), 0);
    const tn_bar target_bar = balance->kinetic_scale / (2 * balance->target) * own->scale;
    own->energies[TN_MOVED] = -balance->kinetic_scale * balance->kinetic_scale * target_bar;
    const tn_bar cushion_bar = target_bar + own->energies[TN_MOVED];
    own->energies[TN_OLD] = (balance->cushion / old - (1 + x) * cushion_derivative) * cushion_bar;
    own->energies[TN_SOLVED] = target_bar + cushion_derivative * cushion_bar;
    own->power = h * own->energies[TN_SOLVED];
    own->time += balance->power * own->energies[TN_SOLVED];
}

/* power = bias . m + (gravity + swing) . momentum */
static void power_vjp(const tn_coriolis_bar *pass, tn_balance_bar *own, int index) {
    const tn_coriolis *coriolis = pass->coriolis;
    const tn_model *model = coriolis->moved->model;
    const tn_tree *tree = &model->trees[index];
    for (int i = tree->first_dof + tn_translation_count(model, tree); i < tree->first_dof + tree->dof_count;
         i++) {
        pass->bar->bias[i] += coriolis->middle.qvel[i] * own->power;
        pass->middle[i] = coriolis->forces->bias.forces[i] * own->power;
    }
    const tn_vec3_bar momentum_bar =
        tn_bar_along(own->power / 2, tn_add(tn_gravity_of(model), coriolis->forces->centres[index].swing));
    tn_bar_accumulate(&pass->sums[TN_OLD][index].momentum, momentum_bar);
    tn_bar_accumulate(&pass->sums[TN_SOLVED][index].momentum, momentum_bar);
    const tn_vec3_bar gravity_bar = tn_bar_along(own->power, tn_middle_momentum(coriolis, index));
    tn_bar_accumulate(&pass->bar->centres[index].swing, gravity_bar);
    if (!model->disabled.gravity) tn_field_accumulate(pass->bar->model_bar, &model->gravity, gravity_bar);
}

static void balance_vjp(const tn_coriolis_bar *pass, int index) {
    const tn_model_bar *model_bar = pass->bar->model_bar;
    const tn_model *model = model_bar->model;
    const tn_balance *balance = &pass->coriolis->balances[index];
    tn_balance_bar own = {0};
    correct_vjp(pass, &own, index);
    const tn_bar moved_bar = tn_leak_vjp(pass, &own, index);
    scale_vjp(&own, balance, tn_coriolis_time(pass->coriolis));
    own.energies[TN_MOVED] += moved_bar;
    power_vjp(pass, &own, index);
    for (int k = 0; k < TN_BALANCED_VELOCITIES; k++) {
        const tn_vec3 momentum = pass->coriolis->kinetics[k].trees[index].momentum;
        pass->sums[k][index].energy = own.energies[k];
        tn_bar_deduct(
            &pass->sums[k][index].momentum,
            tn_bar_along(pass->coriolis->forces->centres[index].mobility * own.energies[k], momentum));
        pass->bar->centres[index].mobility -= tn_dot(momentum, momentum) / 2 * own.energies[k];
        pass->bar->centres[index].mass += TN_BALANCE_SPEED * TN_BALANCE_SPEED * own.energies[k];
    }
    *tn_field_bar(model_bar, &model->timestep) += pass->coriolis->part * own.time;
    if (pass->part) *pass->part += model->timestep * own.time;
}

/* The translation of free joints was left out, and gets nothing. */
static bool measure_vjp(const tn_coriolis_bar *pass, const tn_kinematics_bar *kinematics_bar,
                        tn_bar *qvel_bar, int which) {
    const tn_model *model = pass->coriolis->moved->model;
    tn_arena *arena = pass->bar->arena;
    tn_bar *relative_bar = tn_arena_zeros(arena, tn_bar, model->nv);
    if (arena->failed || !tn_kinetic_vjp(kinematics_bar, relative_bar, pass->sums[which],
                                         &pass->coriolis->kinetics[which], arena))
        return false;
    for (const tn_tree *tree = model->trees; tree < model->trees + model->tree_count; tree++)
        for (int i = tree->first_dof + tn_translation_count(model, tree);
             i < tree->first_dof + tree->dof_count; i++)
            qvel_bar[i] += relative_bar[i];
    return true;
}

/* u solves (M + hD) (u - w) + h (bias(m) - bias(v)) = 0. With (M + hD) z = u_bar, differentiate -z times
 * that. */
static bool middle_vjp(const tn_coriolis_bar *pass, const tn_coriolis_adjoint *adjoint) {
    const tn_coriolis *coriolis = pass->coriolis;
    const tn_forces_bar *bar = pass->bar;
    const tn_model *model = coriolis->moved->model;
    tn_bar *forces_bar = pass->corrected, *change_bar = tn_arena_zeros(bar->arena, tn_bar, model->nv);
    if (bar->arena->failed) return false;
    for (int i = 0; i < model->nv; i++) pass->solved[i] += pass->corrected[i];
    const tn_tree all = tn_whole_model(model);
    tn_mass_solve_bar(model, &all, coriolis->factor, forces_bar);
    tn_bar timestep_bar = {0};
    for (int i = 0; i < model->nv; i++) {
        timestep_bar += (coriolis->forces->bias.forces[i] - coriolis->middle.forces[i]) * forces_bar[i];
        forces_bar[i] *= -model->timestep;
        bar->bias[i] -= forces_bar[i];
    }
    if (!tn_inverse_dynamics_vjp(&bar->kinematics, pass->middle, NULL, forces_bar, &adjoint->motion,
                                 bar->arena) ||
        !tn_damping_vjp(bar, &(tn_product_bar){forces_bar, adjoint->change, change_bar}))
        return false;
    tn_add_armature_mass_vjp(bar->model_bar, bar->tendons,
                             &(tn_product_bar){forces_bar, adjoint->motion.qacc, NULL}, bar->forces->tendons);
    for (int i = 0; i < model->nv; i++) {
        timestep_bar += adjoint->motion.qacc[i] * change_bar[i];
        bar->qvel[i] += pass->middle[i] / 2;
        pass->solved[i] += pass->middle[i] / 2;
    }
    *tn_field_bar(bar->model_bar, &model->timestep) += timestep_bar;
    return true;
}

static bool velocity_vjp(const tn_forces_bar *bar, tn_bar *velocity_bar, tn_bar *part_bar,
                         const tn_coriolis_adjoint *adjoint) {
    const tn_coriolis *coriolis = adjoint->coriolis;
    const tn_model *model = bar->model_bar->model;
    tn_coriolis_bar pass = {.coriolis = coriolis, .bar = bar};
    pass.solved = velocity_bar;
    pass.part = part_bar;
    pass.middle = tn_arena_zeros(bar->arena, tn_bar, model->nv);
    pass.corrected = tn_arena_zeros(bar->arena, tn_bar, model->nv);
    for (int k = 0; k < TN_BALANCED_VELOCITIES; k++)
        pass.sums[k] = tn_arena_zeros(bar->arena, tn_kinetic_sum_bar, model->tree_count);
    pass.springs = tn_arena_zeros(bar->arena, tn_bar, model->nv);
    if (!tn_kinematics_bar_open(&pass.moved, coriolis->moved, bar->model_bar, bar->arena)) return false;
    pass.moved.ctrl = bar->kinematics.ctrl;
    pass.moved.elapsed = bar->kinematics.elapsed;
    for (int t = 0; t < model->tree_count; t++)
        if (tn_is_corrected(coriolis, t)) balance_vjp(&pass, t);
    if (!tn_moved_springs_vjp(&pass) || !measure_vjp(&pass, &pass.moved, pass.corrected, TN_MOVED) ||
        !measure_vjp(&pass, &bar->kinematics, pass.solved, TN_SOLVED) ||
        !measure_vjp(&pass, &bar->kinematics, bar->qvel, TN_OLD))
        return false;
    tn_kinematics_vjp(&pass.moved, bar->qpos);
    return middle_vjp(&pass, adjoint);
}

bool tn_coriolis_vjp(const tn_forces_bar *bar, tn_bar *velocity_bar, tn_bar *part_bar,
                     const tn_coriolis_adjoint *adjoint) {
    const tn_coriolis *coriolis = adjoint->coriolis;
    const tn_model *model = bar->model_bar->model;
    if (!coriolis->balances) return true;
    if (!tn_bars_are_zero(velocity_bar, model->nv) && !velocity_vjp(bar, velocity_bar, part_bar, adjoint))
        return false;
    const tn_real time = tn_coriolis_time(coriolis);
    const tn_bar time_bar = time * tn_jointed_swing_vjp(bar, bar->qpos, time * time / 2);
    *tn_field_bar(bar->model_bar, &model->timestep) += coriolis->part * time_bar;
    if (part_bar) *part_bar += model->timestep * time_bar;
    return true;
}
