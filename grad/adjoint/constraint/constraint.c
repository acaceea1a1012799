#include "adjoint/constraint/constraint.h"

#include "adjoint/constraint/coordinate.h"
#include "adjoint/constraint/law.h"
#include "adjoint/constraint/linkage.h"

/* A velocity this much below the fastest is rounding error, and has no direction. */
static const double ROUNDING = 1e-12;

typedef struct {
    const tn_model *model;
    const tn_kinematics_bar *bar;
    const tn_problem_bar *problem_bar;
    tn_coordinates_bar coordinates;
    const tn_real *qvel;
    tn_bar *qvel_bar;
} reverse_pass;

/* position = y - p(x), and the second factor is -p'(x). */
static void coupling_vjp(const reverse_pass *pass, tn_bar position_bar, tn_bar factor_bar,
                         const tn_constraint *constraint) {
    const tn_model_bar *model_bar = pass->bar->model_bar;
    const tn_equality *equality = &pass->model->equalities[constraint->element];
    const tn_coordinate *terms = constraint->combination.terms;
    const bool coupled = equality->objects[1] >= 0;
    const tn_real x =
        coupled ? terms[1].value - *tn_coupling_reference(pass->model, equality, 1) : tn_splat(0);
    tn_bar offsets_bar[2] = {position_bar};
    tn_real monomial = tn_splat(1), slope = {0}, curvature = {0}; /* x^power and its derivatives. */
    for (int power = 0; power <= 4; power++) {
        *tn_field_bar(model_bar, &equality->polynomial[power]) -=
            monomial * position_bar + slope * factor_bar;
        offsets_bar[1] -= equality->polynomial[power] * (slope * position_bar + curvature * factor_bar);
        curvature = (power + 1.0) * slope;
        slope = (power + 1.0) * monomial;
        monomial *= x;
    }
    for (int side = 0; side <= coupled; side++) {
        tn_coordinate_value_vjp(&pass->coordinates, offsets_bar[side], &terms[side]);
        *tn_field_bar(model_bar, tn_coupling_reference(pass->model, equality, side)) -= offsets_bar[side];
    }
}

/* position = sign (value - end of the range) - margin */
static void limit_vjp(const reverse_pass *pass, tn_bar position_bar, const tn_constraint *constraint) {
    const tn_limit *limit = tn_limit_of(pass->model, constraint->kind, constraint->element / 2);
    const tn_bar value_bar = constraint->combination.factors[0] * position_bar;
    tn_coordinate_value_vjp(&pass->coordinates, value_bar, constraint->combination.terms);
    *tn_field_bar(pass->bar->model_bar, &limit->range[constraint->element % 2]) -= value_bar;
    *tn_field_bar(pass->bar->model_bar, &limit->margin) -= position_bar;
}

/* The adjoint of an impulse along a coordinate. */
TN_KERNEL tn_bar impulse_bar_of(const reverse_pass *pass, const tn_coordinate *coordinate) {
    const tn_bar *loads_bar = pass->problem_bar->tendon_loads;
    tn_bar impulse_bar =
        loads_bar && coordinate->path ? loads_bar[coordinate->path - pass->coordinates.tendons] : (tn_bar){0};
    for (int k = 0; k < coordinate->dof_count; k++)
        impulse_bar += tn_coordinate_moment(coordinate, k) *
                       pass->problem_bar->momentum[tn_coordinate_dof(coordinate, k)];
    return impulse_bar;
}

/* A slipping row's impulse is h loss, with the sign of `direction`; that is 0 where it does not slip. */
TN_KERNEL void loss_vjp(const reverse_pass *pass, const tn_dry_friction *friction,
                        const tn_coordinate *coordinate, tn_real direction) {
    const tn_real sign = tn_select(direction > 0, 1, tn_select(direction < 0, -1, 0));
    const tn_bar bound_bar = sign * impulse_bar_of(pass, coordinate);
    *tn_field_bar(pass->bar->model_bar, &friction->loss) += pass->model->timestep * bound_bar;
    if (tn_any(friction->loss != 0))
        *tn_field_bar(pass->bar->model_bar, &pass->model->timestep) += friction->loss * bound_bar;
}

static void constraint_vjp(const reverse_pass *pass, const tn_constraint *constraint) {
    const tn_problem_bar *problem_bar = pass->problem_bar;
    const tn_group *group = constraint->group;
    tn_spatial_bar *basis_bar = problem_bar->bases[group - problem_bar->problem->groups];
    if (!basis_bar) return;
    tn_row_bar *rows_bar = problem_bar->rows + group->first_row;
    const tn_constraint_bar own =
        tn_law_adjoint_of(pass->model)
            ->constraint_rows(pass->bar->model_bar, rows_bar, problem_bar->problem->rows + group->first_row,
                              constraint, pass->qvel);
    tn_group_twist_vjp(basis_bar, pass->qvel_bar, &own.twist, group, pass->qvel);
    if (constraint->linkage) {
        const tn_linkage_bar linkage_bar = {own.positions, own.biases, basis_bar, rows_bar};
        tn_linkage_vjp(pass->bar, pass->qvel_bar, &linkage_bar, constraint->linkage, pass->qvel);
        return;
    }
    const tn_combination *combination = &constraint->combination;
    tn_bar factors_bar[2];
    for (int t = 0; t < 2; t++)
        factors_bar[t] = tn_scalar_group_vjp(&pass->coordinates, basis_bar, group, &combination->terms[t],
                                             combination->factors[t]);
    if (constraint->kind == TN_CONSTRAINT_EQUALITY)
        coupling_vjp(pass, own.positions.at[0], factors_bar[1], constraint);
    else if (tn_constraint_is_limit(constraint))
        limit_vjp(pass, own.positions.at[0], constraint);
    else
        loss_vjp(pass, tn_friction_of(pass->model, constraint->kind, constraint->element), combination->terms,
                 tn_select(problem_bar->regimes[group->first_block].sliding,
                           problem_bar->solution->impulses[group->first_row], 0));
}

