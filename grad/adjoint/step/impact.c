#include "adjoint/step/impact.h"

#include "adjoint/constraint/carried.h"
#include "adjoint/constraint/constraint.h"
#include "adjoint/constraint/contact.h"
#include "adjoint/constraint/coordinate.h"
#include "adjoint/dynamics/armature.h"
#include "adjoint/dynamics/inverse.h"
#include "adjoint/dynamics/mass.h"
#include "base/error.h"
#include "constraint/laws/coulomb.h"
#include "constraint/soft_rows.h"
#include "model/state.h"
#include "step/impact.h"

/* parting = the sum over dofs of sign velocity normal . (the dof's velocity at the point) */
tn_vec3_bar tn_parting_vjp(const tn_kinematics_bar *bar, tn_contact_point_bar *point_bar,
                           tn_bar *velocity_bar, tn_bar parting_bar, const tn_point_rows *point,
                           const double *velocity) {
    const tn_kinematics *kinematics = bar->kinematics;
    const tn_model *model = kinematics->model;
    const tn_vec3 normal = point->normal;
    const tn_manifold_rows *manifold = point->manifold;
    tn_vec3_bar lever_bar = {0};
    for (tn_chain walk = tn_manifold_chain(model, manifold->geometry); tn_chain_next(&walk, model);) {
        const tn_spatial *twist = &kinematics->dof_twists[walk.dof];
        const tn_vec3 arm =
                          tn_dof_arm(kinematics, walk.dof, tn_acting_point(manifold, walk.side, point->pos)),
                      motion = tn_velocity_at(twist, arm);
        const tn_bar along_bar = walk.sign * velocity[walk.dof] * parting_bar;
        velocity_bar[walk.dof] += walk.sign * tn_dot(normal, motion) * parting_bar;
        tn_bar_accumulate(&point_bar->normal, tn_bar_along(along_bar, motion));
        const tn_vec3_bar arm_bar =
            tn_velocity_at_vjp(&bar->dof_twists[walk.dof], tn_bar_along(along_bar, normal), twist, arm);
        tn_bar_accumulate(&point_bar->pos, arm_bar);
        if (tn_levered_lanes(manifold, walk.side)) tn_bar_accumulate(&lever_bar, arm_bar);
    }
    return lever_bar;
}

void tn_carried_parting_vjp(const tn_kinematics_bar *bar, tn_contact_point_bar *point_bar, tn_bar parting_bar,
                            const tn_point_rows *point) {
    if (!tn_manifold_is_carried(bar->kinematics->model, point->manifold)) return;
    const tn_spatial twist = tn_carried_twist(bar->kinematics, point->manifold, point->pos);
    const tn_spatial_bar twist_bar = {.linear = tn_bar_along(parting_bar, point->normal)};
    tn_bar_accumulate(&point_bar->normal, tn_bar_along(parting_bar, twist.linear));
    tn_bar_accumulate(&point_bar->pos, tn_carried_twist_vjp(bar, &twist_bar, point->manifold, point->pos));
}

void tn_point_geometry_vjp(const tn_forces_bar *bar, const tn_contact_point_bar *point_bar,
                           tn_vec3_bar lever_bar, const tn_point_rows *point) {
    const tn_manifold_rows *manifold = point->manifold;
    tn_manifold_bar manifold_bar;
    tn_found_bars_open(&manifold_bar, manifold);
    manifold_bar.lever_bar = lever_bar;
    *tn_point_bar(&manifold_bar, point->index[0]) = *point_bar;
    tn_manifold_geometry_vjp(&bar->kinematics, bar->qvel, &manifold_bar, manifold, bar->forces->qvel);
}

/* position = sign (coordinate - the range's end) - margin */
void tn_stop_position_vjp(const tn_forces_bar *bar, tn_bar position_bar, const tn_constraint *stop) {
    const tn_limit *limit = tn_limit_of(bar->model_bar->model, stop->kind, stop->element / 2);
    const tn_bar value_bar = stop->combination.factors[0] * position_bar;
    tn_coordinate_value_vjp(&(tn_coordinates_bar){bar->forces->tendons, bar->tendons, bar->qpos}, value_bar,
                            stop->combination.terms);
    *tn_field_bar(bar->model_bar, &limit->range[stop->element % 2]) -= value_bar;
    *tn_field_bar(bar->model_bar, &limit->margin) -= position_bar;
}

