#include "adjoint/constraint/weighed_rows.h"

/* A row's spring, where it came from, and the adjoints of its fields and of the lookahead. */
typedef struct {
    const tn_model *model;
    const tn_spring *given;
    tn_real impedance;
    tn_row_role role;
    tn_row_spring at;
    tn_bar stiffness, damping, divisor, log_compliance, lookahead;
} spring_bar;

static spring_bar open_spring(const tn_model *model, const tn_spring *given, tn_real impedance,
                              tn_row_role role) {
    return (spring_bar){model, given, impedance, role, .at = tn_row_spring_of(model, given, impedance, role)};
}

static void close_spring(tn_soft_bar *soft_bar, const spring_bar *bar) {
    const tn_row_spring *at = &bar->at;
    const tn_real t = tn_row_lookahead(bar->model), d = bar->impedance;
    const tn_bar log_bar = tn_bar_where(at->compliance > TN_LEAST_COMPLIANCE_RATIO, bar->log_compliance),
                 divisor_bar = bar->divisor - log_bar / at->divisor,
                 damping_bar = bar->damping + t * divisor_bar,
                 stiffness_bar = bar->stiffness + t * t * divisor_bar;
    /* softening = (t^2 K d)^(-1/2) */
    const tn_mask softened = at->softening < 1;
    const tn_bar log_softening_bar = at->damping * damping_bar + 2 * at->stiffness * stiffness_bar;
    if (bar->model->integrator == TN_DISCRETE)
        soft_bar->timestep += bar->lookahead + (at->damping + 2 * t * at->stiffness) * divisor_bar -
                              tn_bar_where(softened, log_softening_bar / t);
    soft_bar->impedance -= log_bar / (d * (1 - d));
    soft_bar->damping += at->softening * damping_bar;
    if (bar->role == TN_ROW_DAMPS) return;
    const tn_bar product_bar = at->softening * at->softening * stiffness_bar -
                               tn_bar_where(softened, log_softening_bar / (2 * bar->given->stiffness * d));
    soft_bar->stiffness += d * product_bar;
    soft_bar->impedance += bar->given->stiffness * product_bar;
}

/* Adds to soft_bar's position and time step. Returns velocity_bar. */
static tn_bar target_vjp(tn_soft_bar *soft_bar, spring_bar *bar, tn_bar target_bar, tn_real position,
                         tn_real velocity, tn_real bias) {
    const tn_row_spring *at = &bar->at;
    const tn_real t = tn_row_lookahead(bar->model),
                  slowing = tn_row_pull(bar->model, at, position, velocity, bias) / at->divisor;
    const tn_bar pull_bar = -bar->model->timestep / at->divisor * target_bar;
    soft_bar->timestep -= slowing * target_bar;
    soft_bar->position += at->stiffness * pull_bar;
    bar->divisor -= slowing * pull_bar;
    bar->damping += velocity * pull_bar;
    bar->stiffness += (position + t * velocity) * pull_bar;
    bar->lookahead += at->stiffness * velocity * pull_bar;
    return target_bar + (at->damping + t * at->stiffness) * pull_bar;
}

/* Returns the adjoint of the inverse weight's logarithm. */
static tn_bar compliance_vjp(spring_bar *bar, tn_bar log_bar, tn_real inverse_weight) {
    const bool exact = bar->model->enabled.exact_diagonal;
    log_bar = tn_bar_where(tn_mask_if(exact) | (bar->at.compliance * inverse_weight > TN_TINY), log_bar);
    bar->log_compliance += log_bar;
    return exact ? (tn_bar){0} : log_bar;
}

