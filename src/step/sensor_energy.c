#include "step/sensor_energy.h"

#include "dynamics/mass.h"
#include "dynamics/slopes.h"
#include "step/stage.h"

static double potential(double stiffness, const double poly[2], double x) {
    return x * x * (stiffness / 2 + x * (poly[0] / 3 + x * poly[1] / 4));
}

static double spring_energy(const tn_sensing *at) {
    const tn_model *model = at->model;
    double energy = 0;
    for (const tn_joint *joint = model->joints; joint < model->joints + model->joint_count; joint++) {
        double stretch[6] = {0};
        tn_joint_stretch(model, joint, at->state, stretch);
        for (int k = 0; k < tn_joint_dof_count(joint->type); k += 3)
            energy += potential(joint->stiffness, joint->stiffness_poly, tn_stretch_size(joint, stretch, k));
    }
    for (int t = 0; t < model->tendon_count; t++) {
        const double stretch = tn_tendon_stretch(&model->tendons[t], at->forces->tendons[t].length);
        energy += potential(model->tendons[t].stiffness, model->tendons[t].stiffness_poly, stretch);
    }
    return energy;
}

double tn_sense_potential_energy(const tn_sensing *at) {
    const tn_model *model = at->model;
    double energy = model->disabled.spring ? 0 : spring_energy(at);
    for (int b = 1; !model->disabled.gravity && b < model->body_count; b++)
        energy -= model->bodies[b].mass * tn_dot(model->gravity, at->kinematics->inertials[b].pos);
    return energy;
}

double tn_sense_kinetic_energy(const tn_sensing *at) {
    const tn_model *model = at->model;
    const tn_step_data pose = {
        .model = model, .kinematics = *at->kinematics, .tendons = (tn_tendon_path *)at->forces->tendons};
    const double *mass = tn_stage_mass(&pose, at->arena);
    double *momentum = tn_arena_array(at->arena, double, model->nv), energy = 0;
    if (at->arena->failed) return 0;
    const tn_tree all = tn_whole_model(model);
    tn_mass_multiply(model, &all, mass, at->forces->qvel, momentum);
    for (int i = 0; i < model->nv; i++) energy += at->forces->qvel[i] * momentum[i] / 2;
    return energy;
}
