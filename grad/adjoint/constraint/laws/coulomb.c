#include "constraint/laws/coulomb.h"

#include "adjoint/constraint/law.h"

/* target = -gap / lag and R_n = 1 / (h share k lag). A gap of exactly zero is differentiated on the open
 * side. */
static void point_rows_vjp(tn_manifold_rows_bar *own, tn_point_rows_bar *point_bar, tn_row_bar *rows_bar,
                           const tn_row *rows, const tn_point_rows *point) {
    const tn_model *model = own->model_bar->model;
    const tn_manifold_rows *manifold = point->manifold;
    const tn_interface *interface = &manifold->interface;
    const tn_real gap = point->distance, lag = tn_coulomb_lag(model, point);
    const double inner = tn_is_inner(manifold);
    const tn_bar log_compliance_bar = (1 - inner) * rows[0].compliance * rows_bar[0].compliance;
    const tn_bar lag_bar = -(log_compliance_bar - gap / lag * rows_bar[0].target) / lag;
    *tn_field_bar(own->model_bar, &model->timestep) += lag_bar - log_compliance_bar / model->timestep;
    point_bar->share -= log_compliance_bar / point->share;
    point_bar->distance -= rows_bar[0].target / lag + tn_select(gap < 0, interface->dissipation, 0) * lag_bar;
    own->interface.stiffness -= log_compliance_bar / interface->stiffness;
    own->interface.dissipation += tn_max(0, -gap) * lag_bar;

    const tn_real weight = tn_creep_weight(manifold);
    tn_bar creep_bar = {0};
    for (int i = 1; i < interface->condim; i++) creep_bar += rows_bar[i].compliance;
    for (int axis = 0; axis < interface->condim - 1; axis++)
        own->interface.friction[axis] += TN_CREEP * weight * interface->friction[axis] * creep_bar;
    const tn_bar weight_bar = rows[interface->condim - 1].compliance / weight * creep_bar +
                              inner * TN_INNER_COMPLIANCE * rows_bar[0].compliance;
    own->inverse_weight[0] += weight_bar;
    own->inverse_weight[1] += TN_CREEP_LEVER * weight_bar;
}

/* R = soft compliance / (h s) and target = -K d r / s, with s = h K d + B. Sets the adjoints of the row's own
 * position and inverse weight, and adds to the others. */
static void implicit_row_vjp(tn_soft_bar *soft_bar, const tn_row_bar *row_bar, const tn_row *row, tn_real h,
                             const tn_spring *spring, tn_real impedance, tn_real inverse_weight,
                             tn_real position) {
    const tn_real resistance = tn_limit_resistance(spring, impedance, h),
                  pull = spring->stiffness * impedance;
    const tn_bar log_compliance_bar = row->compliance * row_bar->compliance;
    const tn_bar resistance_bar =
        (pull * position / resistance * row_bar->target - log_compliance_bar) / resistance;
    const tn_bar pull_bar = h * resistance_bar - position / resistance * row_bar->target;
    soft_bar->stiffness += impedance * pull_bar;
    soft_bar->damping += resistance_bar;
    soft_bar->impedance += spring->stiffness * pull_bar;
    soft_bar->timestep += pull * resistance_bar - log_compliance_bar / h;
    soft_bar->position = -pull / resistance * row_bar->target;
    soft_bar->inverse_weight = (tn_bar){0};
    tn_soft_compliance_vjp(soft_bar, row_bar->compliance / (h * resistance), impedance, inverse_weight);
}

static tn_constraint_bar linkage_rows_vjp(const tn_model_bar *model_bar, const tn_row_bar *rows_bar,
                                          const tn_row *rows, const tn_constraint *constraint) {
    const tn_model *model = model_bar->model;
    const tn_spring spring = tn_spring_of(constraint->softness, model);
    const tn_impedance impedance = tn_impedance_at(constraint->softness, tn_constraint_violation(constraint));
    tn_constraint_bar bar = {0};
    tn_soft_bar soft_bar = {0};
    for (int i = 0; i < constraint->group->row_count; i++) {
        implicit_row_vjp(&soft_bar, &rows_bar[i], &rows[i], model->timestep, &spring, impedance.value,
                         tn_constraint_weight(model, constraint, i), tn_constraint_position(constraint, i));
        tn_constraint_weight_vjp(model_bar, soft_bar.inverse_weight, constraint, i);
        bar.positions.at[i] = soft_bar.position;
        bar.biases.at[i] = -model->timestep / 2 * rows_bar[i].target;
        soft_bar.timestep -= constraint->linkage->bias.at[i] / 2 * rows_bar[i].target;
    }
    tn_violation_vjp(model_bar, &bar, &soft_bar, constraint, &spring, &impedance);
    return bar;
}

/* An implicit row at min(0, r), whose target loses max(0, r) / h. A position of exactly zero is
 * differentiated on the open side. Returns position_bar. */
static tn_bar limit_row_vjp(const tn_model_bar *model_bar, const tn_row_bar *row_bar, const tn_row *row,
                            const tn_constraint *constraint) {
    const tn_model *model = model_bar->model;
    const tn_real h = model->timestep, overlap = tn_min(0, constraint->position);
    const tn_spring spring = tn_spring_of(constraint->softness, model);
    const tn_impedance impedance = tn_impedance_at(constraint->softness, overlap);
    tn_soft_bar soft_bar = {.timestep = tn_max(0, constraint->position) / (h * h) * row_bar->target};
    implicit_row_vjp(&soft_bar, row_bar, row, h, &spring, impedance.value,
                     tn_constraint_weight(model, constraint, 0), overlap);
    tn_constraint_weight_vjp(model_bar, soft_bar.inverse_weight, constraint, 0);
    const tn_bar position_bar = tn_bar_select(overlap < 0, soft_bar.position, -row_bar->target / h);
    return position_bar +
           tn_softness_vjp(model_bar, &soft_bar, constraint->softness, &spring, &impedance, overlap);
}

static tn_constraint_bar constraint_rows_vjp(const tn_model_bar *model_bar, tn_row_bar *rows_bar,
                                             const tn_row *rows, const tn_constraint *constraint,
                                             const tn_real *qvel) {
    if (constraint->linkage) return linkage_rows_vjp(model_bar, rows_bar, rows, constraint);
    if (constraint->kind == TN_CONSTRAINT_EQUALITY)
        return tn_soft_rows_vjp(model_bar, rows_bar, rows, constraint, qvel);
    tn_constraint_bar bar = {0};
    if (tn_constraint_is_limit(constraint))
        bar.positions.at[0] = limit_row_vjp(model_bar, rows_bar, rows, constraint);
    else
        tn_constraint_weight_vjp(model_bar,
                                 tn_bar_where(rows->compliance > TN_TINY, TN_CREEP * rows_bar->compliance),
                                 constraint, 0);
    return bar;
}

const tn_law_adjoint tn_coulomb_law_adjoint = {
    .point_rows = point_rows_vjp, .constraint_rows = constraint_rows_vjp, .least_friction_is_zero = true};