void tn_weighed_contact_rows_vjp(tn_manifold_rows_bar *own, tn_soft_bar *soft_bar, tn_soft_bar *friction_bar,
                                 tn_row_bar *rows_bar, const tn_row *rows, const tn_point_rows *point,
                                 tn_real impedance) {
    const tn_model *model = own->model_bar->model;
    const tn_manifold_rows *manifold = point->manifold;
    const bool pyramidal = manifold->pyramidal;
    const tn_real mu = manifold->interface.friction[0], spread = pyramidal ? 1 + mu * mu : tn_splat(1),
                  weight = manifold->inverse_weight[0];
    spring_bar normal = open_spring(model, &manifold->spring, impedance, TN_ROW_PUSHES),
               given = open_spring(model, &manifold->spring, impedance, TN_ROW_HOLDS),
               friction = open_spring(model, &manifold->friction_spring, impedance, TN_ROW_DAMPS);
    tn_bar log_weight_bar = {0}, log_ratio_bar = {0};
    for (int i = 0; i < tn_rows_per_point(manifold->interface.condim, pyramidal); i++) {
        const bool pushes = pyramidal || i == 0;
        const tn_bar log_bar = rows[i].compliance * rows_bar[i].compliance;
        log_weight_bar += compliance_vjp(pushes ? &normal : &given, log_bar, weight * spread);
        if (pyramidal || i > 0) log_ratio_bar += log_bar;
        const tn_bar velocity_bar =
            target_vjp(soft_bar, pushes ? &normal : &friction, rows_bar[i].target,
                       point->distance - manifold->interface.margin,
                       tn_spatial_dot(&rows[i].wrench, &manifold->twist), tn_splat(0));
        tn_spatial_bar_accumulate_along(&rows_bar[i].wrench, velocity_bar, &manifold->twist);
        tn_spatial_bar_accumulate_along(&own->twist, velocity_bar, &rows[i].wrench);
    }
    *tn_field_bar(own->model_bar, &model->impratio) -= log_ratio_bar / model->impratio;
    own->inverse_weight[0] += tn_bar_where(weight > 0, log_weight_bar / weight);
    own->interface.friction[0] += 2 / mu * log_ratio_bar;
    if (pyramidal) own->interface.friction[0] += 2 * mu / spread * log_weight_bar;
    close_spring(soft_bar, &normal);
    close_spring(soft_bar, &given);
    tn_soft_bar damper_bar = {0};
    close_spring(&damper_bar, &friction);
    const tn_mask apart = tn_has_friction_solref(&manifold->interface);
    soft_bar->timestep += damper_bar.timestep;
    soft_bar->damping += tn_bar_where(tn_not(apart), damper_bar.damping);
    friction_bar->damping += tn_bar_where(apart, damper_bar.damping);
}

tn_constraint_bar tn_weighed_constraint_rows_vjp(const tn_model_bar *model_bar, tn_row_bar *rows_bar,
                                                 const tn_row *rows, const tn_constraint *constraint,
                                                 const tn_real *qvel) {
    const tn_model *model = model_bar->model;
    const tn_spring given = tn_spring_of(constraint->softness, model);
    const tn_impedance impedance = tn_impedance_at(constraint->softness, tn_constraint_violation(constraint));
    const tn_spatial twist = tn_group_twist(constraint->group, qvel);
    spring_bar spring = open_spring(model, &given, impedance.value, tn_constraint_role(constraint));
    tn_constraint_bar bar = {0};
    tn_soft_bar soft_bar = {0};
    for (int i = 0; i < constraint->group->row_count; i++) {
        const tn_real weight = tn_constraint_weight(model, constraint, i);
        const tn_bar log_weight_bar =
            compliance_vjp(&spring, rows[i].compliance * rows_bar[i].compliance, weight);
        tn_constraint_weight_vjp(model_bar, tn_bar_where(weight > 0, log_weight_bar / weight), constraint, i);
        soft_bar.position = (tn_bar){0};
        const tn_bar velocity_bar =
            target_vjp(&soft_bar, &spring, rows_bar[i].target, tn_constraint_position(constraint, i),
                       tn_spatial_dot(&rows[i].wrench, &twist),
                       constraint->linkage ? constraint->linkage->bias.at[i] : tn_splat(0));
        if (constraint->linkage) tn_spatial_bar_accumulate_along(&rows_bar[i].wrench, velocity_bar, &twist);
        tn_spatial_bar_accumulate_along(&bar.twist, velocity_bar, &rows[i].wrench);
        bar.positions.at[i] = soft_bar.position;
        bar.biases.at[i] = -model->timestep / spring.at.divisor * rows_bar[i].target;
    }
    close_spring(&soft_bar, &spring);
    tn_violation_vjp(model_bar, &bar, &soft_bar, constraint, &given, &impedance);
    return bar;
}