tn_status tn_impact_adjoint_prepare(tn_impact_adjoint *adjoint, const tn_step_data *impact, tn_arena *arena,
                                    tn_error *err) {
    *adjoint =
        (tn_impact_adjoint){.step = impact, .momentum = tn_arena_array(arena, double, impact->model->nv)};
    if (!tn_energy_terms_of(&adjoint->terms, impact, arena)) return tn_out_of_memory(err);
    const tn_tree all = tn_whole_model(impact->model);
    tn_mass_multiply(impact->model, &all, impact->problem.mass, adjoint->terms.velocity, adjoint->momentum);
    adjoint->change.qacc = adjoint->terms.change;
    if (!tn_inverse_dynamics(&adjoint->change, &impact->kinematics, arena) ||
        !tn_momentum_adjoint_prepare(&adjoint->at_rest, impact->bounce.at_rest, tn_kick_of(impact), arena))
        return tn_out_of_memory(err);
    return tn_solve_adjoint_prepare(&adjoint->solve, &impact->problem, &impact->bounce.unscaled, arena, err);
}

/* The derivative of (gap / TN_IMPACT_GAP)^2. */
static double allowance_derivative(double gap) {
    return 2 * gap / (TN_IMPACT_GAP * TN_IMPACT_GAP);
}

/* Uses up the adjoints of a normal row's target and compliance. */
static void normal_row_vjp(const tn_forces_bar *bar, tn_bar *kick_bar, tn_row_bar *row_bar,
                           const tn_step_data *impact, const tn_point_rows *point) {
    const tn_model *model = impact->model;
    const tn_manifold *manifold = point->manifold->geometry;
    const tn_rebound rebound = tn_rebound_at(impact, point);
    const tn_point_rows *lead = tn_impact_manifold_of(impact, point->manifold)->lead;
    const tn_bar log_compliance_bar = impact->problem.rows[point->first_row].compliance * row_bar->compliance,
                 weight_bar = log_compliance_bar / tn_creep_weight(point->manifold);
    tn_contact_point_bar point_bar = {.distance =
                                          -allowance_derivative(tn_impact_gap(point, lead)) * row_bar->target,
                                      .share = -log_compliance_bar / point->share};
    if (lead && lead->distance > 0)
        tn_point_geometry_vjp(bar, &(tn_contact_point_bar){.distance = -point_bar.distance}, (tn_vec3_bar){0},
                              lead);
    tn_parting_vjp(&bar->kinematics, &point_bar, bar->qvel, rebound.by_velocity * row_bar->target, point,
                   impact->qvel);
    tn_carried_parting_vjp(&bar->kinematics, &point_bar, rebound.by_velocity * row_bar->target, point);
    tn_parting_vjp(&bar->kinematics, &point_bar, kick_bar, rebound.by_kick * row_bar->target, point,
                   tn_kick_of(impact));
    tn_point_geometry_vjp(bar, &point_bar, (tn_vec3_bar){0}, point);
    for (int side = 0; side < 2; side++) {
        const double *weights = model->bodies[model->geoms[manifold->geom[side]].body].inverse_weight;
        *tn_field_bar(bar->model_bar, &weights[0]) += weight_bar;
        *tn_field_bar(bar->model_bar, &weights[1]) += TN_CREEP_LEVER * weight_bar;
    }
    tn_larger_vjp(bar->model_bar, rebound.by_restitution * row_bar->target,
                  tn_restitution_of(model, manifold, 0), tn_restitution_of(model, manifold, 1));
    row_bar->target = row_bar->compliance = (tn_bar){0};
}

/* The same for a constraint's rows. */
static void constraint_rows_vjp(const tn_forces_bar *bar, const tn_problem_bar *problem_bar,
                                const tn_step_data *impact, const tn_constraint *constraint) {
    const tn_group *group = constraint->group;
    tn_spatial_bar *basis_bar = problem_bar->bases[group - impact->problem.groups], twist_bar = {0};
    if (!basis_bar) return;
    const tn_spatial twist = tn_group_twist(group, impact->qvel);
    for (int i = 0; i < group->row_count; i++) {
        const tn_row *row = &impact->problem.rows[group->first_row + i];
        tn_row_bar *row_bar = &problem_bar->rows[group->first_row + i];
        tn_bar velocity_bar = row_bar->target;
        if (tn_constraint_is_limit(constraint)) {
            velocity_bar *= tn_rebound_of(twist.at[0], 0, 0).by_velocity;
            tn_stop_position_vjp(
                bar, -allowance_derivative(tn_max(0, constraint->position)) * row_bar->target, constraint);
        }
        tn_spatial_bar_accumulate_along(&twist_bar, velocity_bar, &row->wrench);
        if (!group->scalar) tn_spatial_bar_accumulate_along(&row_bar->wrench, velocity_bar, &twist);
        for (int side = 0; side < 2 && row->compliance > TN_TINY; side++) {
            const double *weight = tn_constraint_weight_of(impact->model, constraint, side, i);
            if (weight)
                *tn_field_bar(bar->model_bar, weight) += row->compliance /
                                                         tn_constraint_weight(impact->model, constraint, i) *
                                                         row_bar->compliance;
        }
        row_bar->target = row_bar->compliance = (tn_bar){0};
    }
    tn_group_twist_vjp(basis_bar, bar->qvel, &twist_bar, group, impact->qvel);
}

