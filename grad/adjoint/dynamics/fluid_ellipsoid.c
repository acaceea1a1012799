/* The force and the derivative both enter a loss as y' R x, for two twists in the geom's frame. */
#include "adjoint/dynamics/fluid_ellipsoid.h"

typedef struct {
    const tn_forces_bar *bar;
    const tn_flow *flow;
    tn_flow_form form;
    tn_spatial rows[6];
    tn_spatial_bar rows_bar[6], speeds_bar;
} flow_pass;

/* The gradient of the factor's logarithm is the sum over j of power w^j u / r_j^2. */
static void factor_vjp(flow_pass *pass, tn_bar log_bar, const tn_bar gradient_bar[3],
                       const tn_flow_term *term) {
    const tn_flow *flow = pass->flow;
    const tn_real *speeds = flow->speeds.at + term->first, *weights = flow->shape->weights + term->first;
    tn_bar *weights_bar = tn_field_bar(pass->bar->model_bar, weights);
    tn_real raised[3], lower[3] = {0}; /* w^j, and its derivative. */
    for (int k = 0; k < 3; k++) raised[k] = tn_splat(1);
    for (int j = 0; j < 3; j++) {
        const tn_real reciprocal = flow->reciprocals[term->first / 3][j], inverse = reciprocal * reciprocal,
                      slope = (double)term->powers[j] * inverse;
        tn_bar square_bar = log_bar / 2;
        for (int k = 0; k < 3; k++) square_bar -= inverse * raised[k] * speeds[k] * gradient_bar[k];
        for (int k = 0; k < 3; k++) {
            pass->speeds_bar.at[term->first + k] +=
                slope * raised[k] * (gradient_bar[k] + 2 * speeds[k] * square_bar);
            weights_bar[k] += slope * lower[k] * speeds[k] * (gradient_bar[k] + speeds[k] * square_bar);
            lower[k] = (j + 1.0) * raised[k];
            raised[k] *= weights[k];
        }
    }
}

static void term_vjp(flow_pass *pass, int index) {
    const tn_model_bar *model_bar = pass->bar->model_bar;
    const tn_flow *flow = pass->flow;
    const tn_flow_term term = tn_flow_term_at(index);
    const tn_flow_factor factor = tn_flow_factor_of(flow, &term);
    const tn_real *medium = term.viscous ? &model_bar->model->viscosity : &model_bar->model->density,
                  *strength = &flow->shape->strengths[index], size = *medium * *strength * factor.value;
    tn_bar size_bar = {0}, gradient_bar[3] = {0};
    for (int i = term.first; i < term.first + 3; i++) {
        const tn_real *weight = &flow->shape->weights[i], entry = term.weighted ? size * *weight : size;
        tn_bar entry_bar = pass->rows_bar[i].at[i];
        for (int k = 0; pass->form.tangent && k < 3; k++) {
            const tn_bar cell_bar = pass->rows_bar[i].at[term.first + k];
            entry_bar += flow->speeds.at[i] * factor.gradient[k] * cell_bar;
            pass->speeds_bar.at[i] += entry * factor.gradient[k] * cell_bar;
            gradient_bar[k] += entry * flow->speeds.at[i] * cell_bar;
        }
        size_bar += term.weighted ? *weight * entry_bar : entry_bar;
        if (term.weighted) *tn_field_bar(model_bar, weight) += size * entry_bar;
    }
    *tn_field_bar(model_bar, medium) += *strength * factor.value * size_bar;
    *tn_field_bar(model_bar, strength) += *medium * factor.value * size_bar;
    if (term.viscous) return;
    tn_flag_kink(
        model_bar,
        tn_bar_where((flow->reciprocals[term.first / 3][0] == 0) & (*medium * *strength != 0), size_bar));
    factor_vjp(pass, size * size_bar, gradient_bar, &term);
}

static void added_mass_vjp(flow_pass *pass) {
    const tn_model_bar *model_bar = pass->bar->model_bar;
    const tn_real *speeds = pass->flow->speeds.at, *density = &model_bar->model->density;
    for (int n = 0; n < TN_FLOW_PRODUCTS; n++) {
        const tn_flow_product p = tn_flow_product_at(n);
        const tn_real *added = &pass->flow->shape->added[p.momentum];
        const tn_bar first_bar = -pass->form.inertial * p.sign * pass->rows_bar[p.row].at[p.momentum],
                     second_bar = -pass->form.inertial * p.sign * pass->rows_bar[p.row].at[p.speed],
                     size_bar = speeds[p.speed] * first_bar + speeds[p.momentum] * second_bar;
        pass->speeds_bar.at[p.speed] += *density * *added * first_bar;
        pass->speeds_bar.at[p.momentum] += *density * *added * second_bar;
        *tn_field_bar(model_bar, density) += *added * size_bar;
        *tn_field_bar(model_bar, added) += *density * size_bar;
    }
}

/* The dofs from `last` towards the root, as far as they lie above `stop`. */
typedef struct {
    int last, stop;
} dof_run;

/* For the twist S rates, as the geom's frame sees it. Returns twist_bar. */
static tn_spatial_bar speeds_vjp(const flow_pass *pass, tn_bar *rates_bar, const tn_spatial_bar *speeds_bar,
                                 const tn_spatial *twist, const tn_real *rates, dof_run run) {
    const tn_kinematics_bar *bar = &pass->bar->kinematics;
    const tn_flow *flow = pass->flow;
    const tn_spatial_bar twist_bar =
        tn_twist_in_vjp(&bar->geoms[flow->shape->geom], speeds_bar, &flow->axes, flow->arm, twist);
    for (int i = run.last; i > run.stop; i = bar->kinematics->model->dofs[i].parent)
        tn_dof_sum_vjp(bar, rates_bar, &twist_bar, rates, i, 1);
    return twist_bar;
}

