#include "dynamics/fluid_ellipsoid.h"

#include "dynamics/damping.h"
#include "dynamics/gyration.h"

/* An r_j below this counts as rest, so that its powers stay finite. */
static const double LEAST_ROOT = 1e-60;

tn_flow tn_flow_of(const tn_forces *forces, const tn_fluid_shape *shape) {
    const tn_kinematics *kinematics = forces->kinematics;
    const tn_model *model = kinematics->model;
    const int index = model->geoms[shape->geom].body;
    const tn_body *body = &model->bodies[index];
    const tn_pose pose = tn_geom_pose(kinematics, shape->geom);
    tn_flow flow = {.shape = shape,
                    .last_dof = body->last_dof,
                    .felt = body->mass >= TN_LEAST_INERTIA,
                    .axes = pose.rot,
                    .arm = tn_sub(pose.pos, tn_tree_origin(kinematics, body->tree)),
                    .twist = forces->bias.twists[index]};
    flow.twist.linear = tn_sub(flow.twist.linear, model->wind);
    flow.speeds = tn_twist_in(&flow.axes, flow.arm, &flow.twist);
    for (int k = 0; k < 6; k++) {
        tn_real square = flow.speeds.at[k] * flow.speeds.at[k];
        for (int j = 0; j < 3; j++, square *= shape->weights[k]) flow.roots[k / 3][j] += square;
    }
    for (int k = 0; k < 6; k++) {
        const tn_real root = flow.roots[k / 3][k % 3] = tn_sqrt(flow.roots[k / 3][k % 3]);
        flow.reciprocals[k / 3][k % 3] = tn_select(root > LEAST_ROOT, 1 / root, 0);
    }
    return flow;
}

tn_flow_factor tn_flow_factor_of(const tn_flow *flow, const tn_flow_term *term) {
    const tn_real *roots = flow->roots[term->first / 3], *reciprocals = flow->reciprocals[term->first / 3];
    tn_flow_factor factor = {.value = tn_splat(1)};
    tn_real slopes[3];
    for (int j = 0; j < 3; j++) {
        for (int n = 0; n < term->powers[j]; n++) factor.value *= roots[j];
        if (term->powers[j] < 0) factor.value *= reciprocals[j];
        slopes[j] = (double)term->powers[j] * reciprocals[j] * reciprocals[j];
    }
    for (int k = 0; k < 3; k++) {
        const tn_real weight = flow->shape->weights[term->first + k];
        factor.gradient[k] =
            (slopes[0] + weight * (slopes[1] + weight * slopes[2])) * flow->speeds.at[term->first + k];
    }
    return factor;
}

void tn_flow_resistance(tn_spatial rows[6], const tn_model *model, const tn_flow *flow, tn_flow_form form) {
    const tn_fluid_shape *shape = flow->shape;
    const tn_real *speeds = flow->speeds.at, density = tn_select(flow->felt, model->density, 0),
                  viscosity = tn_select(flow->felt, model->viscosity, 0);
    for (int k = 0; k < 6; k++) rows[k] = (tn_spatial){0};
    for (int t = 0; t < form.terms; t++) {
        const tn_flow_term term = tn_flow_term_at(t);
        const tn_flow_factor factor = tn_flow_factor_of(flow, &term);
        const tn_real size = (term.viscous ? viscosity : density) * shape->strengths[t] * factor.value;
        for (int i = term.first; i < term.first + 3; i++) {
            const tn_real entry = term.weighted ? size * shape->weights[i] : size;
            rows[i].at[i] += entry;
            for (int k = 0; form.tangent && k < 3; k++)
                rows[i].at[term.first + k] += entry * speeds[i] * factor.gradient[k];
        }
    }
    for (int n = 0; form.inertial != 0 && n < TN_FLOW_PRODUCTS; n++) {
        const tn_flow_product p = tn_flow_product_at(n);
        const tn_real size = form.inertial * p.sign * density * shape->added[p.momentum];
        rows[p.row].at[p.momentum] -= size * speeds[p.speed];
        rows[p.row].at[p.speed] -= size * speeds[p.momentum];
    }
}