static void rows_vjp(const tn_forces_bar *bar, tn_bar *kick_bar, const tn_problem_bar *problem_bar,
                     const tn_step_data *impact) {
    if (tn_mocap_may_move(impact->model))
        tn_carry_contacts_vjp(&bar->kinematics, problem_bar, &impact->contacts);
    for (int t = 0; t < impact->contacts.point_count; t++) {
        const tn_point_rows *point = &impact->contacts.points[t];
        if (!problem_bar->regimes[point->first_block].open)
            normal_row_vjp(bar, kick_bar, &problem_bar->rows[point->first_row], impact, point);
    }
    for (int r = 0; r < impact->constraints.count; r++)
        constraint_rows_vjp(bar, problem_bar, impact, &impact->constraints.items[r]);
    tn_add_contacts_vjp(&bar->kinematics, bar->qvel, problem_bar, &impact->contacts, impact->qvel);
    tn_add_constraints_vjp(&bar->kinematics, bar->tendons, bar->qpos, bar->qvel, problem_bar,
                           &impact->constraints);
}

/* Take an island's loads from the scaled impulses to the unscaled ones. Returns scale_bar. */
static tn_bar scaled_loads_vjp(const tn_load_bar *loads, const tn_step_data *impact, const tn_island *island,
                               double scale) {
    const double *impulses = impact->bounce.unscaled.impulses;
    tn_bar scale_bar = {0};
    for (int k = 0; loads->impulses && k < island->row_count; k++) {
        scale_bar += impulses[island->rows[k]] * loads->impulses[island->rows[k]];
        loads->impulses[island->rows[k]] *= scale;
    }
    for (int k = 0; loads->wrenches && k < island->group_count; k++) {
        const int g = island->groups[k];
        const tn_spatial wrench = tn_group_wrench(&impact->problem, &impact->problem.groups[g], impulses);
        scale_bar += tn_spatial_bar_dot(&wrench, &loads->wrenches[g]);
        for (int i = 0; i < 6; i++) loads->wrenches[g].at[i] *= scale;
    }
    return scale_bar;
}

/* The product of an island's impulses with what mocap bodies add to its manifolds' twists. */
static void carried_product_vjp(const tn_forces_bar *bar, const tn_load_bar *loads, tn_bar product_bar,
                                const tn_step_data *impact, const tn_island *island) {
    for (int p = 0; p < impact->contacts.manifold_count; p++) {
        const tn_manifold_rows *manifold = &impact->contacts.manifolds[p];
        if (!tn_is_carried_in(impact, island, manifold)) continue;
        const tn_spatial wrench = tn_group_wrench(&impact->problem, manifold->group,
                                                  impact->bounce.unscaled.impulses),
                         twist = tn_carried_twist(&impact->kinematics, manifold, manifold->origin);
        tn_spatial_bar twist_bar = {0};
        tn_spatial_bar_accumulate_along(&twist_bar, product_bar, &wrench);
        tn_spatial_bar_accumulate_along(&loads->wrenches[manifold->group - impact->problem.groups],
                                        product_bar, &twist);
        (void)tn_carried_twist_vjp(&bar->kinematics, &twist_bar, manifold, manifold->origin);
    }
}

/* Adjoints of length nv, which start as zeros. */
typedef struct {
    tn_bar *kick;
    tn_bar *impulse; /* Of M d, through M alone. */
    tn_bar *change;  /* Of d, through the same product. */
} terms_bar;