/* For sign S' R speeds on a run of dofs, in some lanes. Adds to the adjoint of R, and returns that of the
 * speeds. */
static tn_spatial_bar wrench_vjp(flow_pass *pass, const tn_bar *forces_bar, double sign,
                                 const tn_spatial *speeds, dof_run run, tn_mask lanes) {
    const tn_kinematics_bar *bar = &pass->bar->kinematics;
    const tn_flow *flow = pass->flow;
    const double direct = pass->form.skew ? 1 : 0.5;
    tn_spatial local = tn_spatial_combine(pass->rows, speeds);
    for (int k = 0; k < 6; k++)
        local.at[k] = (1 - direct) * local.at[k] + direct * tn_spatial_dot(&pass->rows[k], speeds);
    const tn_spatial wrench = tn_wrench_from(&flow->axes, flow->arm, &local);
    tn_spatial_bar wrench_bar = {0}, speeds_bar = {0};
    for (int i = run.last; i > run.stop; i = bar->kinematics->model->dofs[i].parent) {
        const tn_bar force_bar = tn_bar_where(lanes & flow->felt, sign * forces_bar[i]);
        tn_spatial_bar_accumulate_along(&wrench_bar, force_bar, &bar->kinematics->dof_twists[i]);
        tn_spatial_bar_accumulate_along(&bar->dof_twists[i], force_bar, &wrench);
    }
    tn_wrench_from_vjp(&bar->geoms[flow->shape->geom], &wrench_bar, &flow->axes, flow->arm, &local);
    const tn_spatial_bar local_bar = tn_bar_twist_in(&flow->axes, flow->arm, &wrench_bar);
    for (int k = 0; k < 6; k++) {
        tn_spatial_bar_accumulate_along(&speeds_bar, direct * local_bar.at[k], &pass->rows[k]);
        speeds_bar.at[k] += (1 - direct) * tn_spatial_bar_dot(&pass->rows[k], &local_bar);
        tn_spatial_bar_accumulate_along(&pass->rows_bar[k], direct * local_bar.at[k], speeds);
        tn_spatial_bar_accumulate(&pass->rows_bar[k], (1 - direct) * speeds->at[k], &local_bar);
    }
    return speeds_bar;
}

static void resistance_vjp(flow_pass *pass) {
    const tn_forces_bar *bar = pass->bar;
    for (int t = 0; t < pass->form.terms; t++) term_vjp(pass, t);
    if (pass->form.inertial != 0) added_mass_vjp(pass);
    const tn_spatial_bar twist_bar = speeds_vjp(pass, bar->qvel, &pass->speeds_bar, &pass->flow->twist,
                                                bar->forces->qvel, (dof_run){pass->flow->last_dof, -1});
    tn_field_accumulate(bar->model_bar, &bar->model_bar->model->wind, tn_bar_scale(-1, twist_bar.linear));
}

void tn_add_ellipsoid_forces_vjp(const tn_forces_bar *bar) {
    const tn_model *model = bar->model_bar->model;
    for (int s = 0; s < model->fluid_shape_count; s++) {
        const tn_flow flow = tn_flow_of(bar->forces, &model->fluid_shapes[s]);
        flow_pass pass = {.bar = bar, .flow = &flow, .form = TN_FLOW_FORCE};
        tn_flow_resistance(pass.rows, model, &flow, pass.form);
        pass.speeds_bar =
            wrench_vjp(&pass, bar->applied, -1, &flow.speeds, (dof_run){flow.last_dof, -1}, flow.felt);
        resistance_vjp(&pass);
    }
}

static void product_vjp(flow_pass *pass, const tn_product_bar *product, dof_run run, tn_mask lanes) {
    const tn_kinematics *kinematics = pass->bar->forces->kinematics;
    if (!tn_any(lanes)) return;
    tn_spatial twist = {0};
    for (int i = run.last; i > run.stop; i = kinematics->model->dofs[i].parent)
        tn_spatial_accumulate(&twist, product->x[i], &kinematics->dof_twists[i]);
    const tn_spatial speeds = tn_twist_in(&pass->flow->axes, pass->flow->arm, &twist);
    const tn_spatial_bar speeds_bar = wrench_vjp(pass, product->result_bar, 1, &speeds, run, lanes);
    speeds_vjp(pass, product->x_bar, &speeds_bar, &twist, product->x, run);
}

void tn_add_ellipsoid_derivative_vjp(const tn_forces_bar *bar, const tn_product_bar *product) {
    const tn_model *model = bar->model_bar->model;
    for (int s = 0; s < model->fluid_shape_count; s++) {
        const tn_flow flow = tn_flow_of(bar->forces, &model->fluid_shapes[s]);
        const tn_mask diagonal = tn_flow_is_diagonal(model, flow.shape);
        flow_pass pass = {.bar = bar, .flow = &flow, .form = tn_implicit_flow_form(model, flow.shape)};
        tn_flow_resistance(pass.rows, model, &flow, pass.form);
        product_vjp(&pass, product, (dof_run){flow.last_dof, -1}, tn_not(diagonal));
        for (int i = flow.last_dof; i >= 0; i = model->dofs[i].parent)
            product_vjp(&pass, product, (dof_run){i, i - 1}, diagonal);
        resistance_vjp(&pass);
    }
}