void tn_add_ellipsoid_forces(const tn_forces *forces) {
    const tn_model *model = forces->kinematics->model;
    for (int s = 0; s < model->fluid_shape_count; s++) {
        const tn_flow flow = tn_flow_of(forces, &model->fluid_shapes[s]);
        tn_spatial rows[6], local;
        tn_flow_resistance(rows, model, &flow, TN_FLOW_FORCE);
        for (int k = 0; k < 6; k++) local.at[k] = tn_spatial_dot(&rows[k], &flow.speeds);
        const tn_spatial wrench = tn_wrench_from(&flow.axes, flow.arm, &local);
        for (int i = flow.last_dof; i >= 0; i = model->dofs[i].parent)
            forces->applied[i] -= tn_spatial_dot(&forces->kinematics->dof_twists[i], &wrench);
    }
}

/* Coulomb takes the secant of the drag, which is continuous and only takes energy. MuJoCo's discrete
 * integrator takes its tangent, and the other two take that of the whole force. */
tn_flow_form tn_implicit_flow_form(const tn_model *model, const tn_fluid_shape *shape) {
    const bool conserving = tn_law_of(model)->conserving, whole = model->integrator == TN_IMPLICIT;
    if (conserving || !(whole || model->integrator == TN_IMPLICIT_FAST))
        return (tn_flow_form){.terms = TN_FLOW_LIFT, .tangent = !conserving};
    const tn_tree *tree = &model->trees[model->bodies[model->geoms[shape->geom].body].tree];
    return (tn_flow_form){.terms = TN_FLOW_TERMS,
                          .tangent = true,
                          .inertial = 1,
                          .skew = whole || tn_is_lone_body(model, tree)};
}

tn_mask tn_flow_is_diagonal(const tn_model *model, const tn_fluid_shape *shape) {
    if (tn_law_of(model)->conserving || tn_implicit_flow_form(model, shape).skew) return tn_mask_if(false);
    return tn_not(tn_has_room_beside(model, model->bodies[model->geoms[shape->geom].body].last_dof, true));
}

/* entries += scale S' (R + mirror R') S / 2, on and below the diagonal. */
static void add_part(const tn_forces *forces, tn_real *entries, tn_real scale, const tn_fluid_shape *shape,
                     double mirror) {
    const tn_model *model = forces->kinematics->model;
    const tn_spatial *twists = forces->kinematics->dof_twists;
    const tn_flow flow = tn_flow_of(forces, shape);
    const tn_mask diagonal = tn_flow_is_diagonal(model, shape);
    tn_spatial rows[6];
    tn_flow_resistance(rows, model, &flow, tn_implicit_flow_form(model, shape));
    for (int i = flow.last_dof; i >= 0; i = model->dofs[i].parent) {
        const tn_spatial speeds = tn_twist_in(&flow.axes, flow.arm, &twists[i]);
        tn_spatial local = tn_spatial_combine(rows, &speeds);
        for (int k = 0; k < 6; k++)
            local.at[k] = scale / 2 * (local.at[k] + mirror * tn_spatial_dot(&rows[k], &speeds));
        const tn_spatial wrench = tn_wrench_from(&flow.axes, flow.arm, &local);
        for (int j = i; j >= 0; j = model->dofs[j].parent)
            entries[model->dofs[i].mass_row + model->dofs[j].depth] +=
                tn_select(j == i ? tn_mask_if(mirror < 0) : diagonal, 0, tn_spatial_dot(&twists[j], &wrench));
    }
}

void tn_add_ellipsoid_derivative(const tn_forces *forces, tn_real *mass, tn_real scale) {
    const tn_model *model = forces->kinematics->model;
    for (int s = 0; s < model->fluid_shape_count; s++)
        add_part(forces, mass, scale, &model->fluid_shapes[s], 1);
}

tn_real *tn_ellipsoid_skew(const tn_forces *forces, tn_arena *arena) {
    const tn_model *model = forces->kinematics->model;
    if (model->fluid_shape_count == 0 || !tn_has_fluid(model)) return NULL;
    tn_real *skew = tn_arena_zeros(arena, tn_real, model->mass_entries);
    for (int s = 0; skew && s < model->fluid_shape_count; s++)
        if (tn_implicit_flow_form(model, &model->fluid_shapes[s]).skew)
            add_part(forces, skew, model->timestep, &model->fluid_shapes[s], -1);
    return skew;
}