/* v+ = v + s d with s = -2 u' M d / d' M d. Takes `end` from the scaled solution to the unscaled one. */
static void scale_vjp(const tn_forces_bar *bar, const terms_bar *own, const tn_reading_bar *end,
                      const tn_impact_adjoint *adjoint, int index) {
    const tn_step_data *impact = adjoint->step;
    const tn_island *island = &impact->problem.islands[index];
    const tn_energy_terms *terms = &adjoint->terms;
    const double scale = impact->bounce.scales[index];
    tn_bar scale_bar = scaled_loads_vjp(&end->loads, impact, island, scale);
    for (int k = 0; k < island->dof_count; k++)
        scale_bar += terms->change[island->dofs[k]] * end->velocity[island->dofs[k]];
    const double slope = scale > 0 ? -1 / tn_island_dot(island, terms->impulse, terms->change) : 0;
    const tn_bar square_bar = scale * slope * scale_bar, product_bar = 2 * slope * scale_bar;
    carried_product_vjp(bar, &end->loads, product_bar, impact, island);
    for (int k = 0; k < island->dof_count; k++) {
        const int i = island->dofs[k];
        const tn_bar through_mass = terms->impulse[i] * square_bar + adjoint->momentum[i] * product_bar;
        const tn_bar change_bar = scale * end->velocity[i] + terms->impulse[i] * square_bar + through_mass;
        own->impulse[i] = terms->change[i] * square_bar + terms->velocity[i] * product_bar;
        own->change[i] = -through_mass; /* Counted here, since the solve needs it first. */
        own->kick[i] = TN_VELOCITY_LAG * terms->impulse[i] * product_bar;
        bar->qvel[i] += end->velocity[i] - change_bar + terms->impulse[i] * product_bar;
        end->velocity[i] = change_bar;
    }
}

/* -z' M d, with d = w - v at fixed w, together with the limit's product with M. */
static bool impulse_vjp(const tn_forces_bar *bar, const terms_bar *own, const tn_bar *z,
                        const tn_impact_adjoint *adjoint) {
    const int nv = adjoint->step->model->nv;
    for (int i = 0; i < nv; i++) own->impulse[i] -= z[i];
    if (!tn_inverse_dynamics_vjp(&bar->kinematics, NULL, own->change, own->impulse, &adjoint->change,
                                 bar->arena))
        return false;
    tn_add_armature_mass_vjp(bar->model_bar, bar->tendons,
                             &(tn_product_bar){own->impulse, adjoint->terms.change, own->change},
                             adjoint->step->tendons);
    for (int i = 0; i < nv; i++) bar->qvel[i] -= own->change[i];
    return true;
}

/* The kick solves a step's problem at rest, without rows and without actuation. Uses z up. */
static bool kick_vjp(const tn_forces_bar *bar, tn_bar *z, const tn_stage_adjoint *at_rest) {
    const tn_model *model = at_rest->step->model;
    tn_bar *state_bar = tn_arena_zeros(bar->arena, tn_bar, tn_tangent_size(model));
    tn_forces_bar rest;
    if (bar->arena->failed || !tn_forces_bar_open(&rest, &at_rest->step->forces, bar->model_bar, state_bar,
                                                  bar->given_ctrl, bar->arena))
        return false;
    rest.kinematics.elapsed = bar->kinematics.elapsed;
    for (int t = 0; t < model->tree_count; t++)
        tn_mass_solve_bar(model, &model->trees[t], at_rest->step->problem.factor, z);
    if (!tn_momentum_vjp(&rest, z, at_rest)) return false;
    for (int i = 0; i < model->nv; i++) rest.actuation[i] -= rest.applied[i];
    if (!tn_forces_vjp(&rest)) return false;
    for (int i = 0; i < model->nv; i++) bar->qpos[i] += rest.qpos[i];
    for (int a = 0; a < model->na; a++) bar->act[a] += rest.act[a];
    return true;
}

bool tn_impact_vjp(const tn_forces_bar *bar, const tn_reading_bar *end, const tn_impact_adjoint *adjoint) {
    const tn_step_data *impact = adjoint->step;
    const int nv = impact->model->nv;
    tn_bar *room = tn_arena_zeros(bar->arena, tn_bar, 3 * nv);
    if (bar->arena->failed) return false;
    const terms_bar own = {room, room + nv, room + nv + nv};
    for (int i = 0; i < impact->problem.island_count; i++)
        if (impact->bounce.scales[i] < 1) scale_vjp(bar, &own, end, adjoint, i);
    tn_solve_adjoint solve = adjoint->solve;
    if (end->loads.impulses) solve.load_bar = &end->loads;
    tn_problem_bar problem_bar;
    if (!tn_solve_vjp(&problem_bar, end->velocity, &solve, bar->arena)) return false;
    rows_vjp(bar, own.kick, &problem_bar, impact);
    return impulse_vjp(bar, &own, end->velocity, adjoint) && kick_vjp(bar, own.kick, &adjoint->at_rest) &&
           tn_forces_vjp(bar);
}
