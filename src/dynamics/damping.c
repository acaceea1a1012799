#include "dynamics/damping.h"

#include "dynamics/actuation.h"
#include "dynamics/fluid.h"
#include "dynamics/mass.h"

bool tn_has_damping(const tn_model *model) {
    if (tn_damping_scope_of(model) != TN_DAMP_JOINTS) return tn_damping_scope_of(model) == TN_DAMP_ALL;
    for (int j = 0; j < model->joint_count; j++)
        if (model->joints[j].damping != 0) return true;
    return false;
}

/* MuJoCo drops the slope of a saturated force, and reads the control before its clamp. Coulomb takes the
 * secant from the middle of the range instead, which is continuous and never overshoots, and leaves a
 * negative slope explicit. */
tn_servo_damping tn_servo_damping_of(const tn_forces *forces, int index) {
    const tn_model *model = forces->kinematics->model;
    const tn_actuator *actuator = &model->actuators[index];
    const tn_effort *effort = &forces->efforts[index];
    const double *range = actuator->force_range;
    const bool coulomb = model->law == TN_LAW_COULOMB;
    tn_servo_damping damping = {.input = coulomb || actuator->act >= 0 ? effort->input : effort->ctrl};
    damping.slope = -actuator->bias[2] - actuator->gain[2] * damping.input;
    if (!tn_actuator_works(model, actuator) || (coulomb && damping.slope < 0)) return damping;
    if (!actuator->force_limited || (effort->shared > range[0] && effort->shared < range[1]))
        damping.share = 1;
    else if (coulomb && range[1] > range[0])
        damping.share = (range[1] - range[0]) / fabs(2 * effort->shared - range[0] - range[1]);
    return damping;
}

tn_tendon_path tn_damped_part(const tn_model *model, const tn_tendon_path *path, int first) {
    int end = model->law == TN_LAW_COULOMB ? first + 1 : path->dof_count;
    while (end < path->dof_count &&
           tn_ancestor_from(model, path->dofs[end - 1], path->dofs[end]) == path->dofs[end])
        end++;
    return (tn_tendon_path){
        .dof_count = end - first, .dofs = path->dofs + first, .moments = path->moments + first};
}

int tn_damped_part_count(const tn_model *model, const tn_tendon_path *path) {
    int count = 0;
    for (int first = 0; first < path->dof_count; count++)
        first += tn_damped_part(model, path, first).dof_count;
    return count;
}

static void add_damper(const tn_model *model, double *mass, const tn_tendon_path *path, double damping) {
    if (damping == 0) return;
    const double weight = model->timestep * damping * tn_damped_part_count(model, path);
    for (int first = 0; first < path->dof_count;) {
        const tn_tendon_path part = tn_damped_part(model, path, first);
        tn_mass_add_outer(model, mass, &part, weight, model->law == TN_LAW_MUJOCO);
        first += part.dof_count;
    }
}

bool tn_add_damping(const tn_forces *forces, double *mass, tn_arena *scratch) {
    const tn_model *model = forces->kinematics->model;
    const tn_damping_scope scope = tn_damping_scope_of(model);
    if (scope == TN_DAMP_NOTHING) return true;
    for (int i = 0; !model->disabled.damper && i < model->nv; i++)
        mass[tn_mass_diagonal(&model->dofs[i])] +=
            model->timestep * model->joints[model->dofs[i].joint].damping;
    if (scope == TN_DAMP_JOINTS) return true;
    for (int t = 0; !model->disabled.damper && t < model->tendon_count; t++)
        add_damper(model, mass, &forces->tendons[t], model->tendons[t].damping);
    for (int a = 0; a < model->nu; a++) {
        const tn_servo_damping damping = tn_servo_damping_of(forces, a);
        add_damper(model, mass, &forces->transmissions[a], damping.slope * damping.share);
    }
    return tn_add_drag_slope(forces, mass, model->timestep, scratch);
}