/* Where a constraint that carries force acts on a dof. */
static tn_mask is_held(const tn_problem_bar *problem_bar, int dof) {
    const tn_problem *problem = problem_bar->problem;
    tn_mask held = tn_mask_if(false);
    for (int g = 0; g < problem->group_count && !tn_all(held); g++) {
        const tn_group *group = &problem->groups[g];
        bool acts = false;
        for (int k = 0; problem_bar->bases[g] && k < group->dof_count; k++) acts |= group->dofs[k] == dof;
        for (int b = 0; acts && b < group->block_count; b++)
            held |= tn_not(problem_bar->regimes[group->first_block + b].open);
    }
    return held;
}

/* Every body that lies on a floor has dofs at rest. Those count only if their friction was asked for by name.
 */
static void flag_rest(const reverse_pass *pass, const tn_dry_friction *friction,
                      const tn_coordinate *coordinate, tn_mask rests) {
    const tn_model_bar *model_bar = pass->bar->model_bar;
    tn_bar effect_bar = tn_bar_where(rests, pass->model->timestep * impulse_bar_of(pass, coordinate));
    if (!tn_tie_has_effect(model_bar, effect_bar)) return;
    if (!model_bar->directions && !model_bar->ties->named)
        effect_bar =
            tn_bar_where(tn_not(is_held(pass->problem_bar, tn_coordinate_dof(coordinate, 0))), effect_bar);
    tn_flag_tie(model_bar, &friction->loss, effect_bar);
}

/* Without any loss there is no row, but the least loss would slip; so a fit can start from zero. A coordinate
 * whose slip is below `rest` feels nothing here, and is a tie; see rest.h. */
TN_KERNEL void absent_friction_vjp(const reverse_pass *pass, const tn_dry_friction *friction,
                                   tn_coordinate coordinate, tn_real rest) {
    const tn_law_adjoint *law = tn_law_adjoint_of(pass->model);
    tn_real shortfall = -tn_coordinate_velocity(&coordinate, pass->problem_bar->solution->velocity);
    if (law->friction_target)
        shortfall +=
            law->friction_target(pass->model, friction, tn_coordinate_velocity(&coordinate, pass->qvel));
    const tn_mask absent = friction->loss == 0, slips = tn_abs(shortfall) > rest;
    loss_vjp(pass, friction, &coordinate, tn_select(absent & slips, shortfall, 0));
    if (tn_any(absent & tn_not(slips))) flag_rest(pass, friction, &coordinate, absent & tn_not(slips));
}

static void absent_frictions_vjp(const reverse_pass *pass) {
    const tn_model *model = pass->model;
    tn_real fastest = {0};
    for (int i = 0; i < model->nv; i++)
        fastest = tn_max(fastest, tn_abs(pass->problem_bar->solution->velocity[i]));
    const tn_real rest = ROUNDING * fastest;
    for (int i = 0; i < model->nv; i++) {
        const tn_dry_friction *friction = tn_friction_of(model, TN_CONSTRAINT_DOF_FRICTION, i);
        if (tn_wants(pass->bar->model_bar, &friction->loss) && tn_any(friction->loss == 0))
            absent_friction_vjp(pass, friction, tn_dof_coordinate(model, i), rest);
    }
    for (int t = 0; t < model->tendon_count; t++)
        if (tn_any(model->tendons[t].friction.loss == 0))
            absent_friction_vjp(pass, &model->tendons[t].friction,
                                tn_tendon_coordinate(model, pass->coordinates.tendons, t), rest);
}

void tn_add_constraints_vjp(const tn_kinematics_bar *bar, tn_tendon_path_bar *tendons_bar, tn_bar *qpos_bar,
                            tn_bar *qvel_bar, const tn_problem_bar *problem_bar,
                            const tn_constraints *constraints) {
    reverse_pass pass = {.model = bar->kinematics->model,
                         .bar = bar,
                         .problem_bar = problem_bar,
                         .coordinates = {.tendons = constraints->input.tendons, .tendons_bar = tendons_bar},
                         .qvel = constraints->input.qvel};
    pass.coordinates.qpos_bar = qpos_bar;
    pass.qvel_bar = qvel_bar;
    for (int r = 0; r < constraints->count; r++) constraint_vjp(&pass, &constraints->items[r]);
    if (!pass.model->disabled.friction_loss && !constraints->instant) absent_frictions_vjp(&pass);
}
