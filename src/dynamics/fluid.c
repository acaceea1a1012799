#include "dynamics/fluid.h"

#include "dynamics/fluid_ellipsoid.h"
#include "dynamics/mass.h"

/* The viscous part is Stokes's, for a sphere whose diameter is the mean side. */
void tn_derive_fluid_box(tn_body *body) {
    tn_fluid_box *box = &body->box;
    for (int k = 0; k < 3; k++) {
        const tn_real square = 6 / body->mass * tn_max(tn_box_spread(body, k), TN_LEAST_INERTIA);
        box->sides[k] = tn_select(tn_feels_drag(body), tn_sqrt(square), 0);
    }
    const tn_real diameter = (box->sides[0] + box->sides[1] + box->sides[2]) / 3;
    box->viscous[0] = 3 * M_PI * diameter;
    box->viscous[1] = M_PI * diameter * diameter * diameter;
    for (int k = 0; k < 3; k++) {
        const tn_real a = box->sides[(k + 1) % 3], b = box->sides[(k + 2) % 3];
        box->quadratic[k] = a * b / 2;
        box->quadratic[k + 3] = box->sides[k] * (a * a * a * a + b * b * b * b) / 64;
    }
}

bool tn_add_drag(tn_forces *forces, tn_arena *arena) {
    const tn_kinematics *kinematics = forces->kinematics;
    const tn_model *model = kinematics->model;
    if (!tn_has_fluid(model)) return true;
    forces->fluid_speeds = tn_arena_array(arena, tn_spatial, model->body_count);
    tn_spatial *wrenches = tn_arena_zeros(arena, tn_spatial, model->body_count);
    if (arena->failed) return false;
    for (int b = 1; b < model->body_count; b++) {
        if (!tn_any(tn_feels_drag(&model->bodies[b]))) continue;
        const tn_spatial speeds = forces->fluid_speeds[b] = tn_fluid_speeds(forces, b);
        tn_spatial local;
        for (int k = 0; k < 6; k++)
            local.at[k] = -tn_resistance(model, &model->bodies[b].box, k, speeds.at[k], 1) * speeds.at[k];
        wrenches[b] = tn_wrench_from(&kinematics->inertials[b].rot, tn_centre_arm(kinematics, b), &local);
    }
    tn_apply_wrenches(kinematics, wrenches, forces->applied);
    tn_add_ellipsoid_forces(forces);
    return true;
}

/* columns += the 6 x 6 matrix that takes a change of the body's twist to the wrench that resists it. */
static void add_body_derivative(const tn_forces *forces, int body, tn_real scale, tn_spatial columns[6]) {
    const tn_kinematics *kinematics = forces->kinematics;
    for (int k = 0; k < 6; k++) {
        const tn_vec3 axis = kinematics->inertials[body].rot.axis[k % 3];
        const tn_spatial unit =
            k < 3 ? tn_force_at(axis, tn_centre_arm(kinematics, body)) : tn_spatial_of(tn_vec3_zero(), axis);
        const tn_real resistance = tn_resistance(kinematics->model, &kinematics->model->bodies[body].box, k,
                                                 forces->fluid_speeds[body].at[k], 2);
        const tn_spatial resisting = tn_spatial_scale(scale * resistance, &unit);
        tn_spatial_accumulate_outer(columns, &resisting, &unit);
    }
}

/* As for the mass matrix, entry ij is S_j . C_i S_i, with C_i summed over all that dof i moves. */
bool tn_add_drag_derivative(const tn_forces *forces, tn_real *mass, tn_real scale, tn_arena *scratch) {
    const tn_kinematics *kinematics = forces->kinematics;
    const tn_model *model = kinematics->model;
    if (!tn_has_fluid(model)) return true;
    const tn_arena_mark mark = scratch->top;
    tn_spatial(*composite)[6] = (void *)tn_arena_zeros(scratch, tn_spatial, 6 * model->body_count);
    if (scratch->failed) return false;
    for (int b = model->body_count - 1; b > 0; b--) {
        if (tn_any(tn_feels_drag(&model->bodies[b]))) add_body_derivative(forces, b, scale, composite[b]);
        for (int k = 0; k < 6; k++)
            tn_spatial_accumulate(&composite[model->bodies[b].parent][k], 1, &composite[b][k]);
    }
    for (int i = 0; i < model->nv; i++) {
        const tn_dof *dof = &model->dofs[i];
        const tn_spatial wrench = tn_spatial_combine(composite[dof->body], &kinematics->dof_twists[i]);
        for (int j = i, k = dof->depth; k >= 0; j = model->dofs[j].parent, k--)
            mass[dof->mass_row + k] += tn_spatial_dot(&kinematics->dof_twists[j], &wrench);
    }
    tn_add_ellipsoid_derivative(forces, mass, scale);
    tn_arena_release(scratch, mark);
    return true;
}
