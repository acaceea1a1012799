#include "adjoint/step/sensor_energy.h"

#include "adjoint/dynamics/armature.h"
#include "adjoint/dynamics/slopes.h"

/* Returns x_bar. */
static tn_bar potential_vjp(const tn_model_bar *model_bar, tn_bar energy_bar, const double *stiffness,
                            const double poly[2], double x) {
    *tn_field_bar(model_bar, stiffness) += x * x / 2 * energy_bar;
    *tn_field_bar(model_bar, &poly[0]) += x * x * x / 3 * energy_bar;
    *tn_field_bar(model_bar, &poly[1]) += x * x * x * x / 4 * energy_bar;
    return (*stiffness + tn_secant_excess(poly, x)) * x * energy_bar;
}

static void joint_energy_vjp(const tn_sensing_bar *bar, tn_bar energy_bar, const tn_joint *joint) {
    double stretch[6] = {0};
    tn_bar stretch_bar[6] = {0};
    tn_joint_stretch(bar->at->model, joint, bar->at->state, stretch);
    for (int k = 0; k < tn_joint_dof_count(joint->type); k += 3) {
        const tn_bar size_bar = potential_vjp(bar->model_bar, energy_bar, &joint->stiffness,
                                              joint->stiffness_poly, tn_stretch_size(joint, stretch, k));
        tn_stretch_size_vjp(stretch_bar, size_bar, joint, stretch, k);
    }
    tn_joint_stretch_vjp(bar->forces, stretch_bar, joint, stretch);
}

static void tendon_energy_vjp(const tn_sensing_bar *bar, tn_bar energy_bar, int index) {
    const tn_tendon *tendon = &bar->at->model->tendons[index];
    const double length = bar->at->forces->tendons[index].length;
    const tn_bar stretch_bar = potential_vjp(bar->model_bar, energy_bar, &tendon->stiffness,
                                             tendon->stiffness_poly, tn_tendon_stretch(tendon, length));
    bar->forces->tendons[index].length += tn_tendon_stretch_vjp(bar->model_bar, stretch_bar, tendon, length);
}

void tn_sense_potential_energy_vjp(const tn_sensing_bar *bar, tn_bar energy_bar) {
    const tn_model *model = bar->at->model;
    for (int j = 0; !model->disabled.spring && j < model->joint_count; j++)
        joint_energy_vjp(bar, energy_bar, &model->joints[j]);
    for (int t = 0; !model->disabled.spring && t < model->tendon_count; t++)
        tendon_energy_vjp(bar, energy_bar, t);
    for (int b = 1; !model->disabled.gravity && b < model->body_count; b++) {
        const double *mass = &model->bodies[b].mass;
        const tn_vec3 centre = bar->at->kinematics->inertials[b].pos;
        *tn_field_bar(bar->model_bar, mass) -= tn_dot(model->gravity, centre) * energy_bar;
        tn_field_accumulate(bar->model_bar, &model->gravity, tn_bar_along(-*mass * energy_bar, centre));
        tn_bar_accumulate(&bar->kinematics->inertials[b].pos,
                          tn_bar_along(-*mass * energy_bar, model->gravity));
    }
}

/* M v is inverse dynamics from rest at the acceleration v. M is symmetric, so both v get the same adjoint. */
void tn_sense_kinetic_energy_vjp(const tn_sensing_bar *bar, tn_bar energy_bar) {
    const tn_forces *forces = bar->at->forces;
    const int nv = bar->at->model->nv;
    tn_arena *arena = bar->at->arena;
    tn_bar *momentum_bar = tn_arena_zeros(arena, tn_bar, 2 * nv);
    tn_motion motion = {.qacc = forces->qvel};
    if (arena->failed || !tn_accelerate(&motion, NULL, forces->kinematics, arena)) return;
    tn_bar *half_bar = momentum_bar + nv;
    for (int i = 0; i < nv; i++) momentum_bar[i] = forces->qvel[i] / 2 * energy_bar;
    if (!tn_inverse_dynamics_vjp(bar->kinematics, NULL, half_bar, momentum_bar, &motion, arena)) return;
    tn_add_armature_mass_vjp(bar->model_bar, bar->forces->tendons,
                             &(tn_product_bar){momentum_bar, forces->qvel, half_bar}, forces->tendons);
    for (int i = 0; i < nv; i++) bar->forces->qvel[i] += 2 * half_bar[i];
}
